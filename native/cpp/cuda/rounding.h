// Rounds blocks of 32 values to the codes and scales that ../cpu/quantize.h and ../cpu/blocks.h give them.
#pragma once

#include <type_traits>

#include "formats.h"

namespace temperkit::cuda {

constexpr int32_t kBias = 127, kNanScale = 255, kFractionBits = 23, kFractionMask = (1 << kFractionBits) - 1;

// An element type. The exponents are those of its smallest normal value and of its largest value.
struct E2M1 {
  static constexpr int kMantissaBits = 1, kMinExponent = 0, kMaxExponent = 2;
  static constexpr float kMax = 6;
};
struct E4M3 {
  static constexpr int kMantissaBits = 3, kMinExponent = -6, kMaxExponent = 8;
  static constexpr float kMax = 448;
};

// As integers, these are in the order of the magnitudes, with NaN on top.
__device__ inline int32_t magnitudeBits(float value) {
  return static_cast<int32_t>(__float_as_uint(value) & INT32_MAX);
}
__device__ inline float powerOfTwo(int32_t exponent) { return __uint_as_float((exponent + kBias) << kFractionBits); }

template <class Type>
__device__ int32_t scaleByte(int32_t largest, ScaleRule rule) {
  const int32_t exponent = largest >> kFractionBits, fraction = largest & kFractionMask;
  if (exponent == kNanScale) return kNanScale;
  const bool roundsUp = fraction > kFractionMask - (1 << (kFractionBits - Type::kMantissaBits - 1));
  const bool isAboveMax = fraction > (magnitudeBits(Type::kMax) & kFractionMask);
  const bool doubles = rule == ScaleRule::even ? roundsUp : rule == ScaleRule::rceil && isAboveMax;
  // Doubling here would round a finite value up to infinity.
  const bool overflows = roundsUp && exponent == kNanScale - 1;
  return Max{}(exponent - Type::kMaxExponent + (doubles && !overflows), 0);
}

struct Rounded {
  float quotient, magnitude;
  uint32_t code;
};

// |value| / scale to nearest, ties to even, saturating.
template <class Type>
__device__ Rounded roundTo(float value, int32_t scale) {
  const float quotient = fabsf(value) * powerOfTwo(kBias - scale), clamped = fminf(quotient, Type::kMax);
  const int32_t exponent = Max{}((magnitudeBits(clamped) >> kFractionBits) - kBias, int32_t{Type::kMinExponent});
  const float steps = rintf(clamped * powerOfTwo(Type::kMantissaBits - exponent));
  const uint32_t code = static_cast<uint32_t>(steps) + ((exponent - Type::kMinExponent) << Type::kMantissaBits);
  return {quotient, steps * powerOfTwo(exponent - Type::kMantissaBits), code};
}

// Each rule takes a block's value of the largest magnitude, the first of equals. It has the bits of the block's scale,
// and gives the code of a value.
struct ToMxfp4 {
  uint32_t scale;
  ScaleRule rule;

  __device__ ToMxfp4(float extreme, ScaleRule by) : scale(scaleByte<E2M1>(magnitudeBits(extreme), by)), rule(by) {}

  __device__ uint32_t codeOf(float value) const {
    if (scale == kNanScale) return 0;
    const Rounded rounded = roundTo<E2M1>(value, static_cast<int32_t>(scale));
    // Under `even`, a quotient that is zero in f32 loses its sign.
    const bool isNegative = __float_as_uint(value) >> 31 && (rule != ScaleRule::even || rounded.quotient != 0);
    return rounded.code | (isNegative ? 8 : 0);
  }
};

template <class Format>
struct ToIntegers {
  static constexpr bool kIsInt8 = std::is_same_v<Format, Int8>;
  // So that no scale's inverse overflows.
  static constexpr float kLeastExtreme = 0x1p-100f;

  uint32_t scale;
  float inverse;

  __device__ ToIntegers(float extreme, ScaleRule) {
    if (fabsf(extreme) <= kLeastExtreme) extreme = kLeastExtreme;
    scale = packBf16(kIsInt8 ? fabsf(extreme) / 127 : extreme / -8, 0);
    inverse = 1 / lowOf(scale);
  }

  __device__ uint32_t codeOf(float value) const {
    const float level = fminf(fmaxf(rintf(value * inverse), kIsInt8 ? -127.0f : -8.0f), kIsInt8 ? 127.0f : 7.0f);
    return static_cast<uint32_t>(level + (kIsInt8 ? 128 : 8));
  }
};

template <class Format>
using RuleOf = std::conditional_t<std::is_same_v<Format, Fp4>, ToMxfp4, ToIntegers<Format>>;

}  // namespace temperkit::cuda
