// Packed weights and their products.
#include "arguments.h"

namespace temperkit {
namespace {

Napi::Value packedFloats(Arguments& a) {
  const Matrix shape{nullptr, static_cast<Precision>(a.size("precision", 0, 1)), a.size("outputs", 1),
                     a.size("inputs", 1)};
  return a.number(static_cast<double>(shape.words()));
}

Napi::Value pack(Arguments& a) {
  const Matrix w = a.matrix();
  const size_t first = a.size("first", 0, w.outputs), count = a.size("count", 0, w.outputs - first);
  if (first % kPanel != 0 || (count % kPanel != 0 && first + count != w.outputs)) {
    a.fail("rows are packed in whole panels of 32, or up to the last");
  }
  return a.number(
      static_cast<double>(a.kernels.pack(a.workers, w, a.buffer("values", count * w.inputs), first, count)));
}

Napi::Value unpack(Arguments& a) {
  const Matrix w = a.matrix();
  const auto ids = a.indices("ids", 0, w.outputs);
  a.kernels.unpack(a.workers, a.buffer("out", ids.size() * w.inputs), w, ids.data(), ids.size());
  return a.nothing();
}

Napi::Value linear(Arguments& a) {
  const Matrix w = a.matrix();
  const size_t rows = a.size("rows");
  float* y = a.buffer("y", rows * w.outputs);
  const float* x = a.buffer("x", rows * w.inputs);
  const float *addend = a.optionalBuffer("addend", rows * w.outputs), *bias = a.optionalBuffer("bias", w.outputs);
  a.kernels.linear(a.workers, y, x, w, rows, addend, bias);
  return a.nothing();
}

Napi::Value linearInputGrad(Arguments& a) {
  const Matrix w = a.matrix();
  const size_t rows = a.size("rows");
  float* dx = a.buffer("dx", rows * w.inputs);
  a.kernels.linearInputGrad(a.workers, dx, a.buffer("dy", rows * w.outputs), w, rows);
  return a.nothing();
}

Napi::Value linearWeightGrad(Arguments& a) {
  const size_t outputs = a.size("outputs", 1), inputs = a.size("inputs", 1), rows = a.size("rows");
  float* dw = a.buffer("dw", outputs * inputs);
  const float *dy = a.buffer("dy", rows * outputs), *x = a.buffer("x", rows * inputs);
  a.kernels.linearWeightGrad(a.workers, dw, dy, x, rows, outputs, inputs);
  return a.nothing();
}

}  // namespace

std::vector<Binding> matrixBindings() {
  return {{"packedFloats", packedFloats},
          {"pack", pack},
          {"unpack", unpack},
          {"linear", linear},
          {"linearInputGrad", linearInputGrad},
          {"linearWeightGrad", linearWeightGrad}};
}

}  // namespace temperkit
