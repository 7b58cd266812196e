// The softmax of a row of logits, by a block. Sampler and trainer both score tokens with it, on as many threads.
#pragma once

#include "launch.h"

namespace temperkit::cuda {

// Calls `body(row)` with a block in which a thread has at least 16 logits.
template <class Body>
void forEachRow(const Call& call, size_t rows, size_t size, Body body, size_t mostBlocks = kMostBlocks) {
  forEachBlock<kMostThreads>(call, rows, threadsFor(size / 16, kMostThreads), body, mostBlocks);
}

struct Stored {
  const float* logits;

  __device__ float operator()(size_t i) const { return logits[i]; }
};

// The softmax of `logitAt(0)` to `logitAt(size - 1)`. Threads sum in f32 and are added up in f64, so that a large
// vocabulary's tail is not rounded away.
struct Softmax {
  float top = -INFINITY, sharpness;
  double total;

  template <class LogitAt>
  __device__ Softmax(size_t size, float temperature, const LogitAt& logitAt)
      : sharpness(temperature > 0 ? 1 / temperature : 1) {
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) top = fmaxf(top, logitAt(i));
    top = acrossBlock(top, Max{});
    float sum = 0;
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) sum += massOf(logitAt(i));
    total = acrossBlock<double>(sum);
  }

  __device__ Softmax(const float* logits, size_t size, float temperature = 1)
      : Softmax(size, temperature, Stored{logits}) {}

  __device__ float massOf(float logit) const { return expf((logit - top) * sharpness); }
  __device__ float logprobOf(float logit) const { return static_cast<float>((logit - top) * sharpness - log(total)); }
};

}  // namespace temperkit::cuda
