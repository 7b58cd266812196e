// Smooth functions of a vector, accurate near zero too.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

INLINE Vec sigmoid(Vec x) { return 1.0f / (1.0f + exp(-x)); }

INLINE Vec magnitude(Vec x) { return (Vec)((Bits)x & 0x7fffffffu); }

// max(x, 0) + log(1 + t) for t = e^−|x|, and log(1 + t) = 2 atanh(t / (2 + t)).
INLINE Vec softplus(Vec x) {
  const Vec t = exp(-magnitude(x)), s = t / (2.0f + t), square = s * s;
  Vec series = splat(2.0f / 15);
  UNROLL for (int power = 13; power > 0; power -= 2) series = fma(series, square, splat(2.0f / power));
  return fma(series, s, max(x, Vec{}));
}

// Below 0.3 it is the Taylor series, since 1 − e^−2x cancels.
INLINE Vec tanh(Vec x) {
  const Vec size = magnitude(x), t = exp(size * -2.0f), square = x * x;
  Vec series = splat(62.0f / 2835);
  constexpr float kTaylor[] = {-17.0f / 315, 2.0f / 15, -1.0f / 3, 1.0f};
  UNROLL for (const float term : kTaylor) series = fma(series, square, splat(term));
  const Vec far = (Vec)((Bits)((1.0f - t) / (1.0f + t)) | ((Bits)x & 0x80000000u));
  return select(size < 0.3f, series * x, far);
}

}  // namespace temperkit::ISA
