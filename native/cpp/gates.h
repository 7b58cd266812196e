// Kernels that weigh values by other values: gated activations, products, and Attention Residuals' mixture.
#pragma once

#include "workers.h"

namespace temperkit {

// GELU in its tanh form is x sigmoid(linear x + cubic x³).
constexpr float kGeluLinear = 1.59576912f, kGeluCubic = 0.044715f * kGeluLinear;

struct Situ {
  float gateBound, upBound;
};

// For each row, Σᵢ softmaxᵢ(query · RMSNorm(valueᵢ, keyGain)) valueᵢ, and then RMSNorm with `gain` unless that is null.
struct ResidualMix {
  size_t rows, width, count;
  float epsilon;
  const float *query, *keyGain, *gain;
  const float* const* values;
};

// The weights' gradients are added into, or null.
struct ResidualMixGrads {
  float *query, *keyGain, *gain;
  float* const* values;
};

struct GateKernels {
  // y [rows, width] = a tanh(gate / a) sigmoid(gate) × b tanh(up / b), where a row of gateUp is gate, then up
  void (*situ)(Workers&, float* y, const float* gateUp, size_t rows, size_t width, Situ);
  void (*situGrad)(Workers&, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width, Situ);
  // y [rows, width] = gelu(gate) × up
  void (*geglu)(Workers&, float* y, const float* gateUp, size_t rows, size_t width);
  void (*gegluGrad)(Workers&, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width);
  void (*multiply)(Workers&, float* y, const float* a, const float* b, size_t count);
  // y = x sigmoid(gate)
  void (*sigmoidGate)(Workers&, float* y, const float* x, const float* gate, size_t count);
  void (*sigmoidGateGrad)(Workers&, float* dx, float* dGate, const float* dy, const float* x, const float* gate,
                          size_t count);
  void (*mixResiduals)(Workers&, float* y, const ResidualMix&);
  void (*mixResidualsGrad)(Workers&, const ResidualMixGrads&, const float* dy, const ResidualMix&);
};

}  // namespace temperkit
