#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

void layerNorm(Workers& workers, float* y, const float* x, LayerNorm norm) {
  Call call(workers);
  forEachWarp(call, norm.rows, [=] __device__(size_t row) {
    const float* in = x + row * norm.width;
    float sum = 0, squares = 0;
    for (size_t i = lane(); i < norm.width; i += kWarp) sum += in[i];
    const float mean = acrossWarp(sum) / norm.width;
    for (size_t i = lane(); i < norm.width; i += kWarp) squares += (in[i] - mean) * (in[i] - mean);
    const float scale = 1 / sqrtf(acrossWarp(squares) / norm.width + norm.epsilon);
    for (size_t i = lane(); i < norm.width; i += kWarp) {
      y[row * norm.width + i] = (in[i] - mean) * scale * norm.gain[i] + norm.bias[i];
    }
  });
}

void gelu(Workers& workers, float* y, const float* x, size_t count) {
  Call call(workers);
  forEach(call, count,
          [=] __device__(size_t i) { y[i] = x[i] * sigmoid(x[i] * (x[i] * x[i] * kGeluCubic + kGeluLinear)); });
}

}  // namespace

const EncoderKernels encoderKernels = {layerNorm, gelu, fullAttention};

}  // namespace temperkit::cuda
