// What the kernels of matrix products have in common: their operands, and how they store a result.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

constexpr size_t kDepth = 2048;
constexpr size_t kTileRows = kAccumulators / 2;
// The rows that a task works on stay in the second-level cache while the weights stream past them.
constexpr size_t kBlockFloats = 72 * 1024;

inline bool isIntel() {
#if defined(__AVX2__)
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

// out [rows, weights.outputs] = left × the `depth` inputs of `weights` from `firstInput` on + addend + bias
struct Product {
  float* out;
  const float* addend;
  const float* bias;
  // [rows, depth], or [depth, rows] when transposed.
  const float* left;
  size_t leftStride;
  bool transposed;
  size_t rows, depth;
  Matrix weights;
  size_t firstInput;
};

// A task's rows of the left operand, as tiles [depth / 16][height][16], which the kernel reads at constant offsets.
struct Tiles {
  float* data;
  size_t first, rows, height, depth;

  float* at(size_t row, size_t input) const {
    return data + row / height * height * depth + input / kLine * height * kLine + row % height * kLine + input % kLine;
  }
};

// Stores one column of vectors of a tile's sums, which lie `stride` vectors apart.
INLINE void emit(const Product& p, size_t row, size_t rows, size_t column, const Vec* sums, size_t stride) {
  const size_t outputs = p.weights.outputs, start = row * outputs + column;
  if (column >= outputs) return;
  const float *bias = p.bias ? p.bias + column : nullptr, *addend = p.addend ? p.addend + start : nullptr;
  float* out = p.out + start;
  forVectors(least(kLanes, outputs - column), [&](size_t, size_t n) {
    for (size_t r = 0; r < rows; r++) {
      Vec sum = sums[r * stride];
      if (bias) sum += load(bias, n);
      if (addend) sum += load(addend + r * outputs, n);
      store(out + r * outputs, sum, n);
    }
  });
}

}  // namespace temperkit::ISA
