// What a vision tower needs besides products. It is frozen, so these have no backward pass.
#pragma once

#include "shapes.h"
#include "workers.h"

namespace temperkit {

struct LayerNorm {
  size_t rows, width;
  float epsilon;
  const float *gain, *bias;
};

struct EncoderKernels {
  // y = (x − mean) / √(variance + epsilon) × gain + bias, for each row
  void (*layerNorm)(Workers&, float* y, const float* x, LayerNorm);
  // In its tanh form.
  void (*gelu)(Workers&, float* y, const float* x, size_t count);
  // Every token attends to all of them.
  void (*fullAttention)(Workers&, float* y, const float* qkv, Attention, size_t tokens);
};

}  // namespace temperkit
