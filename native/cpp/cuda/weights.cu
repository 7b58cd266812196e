// Moves weights into and out of their formats. MXFP4 and MXFP8 get the same bytes as in ../cpu/quantize.h.
#include "formats.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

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
__device__ int32_t magnitudeBits(float value) { return static_cast<int32_t>(__float_as_uint(value) & INT32_MAX); }
__device__ float powerOfTwo(int32_t exponent) { return __uint_as_float((exponent + kBias) << kFractionBits); }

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

// Gives how many of the block's values changed.
__device__ float quantizeBlock(uint32_t* words, uint8_t* scaleAt, const float* values, ScaleRule rule) {
  int32_t largest = 0;
  for (size_t i = 0; i < kBlock; i++) largest = Max{}(largest, magnitudeBits(values[i]));
  const int32_t scale = scaleByte<E2M1>(largest, rule);
  float changed = 0;
  for (size_t unit = 0; unit < kBlock / kWordCodes; unit++) {
    uint32_t word = 0;
    for (unsigned place = 0; place < kWordCodes && scale != kNanScale; place++) {
      const float value = values[unit * kWordCodes + place];
      const Rounded rounded = roundTo<E2M1>(value, scale);
      // Under `even`, a quotient that is zero in f32 loses its sign.
      const bool isNegative = __float_as_uint(value) >> 31 && (rule != ScaleRule::even || rounded.quotient != 0);
      word |= (rounded.code | (isNegative ? 8 : 0)) << 4 * place;
    }
    for (unsigned place = 0; place < kWordCodes; place++) {
      changed += valueOf(words[unit], place, *scaleAt) != valueOf(word, place, scale);
    }
    words[unit] = word;
  }
  *scaleAt = static_cast<uint8_t>(scale);
  return changed;
}

}  // namespace

size_t pack(Workers& workers, Matrix w, const float* values, size_t first, size_t count) {
  Call call(workers);
  return static_cast<size_t>(sumOnHost(call, count * w.inputs, [=] __device__(size_t i) -> float {
    const size_t index = first * w.inputs + i;
    const float before = weightAt(w, index);
    if (w.precision == Precision::f32) w.data[index] = values[i];
    if (w.precision == Precision::bf16) halvesOf(w)[index] = toBf16(values[i]);
    return before != weightAt(w, index);
  }));
}

size_t quantize(Workers& workers, Matrix w, const float* values, size_t first, size_t count, ScaleRule rule) {
  Call call(workers);
  return static_cast<size_t>(sumOnHost(call, count * w.inputs / kBlock, [=] __device__(size_t i) -> float {
    const size_t block = first * w.inputs / kBlock + i;
    return quantizeBlock(codesOf(w) + block * kBlock / kWordCodes, scalesOf(w) + block, values + i * kBlock, rule);
  }));
}

void writeCodes(Workers& workers, Matrix w, uint8_t* hostCodes, uint8_t* hostScales, size_t first, size_t count) {
  const Call call(workers);
  call.write(codesOf(w) + first * w.inputs / kWordCodes, hostCodes, count * w.inputs / 2);
  call.write(scalesOf(w) + first * w.inputs / kBlock, hostScales, count * w.inputs / kBlock);
}

void readCodes(Workers& workers, Matrix w, uint8_t* hostCodes, uint8_t* hostScales, size_t first, size_t count) {
  const Call call(workers);
  call.read(hostCodes, codesOf(w) + first * w.inputs / kWordCodes, count * w.inputs / 2);
  call.read(hostScales, scalesOf(w) + first * w.inputs / kBlock, count * w.inputs / kBlock);
}

void roundToMxfp8(Workers& workers, float* out, const float* x, size_t blocks, ScaleRule rule) {
  static_assert(kBlock == kWarp, "a lane takes one value of a block");
  forEachWarp(Call(workers), blocks, [=] __device__(size_t block) {
    const float value = x[block * kBlock + lane()];
    const int32_t scale = scaleByte<E4M3>(acrossWarp(magnitudeBits(value), Max{}), rule);
    // Twice the scale is never denormal.
    const float size = scale == kNanScale ? NAN : roundTo<E4M3>(value, scale).magnitude * 0.5f * scaleOf(scale + 1);
    out[block * kBlock + lane()] = copysignf(size, value);
  });
}

void unpack(Workers& workers, float* out, Matrix w, const int32_t* hostIds, size_t count) {
  Call call(workers);
  const int32_t* ids = call.upload(hostIds, count);
  forEach(call, count * w.inputs,
          [=] __device__(size_t i) { out[i] = weightAt(w, ids[i / w.inputs] * w.inputs + i % w.inputs); });
}

}  // namespace temperkit::cuda
