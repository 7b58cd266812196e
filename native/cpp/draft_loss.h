// A draft head's loss, with p the target's distribution, q the draft's, and a = Σ min(p, q) the acceptance rate.
#pragma once

#include <cstddef>
#include <cstdint>

namespace temperkit {

// likelihood × (−log a) + divergence × KL(p ‖ q) + variation × (1 − a). For KL, p is renormalised to the draft's ids.
struct LossMixture {
  float likelihood, divergence, variation;
};

struct DraftLoss {
  // Of the draft's logits.
  size_t rows, size;
  // For each row: its row of the target's logits, which cover the draft's ids alone; the target's true log-probability
  // of the first id, which fixes the rest; and what its loss is multiplied by.
  const int32_t* targets;
  const float *pivots, *weights;
  LossMixture mixture;
};

}  // namespace temperkit
