#include "../encoder.h"

#include <cmath>

#include "arguments.h"

namespace temperkit {
namespace {

Napi::Value layerNorm(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width", 1);
  const auto epsilon = static_cast<float>(a.real("epsilon"));
  float* y = a.buffer("y", rows * width);
  const float* x = a.buffer("x", rows * width);
  a.kernels.encoder->layerNorm(a.workers, y, x,
                               {rows, width, epsilon, a.buffer("gain", width), a.buffer("bias", width)});
  return a.nothing();
}

Napi::Value gelu(Arguments& a) {
  const size_t count = a.size("count");
  float* y = a.buffer("y", count);
  a.kernels.encoder->gelu(a.workers, y, a.buffer("x", count), count);
  return a.nothing();
}

Napi::Value fullAttention(Arguments& a) {
  const Heads heads = a.heads();
  const size_t tokens = a.size("tokens", 1);
  float* y = a.buffer("y", tokens * heads.queries * heads.size);
  const Attention spec{heads, SIZE_MAX, 1 / std::sqrt(static_cast<float>(heads.size))};
  a.kernels.encoder->fullAttention(a.workers, y, a.buffer("qkv", tokens * heads.stride()), spec, tokens);
  return a.nothing();
}

}  // namespace

std::vector<Binding> encoderBindings() {
  return {{"layerNorm", layerNorm}, {"gelu", gelu}, {"fullAttention", fullAttention}};
}

}  // namespace temperkit
