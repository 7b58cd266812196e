// AdamW in one pass over memory, and the gradient norm that clips it.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

inline double sumOfSquares(Workers& workers, const float* x, size_t count) {
  constexpr size_t kChunk = 16384;
  const size_t chunks = divideUp(count, kChunk);
  float* sums = workers.shared(chunks);
  workers.run(chunks, count, [&](size_t chunk, float*) {
    sums[chunk] = dot(x + chunk * kChunk, x + chunk * kChunk, least(kChunk, count - chunk * kChunk));
  });
  double total = 0;
  for (size_t chunk = 0; chunk < chunks; chunk++) total += sums[chunk];
  return total;
}

struct AdamWStep {
  const AdamW s;
  const float rate = s.learningRate / s.correction1, decay = 1 - s.learningRate * s.weightDecay;
  const float unbias = 1 / s.correction2;

  explicit AdamWStep(const AdamW& settings) : s(settings) {}

  INLINE void operator()(Vec& weight, Vec& mean, Vec& variance, Vec gradient) const {
    const Vec g = gradient * s.gradientScale;
    mean = mean * s.beta1 + g * (1 - s.beta1);
    variance = variance * s.beta2 + g * g * (1 - s.beta2);
    weight = weight * decay - mean * rate / (sqrt(variance * unbias) + s.epsilon);
  }
};

inline void adamw(Workers& workers, float* weights, float* mean, float* variance, float* gradient, size_t count,
                  const AdamW& settings) {
  forRanges(workers, count, 1, [&](size_t begin, size_t end) {
    const AdamWStep step(settings);
    forVectors(end - begin, [&](size_t offset, size_t n) {
      const size_t i = begin + offset;
      Vec weight = load(weights + i, n), m = load(mean + i, n), v = load(variance + i, n);
      step(weight, m, v, load(gradient + i, n));
      store(weights + i, weight, n);
      store(mean + i, m, n);
      store(variance + i, v, n);
      store(gradient + i, Vec{}, n);
    });
  });
}

}  // namespace temperkit::ISA
