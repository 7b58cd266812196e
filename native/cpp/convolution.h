// A short causal convolution of each feature alone. Sampler and trainer run one kernel, and differ in where its inputs
// lie.
#pragma once

#include <vector>

#include "workers.h"

namespace temperkit {

struct Convolution {
  size_t rows, width, taps;
  // [width, taps], the oldest tap first.
  const float* weights;
};

struct ConvolutionKernels {
  // `inputs` [rows, taps] is the host's. It points to the row that each tap reads, or is null before a sequence's
  // start.
  void (*forward)(Workers&, float* y, const float* const* inputs, Convolution);
  // Over a forest. Sets dx, and adds into dWeights (or null).
  void (*backward)(Workers&, float* dx, float* dWeights, const float* dy, const float* x, const int32_t* parents,
                   Convolution);
};

inline std::vector<const float*> tapsInForest(const float* x, const int32_t* parents, Convolution c) {
  std::vector<const float*> inputs(c.rows * c.taps);
  for (size_t row = 0; row < c.rows; row++) {
    auto token = static_cast<int32_t>(row);
    for (size_t tap = c.taps; tap-- > 0 && token >= 0; token = parents[token])
      inputs[row * c.taps + tap] = x + token * c.width;
  }
  return inputs;
}

}  // namespace temperkit
