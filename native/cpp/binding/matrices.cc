// Packed weights and their products.
#include "../small_products.h"
#include "arguments.h"

namespace temperkit {
namespace {

Napi::Value packedFloats(Arguments& a) { return a.number(static_cast<double>(wordsOf(a.kernels, a.matrixShape()))); }

Napi::Value favorsInt16(Arguments& a) { return a.number(std::string(a.kernels.isa).rfind("avx", 0) == 0); }

struct Rows {
  Matrix matrix;
  size_t first, count;
};

// Six arguments: a matrix, the first row and how many.
Rows wholePanels(Arguments& a, bool mxfp4) {
  const Matrix w = a.matrix();
  if ((w.precision == Precision::mxfp4) != mxfp4)
    a.fail(mxfp4 ? "precision must be MXFP4" : "MXFP4 is packed by quantize");
  const auto [first, count] = a.panelsOf(w);
  return {w, first, count};
}

ScaleRule scaleRule(Arguments& a) { return static_cast<ScaleRule>(a.size("scaleRule", 0, 2)); }

Napi::Value pack(Arguments& a) {
  const auto [w, first, count] = wholePanels(a, false);
  const float* values = a.buffer("values", count * w.inputs);
  return a.number(static_cast<double>(a.kernels.pack(a.workers, w, values, first, count)));
}

Napi::Value quantize(Arguments& a) {
  const auto [w, first, count] = wholePanels(a, true);
  const ScaleRule rule = scaleRule(a);
  const float* values = a.buffer("values", count * w.inputs);
  return a.number(static_cast<double>(a.kernels.quantize(a.workers, w, values, first, count, rule)));
}

template <auto Kernel>
Napi::Value copyCodes(Arguments& a) {
  const auto [w, first, count] = wholePanels(a, true);
  const auto codes = a.bytes("packed", count * w.inputs / 2), scales = a.bytes("scales", count * w.inputs / kBlock);
  (a.kernels.*Kernel)(a.workers, w, codes.data, scales.data, first, count);
  return a.nothing();
}

Napi::Value roundToMxfp8(Arguments& a) {
  const size_t count = a.extent("count");
  if (count % kBlock != 0) a.fail("count must be a multiple of 32");
  const ScaleRule rule = scaleRule(a);
  float* out = a.buffer("out", count);
  a.kernels.roundToMxfp8(a.workers, out, a.buffer("x", count), count / kBlock, rule);
  return a.nothing();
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
  if (a.kernels.small && isSmall(w.outputs, w.inputs) && suitsSmallLinear(w.precision, rows)) {
    a.kernels.small->linear(a.workers, {y, w.outputs}, {x, w.inputs}, w, rows, {addend, w.outputs}, bias);
  } else {
    a.kernels.linear(a.workers, y, x, w, rows, addend, bias);
  }
  return a.nothing();
}

Napi::Value productInF32(Arguments& a) {
  if (!a.kernels.gpu) a.fail("only a GPU has it");
  const size_t rows = a.size("rows"), columns = a.size("columns", 1), depth = a.size("depth", 1);
  float* y = a.buffer("y", rows * columns);
  const float *left = a.buffer("a", rows * depth), *right = a.buffer("b", columns * depth);
  a.kernels.gpu->productInF32(a.workers, y, left, right, rows, columns, depth);
  return a.nothing();
}

Napi::Value linearInputGrad(Arguments& a) {
  const Matrix w = a.matrix();
  const size_t rows = a.size("rows");
  float* dx = a.buffer("dx", rows * w.inputs);
  const float* dy = a.buffer("dy", rows * w.outputs);
  if (a.kernels.small && isSmall(w.outputs, w.inputs) && !roundsActivations(w.precision)) {
    a.kernels.small->inputGrad(a.workers, {dx, w.inputs}, {dy, w.outputs}, w, rows);
  } else {
    a.kernels.linearInputGrad(a.workers, dx, dy, w, rows);
  }
  return a.nothing();
}

Napi::Value linearWeightGrad(Arguments& a) {
  const size_t outputs = a.size("outputs", 1), inputs = a.size("inputs", 1), rows = a.size("rows");
  float* dw = a.buffer("dw", outputs * inputs);
  const float *dy = a.buffer("dy", rows * outputs), *x = a.buffer("x", rows * inputs);
  if (a.kernels.small && isSmall(outputs, inputs)) {
    a.kernels.small->weightGrad(a.workers, dw, {dy, outputs}, {x, inputs}, rows, outputs, inputs);
  } else {
    a.kernels.linearWeightGrad(a.workers, dw, dy, x, rows, outputs, inputs);
  }
  return a.nothing();
}

}  // namespace

std::vector<Binding> matrixBindings() {
  return {{"packedFloats", packedFloats},
          {"favorsInt16", favorsInt16},
          {"pack", pack},
          {"quantize", quantize},
          {"writeCodes", copyCodes<&Kernels::writeCodes>},
          {"readCodes", copyCodes<&Kernels::readCodes>},
          {"roundToMxfp8", roundToMxfp8},
          {"unpack", unpack},
          {"linear", linear},
          {"productInF32", productInF32},
          {"linearInputGrad", linearInputGrad},
          {"linearWeightGrad", linearWeightGrad}};
}

}  // namespace temperkit
