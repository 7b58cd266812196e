// Gated activations, products and Attention Residuals.
#include "../gates.h"
#include "arguments.h"

namespace temperkit {
namespace {

Situ readBounds(Arguments& a) {
  return {static_cast<float>(a.real("gateBound")), static_cast<float>(a.real("upBound"))};
}

Napi::Value situ(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width", 1);
  const Situ bounds = readBounds(a);
  float* y = a.buffer("y", rows * width);
  a.kernels.gates->situ(a.workers, y, a.buffer("gateUp", 2 * rows * width), rows, width, bounds);
  return a.nothing();
}

Napi::Value situGrad(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width", 1);
  const Situ bounds = readBounds(a);
  float* dGateUp = a.buffer("dGateUp", 2 * rows * width);
  const float *dy = a.buffer("dy", rows * width), *gateUp = a.buffer("gateUp", 2 * rows * width);
  a.kernels.gates->situGrad(a.workers, dGateUp, dy, gateUp, rows, width, bounds);
  return a.nothing();
}

// SwiGLU, or else GEGLU.
template <bool Silu>
Napi::Value gated(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width", 1);
  float* y = a.buffer("y", rows * width);
  (Silu ? a.kernels.swiglu : a.kernels.gates->geglu)(a.workers, y, a.buffer("gateUp", 2 * rows * width), rows, width);
  return a.nothing();
}

template <bool Silu>
Napi::Value gatedGrad(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width", 1);
  float* dGateUp = a.buffer("dGateUp", 2 * rows * width);
  const float *dy = a.buffer("dy", rows * width), *gateUp = a.buffer("gateUp", 2 * rows * width);
  (Silu ? a.kernels.swigluGrad : a.kernels.gates->gegluGrad)(a.workers, dGateUp, dy, gateUp, rows, width);
  return a.nothing();
}

Napi::Value multiply(Arguments& a) {
  const size_t count = a.extent("count");
  float* y = a.buffer("y", count);
  const float *first = a.buffer("a", count), *second = a.buffer("b", count);
  a.kernels.gates->multiply(a.workers, y, first, second, count);
  return a.nothing();
}

Napi::Value sigmoidGate(Arguments& a) {
  const size_t count = a.extent("count");
  float* y = a.buffer("y", count);
  const float *x = a.buffer("x", count), *gate = a.buffer("gate", count);
  a.kernels.gates->sigmoidGate(a.workers, y, x, gate, count);
  return a.nothing();
}

Napi::Value sigmoidGateGrad(Arguments& a) {
  const size_t count = a.extent("count");
  float *dx = a.buffer("dx", count), *dGate = a.buffer("dGate", count);
  const float *dy = a.buffer("dy", count), *x = a.buffer("x", count), *gate = a.buffer("gate", count);
  a.kernels.gates->sigmoidGateGrad(a.workers, dx, dGate, dy, x, gate, count);
  return a.nothing();
}

// The result points into `values`.
ResidualMix readMix(Arguments& a, std::vector<float*>& values) {
  const size_t rows = a.size("rows"), width = a.size("width", 1);
  const auto epsilon = static_cast<float>(a.real("epsilon"));
  const float *query = a.buffer("query", width), *keyGain = a.buffer("keyGain", width);
  const float* gain = a.optionalBuffer("gain", width);
  values = a.buffers("values", rows * width);
  if (values.empty()) a.fail("values must name at least one buffer");
  return {rows, width, values.size(), epsilon, query, keyGain, gain, values.data()};
}

Napi::Value mixResiduals(Arguments& a) {
  std::vector<float*> values;
  const ResidualMix mix = readMix(a, values);
  a.kernels.gates->mixResiduals(a.workers, a.buffer("y", mix.rows * mix.width), mix);
  return a.nothing();
}

Napi::Value mixResidualsGrad(Arguments& a) {
  std::vector<float*> values;
  const ResidualMix mix = readMix(a, values);
  const auto dValues = a.buffers("dValues", mix.rows * mix.width, mix.count);
  const ResidualMixGrads grads{a.optionalBuffer("dQuery", mix.width), a.optionalBuffer("dKeyGain", mix.width),
                               a.optionalBuffer("dGain", mix.width), dValues.data()};
  a.kernels.gates->mixResidualsGrad(a.workers, grads, a.buffer("dy", mix.rows * mix.width), mix);
  return a.nothing();
}

}  // namespace

std::vector<Binding> gateBindings() {
  return {{"situ", situ},
          {"situGrad", situGrad},
          {"swiglu", gated<true>},
          {"swigluGrad", gatedGrad<true>},
          {"geglu", gated<false>},
          {"gegluGrad", gatedGrad<false>},
          {"multiply", multiply},
          {"sigmoidGate", sigmoidGate},
          {"sigmoidGateGrad", sigmoidGateGrad},
          {"mixResiduals", mixResiduals},
          {"mixResidualsGrad", mixResidualsGrad}};
}

}  // namespace temperkit
