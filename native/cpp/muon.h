// The Muon optimiser: momentum, with each block of the step replaced by the nearest semi-orthogonal matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "arena.h"
#include "kernels.h"

namespace temperkit {

struct Muon {
  static constexpr size_t kIterations = 5;
  static constexpr float kA = 3.4445f, kB = -4.7750f, kC = 2.0315f;
  static constexpr double kLeastNorm = 1e-7;
  // The root mean square of an update, about that of AdamW's, so that one learning rate suits both.
  static constexpr double kUpdateSize = 0.2;

  // `gradientScale` averages and clips.
  float learningRate, momentum, weightDecay, gradientScale;

  float rateFor(size_t rows, size_t columns) const {
    return static_cast<float>(learningRate * kUpdateSize * std::sqrt(std::max(rows, columns)));
  }
};

// Descends along the gradient, and zeroes it. The arrays have `columns` columns, and `blocks` gives the rows of each
// block in turn. The arguments are trusted, as in kernels.h.
void muon(const Kernels&, Workers&, Arena&, float* weights, float* mean, float* gradient,
          const std::vector<int32_t>& blocks, size_t columns, const Muon&);

}  // namespace temperkit
