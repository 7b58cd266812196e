// Attention for a draft head that is unrolled in training. A query of a later step sees the first step's keys up to
// its anchor, which is ordinary attention, and one key of its own from each later step, which these kernels add.
#pragma once

#include "kernels.h"

namespace temperkit {

// Row i of a later step continues row `rows[i]` of the first.
struct Anchors {
  const int32_t* rows;
  size_t count;
};

struct UnrolledKernels {
  // Adds the key and value in row i of `later` to the softmax of the query in its anchor's row of `qkv`. y and logSums
  // are what `attention` gave for `qkv`, and are updated in place.
  void (*addKeys)(Workers&, float* y, float* logSums, const float* qkv, const float* later, Heads, Anchors);
  // Adds to the queries of dqkv, and to the keys and values of dLater. y and logSums are those after every addKeys.
  void (*addKeysGrad)(Workers&, float* dqkv, float* dLater, const float* dy, const float* y, const float* logSums,
                      const float* qkv, const float* later, Heads, Anchors);
};

}  // namespace temperkit
