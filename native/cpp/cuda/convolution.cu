#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

void convolve(Workers& workers, float* y, const float* const* hostInputs, Convolution c) {
  Call call(workers);
  const float* const* inputs = call.upload(hostInputs, c.rows * c.taps);
  forEach(call, c.rows * c.width, [=] __device__(size_t item) {
    const size_t row = item / c.width, i = item % c.width;
    float sum = 0;
    for (size_t tap = 0; tap < c.taps; tap++) {
      const float* input = inputs[row * c.taps + tap];
      if (input) sum += input[i] * c.weights[i * c.taps + tap];
    }
    y[item] = sum;
  });
}

// A thread takes a column. A row of dx is written before its descendants add to it.
void convolveGrad(Workers& workers, float* dx, float* dWeights, const float* dy, const float* x,
                  const int32_t* hostParents, Convolution c) {
  Call call(workers);
  const int32_t* parents = call.upload(hostParents, c.rows);
  forEach(call, c.width, [=] __device__(size_t i) {
    for (size_t row = 0; row < c.rows; row++) {
      const float d = dy[row * c.width + i];
      auto token = static_cast<int32_t>(row);
      for (size_t tap = c.taps; tap-- > 0 && token >= 0; token = parents[token]) {
        const size_t input = token * c.width + i;
        if (dWeights) dWeights[i * c.taps + tap] += d * x[input];
        dx[input] = d * c.weights[i * c.taps + tap] + (tap + 1 < c.taps ? dx[input] : 0);
      }
    }
  });
}

}  // namespace

const ConvolutionKernels convolutionKernels = {convolve, convolveGrad};

}  // namespace temperkit::cuda
