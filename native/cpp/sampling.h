// Sampling from a part of the vocabulary: the allowed tokens, of those the likeliest k, and of those the fewest
// likeliest that reach the share p of their mass. Of equally likely tokens, the earlier comes first.
#pragma once

#include <vector>

#include "kernels.h"

namespace temperkit {

struct Draw {
  // From [0, 1). The distribution function is inverted there: from the likeliest token down if there is a cut, and
  // otherwise in the tokens' order.
  double uniform, topP;
  // At 0, the first maximum is taken.
  float temperature;
  // 0 for no limit. The row's tokens are `allowed` of `Draws::allowed`, from `firstAllowed` on.
  uint32_t topK, allowed, firstAllowed;

  constexpr bool isCut() const { return topP < 1 || topK > 0; }
  constexpr bool isNarrowed() const { return isCut() || allowed > 0; }
};

struct Draws {
  size_t vocabulary;
  std::vector<Draw> rows;
  std::vector<int32_t> allowed;
};

// ids and logprobs are the host's. A token is scored over the whole vocabulary, as `logprobs` does it, and at
// temperature 1 if it was taken at 0.
void sampleWithin(const Kernels&, Workers&, int32_t* ids, float* logprobs, const float* logits, const Draws&);

}  // namespace temperkit
