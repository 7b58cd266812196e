// Reads packed MXFP4 (see Matrix in shapes.h).
//
// A block of a panel is 4 units and then 32 scale bytes, one an output. A unit is a word for each output, with the
// codes of 8 inputs as a file has them: even inputs in the low halves of its bytes, and odd ones in the high halves.
#pragma once

#include "formats.h"

namespace temperkit::ISA {

constexpr size_t kUnitInputs = 8, kUnits = kBlock / kUnitInputs, kCodeWords = kUnits * kPanel;

INLINE uint8_t* bytesOf(float* words) { return reinterpret_cast<uint8_t*>(words); }
INLINE const uint8_t* bytesOf(const float* words) { return reinterpret_cast<const uint8_t*>(words); }

// A level is twice a code's value, which is a whole number, plus kZeroLevel, which makes it unsigned.
constexpr int kZeroLevel = 12;
constexpr uint8_t kLevels[16] = {12, 13, 14, 15, 16, 18, 20, 24, 12, 11, 10, 9, 8, 6, 4, 0};

typedef uint8_t Bytes __attribute__((vector_size(kLanes * 4)));

template <int Zero, size_t... I>
INLINE Bytes levelTable(std::index_sequence<I...>) {
  return Bytes{static_cast<uint8_t>(kLevels[I % 16] - kZeroLevel + Zero)...};
}

// The level of the code in each byte, with `Zero` for kZeroLevel.
template <int Zero>
INLINE Bits levelsOf(Bits nibbles) {
  const Bytes table = levelTable<Zero>(std::make_index_sequence<sizeof(Bytes)>{}), codes = (Bytes)nibbles;
#if defined(__AVX512F__)
  return (Bits)_mm512_shuffle_epi8((__m512i)table, (__m512i)codes);
#elif defined(__AVX2__)
  return (Bits)_mm256_shuffle_epi8((__m256i)table, (__m256i)codes);
#elif defined(__aarch64__)
  return (Bits)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)codes);
#else
  uint8_t levels[sizeof codes];
  for (size_t i = 0; i < sizeof codes; i++) levels[i] = table[codes[i]];
  return (Bits)load(reinterpret_cast<const float*>(levels));
#endif
}

// For each of kLanes outputs, the levels of a unit's four even inputs, or of its four odd ones.
INLINE Bits levelsAt(const float* words, size_t odd) {
  return levelsOf<kZeroLevel>((Bits)load(words) >> 4 * odd & 0x0f0f0f0fu);
}

// Of kLanes outputs. Byte 0 is a denormal scale, and reads as zero like every denormal. Byte 255 reads as infinity.
INLINE Vec powersOfTwo(const uint8_t* bytes) {
#if defined(__AVX512F__)
  return (Vec)((Bits)_mm512_maskz_cvtepu8_epi32(0xffff, _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)))
               << 23);
#elif defined(__AVX2__)
  return (Vec)((Bits)_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes))) << 23);
#else
  return (Vec)(Bits{bytes[0], bytes[1], bytes[2], bytes[3]} << 23);
#endif
}

INLINE Vec scalesAt(const float* block, size_t output) { return powersOfTwo(bytesOf(block + kCodeWords) + output); }

// A block's values as 32 inputs of a bf16 panel, which holds them exactly.
inline void dequantizeBlock(float* to, const float* block) {
  for (size_t output = 0; output < kHalfPanel; output += kLanes) {
    const Pair scales = {scalesAt(block, output), scalesAt(block, output + kHalfPanel)};
    for (size_t unit = 0; unit < kUnits; unit++) {
      UNROLL for (size_t i = 0; i < kUnitInputs; i++) {
        const auto valuesAt = [&](size_t first) {
          const Bits levels = levelsAt(block + unit * kPanel + first, i % 2) >> i / 2 * 8 & 0xffu;
          return fma(__builtin_convertvector((Ints)levels, Vec), splat(0.5f), splat(-0.5f * kZeroLevel));
        };
        Bf16::write(to + (unit * kUnitInputs + i) * Bf16::kWords + output,
                    {valuesAt(output) * scales.low, valuesAt(output + kHalfPanel) * scales.high});
      }
    }
  }
}

constexpr int32_t kExponentUnit = 1 << 23, kBias = 127, kNanScale = 255;

// As integers, these are in the order of the magnitudes, with NaN on top.
INLINE Ints magnitudeBits(Vec v) { return (Ints)v & INT32_MAX; }
INLINE Ints larger(Ints a, Ints b) { return a > b ? a : b; }

// In every lane, the bits of the largest magnitude among 32 consecutive values.
INLINE Ints largestInBlock(const float* x) {
  Ints largest{};
  UNROLL for (size_t i = 0; i < kBlock; i += kLanes) largest = larger(largest, magnitudeBits(load(x + i)));
  return acrossLanes(largest, larger);
}

}  // namespace temperkit::ISA
