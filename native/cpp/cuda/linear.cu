// Dense products. Many rows go to cuBLAS.
//
// Tensor cores want both factors in bf16, which holds the weights exactly but only 8 bits of an activation. So each
// activation is split in two, its rounding and the rest, and both halves go through one product. That keeps 16 bits,
// and the trainer close to the sampler, whose few rows are streamed in f32.
#include "blas.h"
#include "streaming.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// MXFP4 must be widened for cuBLAS, which moves more than eight times its bytes.
size_t mostStreamedRows(Precision precision) { return (precision == Precision::mxfp4 ? 4 : 1) * kStreamedRows; }

const uint16_t* asBf16(Call& call, Matrix w) {
  if (w.precision == Precision::bf16) return halvesOf(w);
  uint16_t* wide = call.borrow<uint16_t>(w.outputs * w.inputs);
  forEach(call, w.outputs * w.inputs, [=] __device__(size_t i) { wide[i] = toBf16(weightAt(w, i)); });
  return wide;
}

// out = x Wᵀ or x W, + addend (or null) + bias (or null)
void product(Call& call, float* out, const float* x, Matrix w, bool isTransposed, size_t rows, const float* addend,
             const float* bias) {
  const size_t columns = isTransposed ? w.outputs : w.inputs, depth = isTransposed ? w.inputs : w.outputs;
  const size_t given = rows * depth, count = rows * columns;
  const bool isSplit = w.precision != Precision::f32;
  float* sums = call.borrow<float>((isSplit ? 2 : 1) * count);
  if (isSplit) {
    uint16_t* halves = call.borrow<uint16_t>(2 * given);
    forEach(call, given, [=] __device__(size_t i) {
      const uint16_t high = toBf16(x[i]);
      halves[i] = high;
      halves[given + i] = toBf16(x[i] - fromBf16(high));
    });
    multiply(call, Arithmetic::bf16, sums, {halves, false}, {asBf16(call, w), isTransposed},
             {2 * rows, columns, depth});
  } else {
    multiply(call, Arithmetic::f32, sums, {x, false}, {w.data, isTransposed}, {rows, columns, depth});
  }
  forEach(call, count, [=] __device__(size_t i) {
    out[i] = sums[i] + (isSplit ? sums[count + i] : 0) + (addend ? addend[i] : 0) + (bias ? bias[i % columns] : 0);
  });
}

}  // namespace

void linear(Workers& workers, float* y, const float* x, Matrix w, size_t rows, const float* addend, const float* bias) {
  Call call(workers);
  if (!canStream(w) || rows > mostStreamedRows(w.precision)) return product(call, y, x, w, true, rows, addend, bias);
  streamProduct(call, {y, x, addend, bias, w, w.outputs, rows, nullptr, nullptr, divideUp(rows, kStreamedRows), 1},
                std::min(rows, kStreamedRows));
}

void linearInputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  Call call(workers);
  product(call, dx, dy, w, false, rows, nullptr, nullptr);
}

void linearWeightGrad(Workers& workers, float* dw, const float* dy, const float* x, size_t rows, size_t outputs,
                      size_t inputs) {
  multiply(Call(workers), Arithmetic::tf32, dw, {dy, true}, {x, false}, {outputs, inputs, rows}, 1);
}

}  // namespace temperkit::cuda
