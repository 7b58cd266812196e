// The Muon optimiser: momentum, with each block of the step replaced by the nearest semi-orthogonal matrix.
#pragma once

#include <vector>

#include "arena.h"
#include "kernels.h"

namespace temperkit {

struct Muon {
  // `gradientScale` averages and clips.
  float learningRate, momentum, weightDecay, gradientScale;
};

// Descends along the gradient, and zeroes it. The arrays have `columns` columns, and `blocks` gives the rows of each
// block in turn. The arguments are trusted, as in kernels.h.
void muon(const Kernels&, Workers&, Arena&, float* weights, float* mean, float* gradient,
          const std::vector<int32_t>& blocks, size_t columns, const Muon&);

}  // namespace temperkit
