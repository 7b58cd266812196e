// Dense products. The forward one is ours, for its one order of summation. The backward ones need none, and go to
// cuBLAS.
#include "blas.h"
#include "operands.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

Factor factorOf(const Matrix& w, bool isTransposed) { return {w.data, isTransposed, roundUp(w.inputs, kGroup)}; }

Matrix roundedRows(Call& call, const float* x, size_t rows, size_t width) {
  return matrixOf(call, rows, width, FloatRows{x, unsigned(rows), unsigned(width)});
}

template <class Format>
Matrix widened(Call& call, Matrix w, Format) {
  return matrixOf(call, w.outputs, w.inputs, Packed<Format>(w));
}

Matrix widened(Call&, Matrix w, Bf16) { return w; }

}  // namespace

void linear(Workers& workers, float* y, const float* x, Matrix w, size_t rows, const float* addend, const float* bias) {
  Call call(workers);
  Product p{y, addend, bias, unsigned(rows), unsigned(w.outputs), unsigned(w.inputs), 0};
  const bool isFew = rows <= static_cast<size_t>(Height::few) && w.inputs % kUnit == 0;
  const Height height = isFew ? Height::few : heightFor(call, rows, 1, w.outputs);
  p.patchCount = divideUp(rows, static_cast<size_t>(height));
  p.x = x;
  const size_t padded = roundUp(rows, static_cast<size_t>(height));
  if (!isFew) p.fragments = fragmentsOf(call, padded, w.inputs, FloatRows{x, p.rows, p.inputs});
  multiplyPatches(call, p, w, height);
}

void productInF32(Workers& workers, float* y, const float* a, const float* b, size_t rows, size_t columns,
                  size_t depth) {
  multiply(Call(workers), Arithmetic::f32, y, {a, false}, {b, true}, {rows, columns, depth});
}

void linearInputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  Call call(workers);
  const ProductShape shape{rows, w.inputs, w.outputs};
  const Matrix weights = withFormat(w.precision, [&](auto format) { return widened(call, w, format); });
  const Matrix incoming = roundedRows(call, dy, rows, w.outputs);
  multiply(call, Arithmetic::bf16, dx, factorOf(incoming, false), factorOf(weights, false), shape);
}

void linearWeightGrad(Workers& workers, float* dw, const float* dy, const float* x, size_t rows, size_t outputs,
                      size_t inputs) {
  Call call(workers);
  const Matrix incoming = roundedRows(call, dy, rows, outputs), read = roundedRows(call, x, rows, inputs);
  multiply(call, Arithmetic::bf16, dw, factorOf(incoming, true), factorOf(read, false), {outputs, inputs, rows}, 1);
}

}  // namespace temperkit::cuda
