// RMSNorm over slices of rows: a whole row for a layer's norm, a head at a time for queries and keys.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

INLINE float inverseRms(const float* x, size_t width, float epsilon) {
  return 1.0f / __builtin_sqrtf(dot(x, x, width) / static_cast<float>(width) + epsilon);
}

inline void rmsNorm(Workers& workers, float* y, const float* x, const float* gain, Slices s, Norm norm) {
  forRanges(workers, s.rows, s.groups * s.width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      for (size_t group = 0; group < s.groups; group++) {
        const size_t at = row * s.stride + s.offset + group * s.width;
        const float scale = inverseRms(x + at, s.width, norm.epsilon);
        forVectors(s.width, [&](size_t i, size_t n) {
          store(y + at + i, load(x + at + i, n) * scale * (load(gain + i, n) + norm.gainOffset), n);
        });
      }
    }
  });
}

inline void rmsNormGrad(Workers& workers, float* dx, float* dGain, const float* dy, const float* x, const float* gain,
                        Slices s, Norm norm) {
  // Each task sums its own share of dGain, and the shares are added in order.
  constexpr size_t kTaskRows = 32;
  const size_t tasks = divideUp(s.rows, kTaskRows), padded = roundUp(s.width, kLine);
  float* shares = workers.shared(tasks * padded);
  workers.run(tasks, s.rows * s.groups * s.width * 8, [&](size_t task, float*) {
    float* share = shares + task * padded;
    std::memset(share, 0, padded * sizeof(float));
    for (size_t row = task * kTaskRows; row < least(s.rows, (task + 1) * kTaskRows); row++) {
      for (size_t group = 0; group < s.groups; group++) {
        const size_t at = row * s.stride + s.offset + group * s.width;
        const float scale = inverseRms(x + at, s.width, norm.epsilon);
        Vec along{};
        forVectors(s.width, [&](size_t i, size_t n) {
          const Vec product = load(dy + at + i, n) * (load(x + at + i, n) * scale);
          store(share + i, load(share + i) + product);
          along = fma(product, (load(gain + i, n) + norm.gainOffset), along);
        });
        const float radial = sumOf(along) / static_cast<float>(s.width) * scale;
        forVectors(s.width, [&](size_t i, size_t n) {
          store(dx + at + i,
                (load(dy + at + i, n) * (load(gain + i, n) + norm.gainOffset) - load(x + at + i, n) * radial) * scale,
                n);
        });
      }
    }
  });
  for (size_t task = 0; task < tasks && dGain; task++) addInto(dGain, shares + task * padded, s.width);
}

}  // namespace temperkit::ISA
