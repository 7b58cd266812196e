// The LK and KL losses. The acceptance rate is summed in logs, so a confidently wrong draft still has a gradient.
#pragma once

#include "../draft_loss.h"
#include "simd.h"

namespace temperkit::ISA {

// log Σ exp of the values that `valuesAt(index, lanes)` loads.
template <class ValuesAt>
INLINE float logSumExp(size_t size, const ValuesAt& valuesAt) {
  Vec tops = splat(-INFINITY), sum{};
  forVectors(size, [&](size_t i, size_t n) { tops = max(keep(valuesAt(i, n), n, -INFINITY), tops); });
  const float top = maxOf(tops);
  forVectors(size, [&](size_t i, size_t n) { sum += keep(exp(valuesAt(i, n) - top), n, 0); });
  return top + __builtin_logf(sumOf(sum));
}

inline void draftLoss(Workers& workers, float* acceptances, float* dLogits, const float* logits,
                      const float* targetLogits, const DraftLoss& loss) {
  const size_t size = loss.size;
  forRanges(workers, loss.rows, 4 * size, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float *own = logits + row * size, *target = targetLogits + loss.targets[row] * size;
      const float toLogQ = -logSumExp(size, [&](size_t i, size_t n) { return load(own + i, n); });
      const float toLogP = loss.pivots[row] - target[0];
      const auto logQ = [&](size_t i, size_t n) { return load(own + i, n) + toLogQ; };
      const auto logP = [&](size_t i, size_t n) { return load(target + i, n) + toLogP; };
      const float logAcceptance = logSumExp(size, [&](size_t i, size_t n) { return -max(-logQ(i, n), -logP(i, n)); });
      const float acceptance = __builtin_expf(logAcceptance);
      acceptances[row] = acceptance;
      if (!dLogits) continue;

      // Only a token that the draft underrates adds to the acceptance when it is raised.
      const auto shareOf = [&](size_t i, size_t n) {
        return keep(select(logQ(i, n) < logP(i, n), exp(logQ(i, n) - logAcceptance), Vec{}), n, 0);
      };
      Vec sum{};
      forVectors(size, [&](size_t i, size_t n) { sum += shareOf(i, n); });
      const float shares = sumOf(sum), likelihood = loss.mixture.likelihood + loss.mixture.variation * acceptance;
      const float logCoverage = logSumExp(size, logP);
      forVectors(size, [&](size_t i, size_t n) {
        const Vec q = exp(logQ(i, n)), divergence = (q - exp(logP(i, n) - logCoverage)) * loss.mixture.divergence;
        store(dLogits + row * size + i, ((q * shares - shareOf(i, n)) * likelihood + divergence) * loss.weights[row],
              n);
      });
    }
  });
}

}  // namespace temperkit::ISA
