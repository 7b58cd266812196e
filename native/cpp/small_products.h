// Products with a matrix so small that it stays in the second-level cache, as in a miniature model or its experts.
//
// There the general products spend as long on rearranging their operands as on multiplying. These read and write each
// row where it lies, once, and fetch the next rows meanwhile. `linear` and `inputGrad` give the same bits as the
// general ones, so a row's result does not depend on which of the two its batch was given to.
#pragma once

#include "kernels.h"

namespace temperkit {

constexpr bool isSmall(size_t outputs, size_t inputs) {
  return outputs % kPanel == 0 && inputs % kPanel == 0 && outputs * inputs <= size_t{1} << 17 && outputs <= 1024 &&
         inputs <= 1024;
}

// Whether `linear` below takes a small matrix. A few rows are better served by streaming the weights, and the
// integer products have their own order of summation.
constexpr bool suitsSmallLinear(Precision precision, size_t rows) {
  return rows >= 6 && (precision == Precision::f32 || precision == Precision::bf16);
}

// Row i is at data + ids[i] × stride, or with no ids at data + i × stride.
template <class Value>
struct Rows {
  Value* data;
  size_t stride;
  const uint32_t* ids = nullptr;

  __attribute__((always_inline)) Value* operator[](size_t row) const { return data + (ids ? ids[row] : row) * stride; }
};
using InputRows = Rows<const float>;
using OutputRows = Rows<float>;

// As their namesakes in kernels.h, for sizes that are `isSmall`.
struct SmallKernels {
  // The data of `addend` may be null.
  void (*linear)(Workers&, OutputRows y, InputRows x, Matrix, size_t rows, InputRows addend, const float* bias);
  void (*inputGrad)(Workers&, OutputRows dx, InputRows dy, Matrix, size_t rows);
  void (*weightGrad)(Workers&, float* dw, InputRows dy, InputRows x, size_t rows, size_t outputs, size_t inputs);
};

}  // namespace temperkit
