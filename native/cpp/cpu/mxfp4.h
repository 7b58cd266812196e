// Reads packed MXFP4 (see Matrix in shapes.h). Every E2M1 value is a bf16, so a table lookup decodes it.
//
// A block is 16 units and then 32 scale bytes, one an output. A unit is 32 bytes for two inputs: a byte an output,
// with the first input's code in its low half. Outputs j and j + 16 lie side by side, as they do in a bf16 word.
#pragma once

#include "formats.h"

namespace temperkit::ISA {

constexpr size_t kUnitWords = kPanel / sizeof(float);
constexpr size_t kCodeWords = kBlock / 2 * kUnitWords;

// Where an output's byte lies in a unit. AVX2 interleaves within the halves of a register, which this undoes.
constexpr size_t byteOf(size_t output) {
  const size_t j = output % kHalfPanel, place = kLanes == 8 ? (j & 3) | (j & 4) << 1 | (j & 8) >> 1 : j;
  return 2 * place + output / kHalfPanel;
}

INLINE uint8_t* bytesOf(float* words) { return reinterpret_cast<uint8_t*>(words); }
INLINE const uint8_t* bytesOf(const float* words) { return reinterpret_cast<const uint8_t*>(words); }

// By code: 0, 0.5, 1, 1.5, 2, 3, 4, 6, and their negatives.
constexpr uint16_t kBf16OfCode[16] = {0x0000, 0x3f00, 0x3f80, 0x3fc0, 0x4000, 0x4040, 0x4080, 0x40c0,
                                      0x8000, 0xbf00, 0xbf80, 0xbfc0, 0xc000, 0xc040, 0xc080, 0xc0c0};

typedef uint8_t Bytes __attribute__((vector_size(kLanes * 4)));
typedef uint16_t Halves __attribute__((vector_size(kLanes * 4)));

// The table above, repeated across a register: whole, or the bytes that lie `Shift` bits up.
template <class Table, class Element, int Shift, size_t... I>
INLINE Table codeTable(std::index_sequence<I...>) {
  return Table{static_cast<Element>(kBf16OfCode[I % 16] >> Shift)...};
}

// Calls `use(strip, words)` with the unscaled bf16 words of each strip, for input 0 or 1 of a unit.
template <class Use>
INLINE void decode(const float* unit, size_t input, const Use& use) {
  const uint8_t* bytes = bytesOf(unit);
#if defined(__AVX512F__)
  const __m512i codes = _mm512_cvtepu8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes)));
  const Halves table = codeTable<Halves, uint16_t, 0>(std::make_index_sequence<32>{});
  use(0, (Bits)_mm512_permutexvar_epi16((__m512i)((Halves)codes >> 4 * input), (__m512i)table));
#elif defined(__AVX2__) || defined(__aarch64__)
  constexpr auto kIndices = std::make_index_sequence<sizeof(Bytes)>{};
  const Bytes lows = codeTable<Bytes, uint8_t, 0>(kIndices), highs = codeTable<Bytes, uint8_t, 8>(kIndices);
  UNROLL for (size_t strip = 0; strip < kStripsPerPanel; strip += 2) {
    Halves both;
    std::memcpy(&both, bytes + strip / 2 * sizeof both, sizeof both);
    const Halves codes = both >> 4 * input & 0x0f0f;
#if defined(__AVX2__)
    const __m256i low = _mm256_shuffle_epi8((__m256i)lows, (__m256i)codes);
    const __m256i high = _mm256_shuffle_epi8((__m256i)highs, (__m256i)codes);
    use(strip, (Bits)_mm256_unpacklo_epi8(low, high));
    use(strip + 1, (Bits)_mm256_unpackhi_epi8(low, high));
#else
    const uint8x16_t low = vqtbl1q_u8((uint8x16_t)lows, (uint8x16_t)codes);
    const uint8x16_t high = vqtbl1q_u8((uint8x16_t)highs, (uint8x16_t)codes);
    use(strip, (Bits)vzip1q_u8(low, high));
    use(strip + 1, (Bits)vzip2q_u8(low, high));
#endif
  }
#else
  UNROLL for (size_t strip = 0; strip < kStripsPerPanel; strip++) {
    Halves words;
    UNROLL for (size_t i = 0; i < 2 * kLanes; i++) words[i] =
        kBf16OfCode[bytes[strip * 2 * kLanes + i] >> 4 * input & 15];
    use(strip, (Bits)words);
  }
#endif
}

// Byte 0 is a denormal scale, and reads as zero like every denormal. Byte 255 reads as infinity.
INLINE Vec scalesAt(const uint8_t* bytes) {
#if defined(__AVX512F__)
  return (Vec)((Bits)_mm512_maskz_cvtepu8_epi32(0xffff, _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)))
               << 23);
#elif defined(__AVX2__)
  return (Vec)((Bits)_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes))) << 23);
#else
  Bits exponents;
  for (size_t lane = 0; lane < kLanes; lane++) exponents[lane] = bytes[lane];
  return (Vec)(exponents << 23);
#endif
}

INLINE Pair scalesOf(const float* block, size_t strip) {
  const uint8_t* bytes = bytesOf(block + kCodeWords) + strip * kLanes;
  return {scalesAt(bytes), scalesAt(bytes + kHalfPanel)};
}

// A block's values as 32 inputs of a bf16 panel, which holds them exactly.
inline void dequantizeBlock(float* to, const float* block) {
  Pair scales[kStripsPerPanel];
  UNROLL for (size_t strip = 0; strip < kStripsPerPanel; strip++) scales[strip] = scalesOf(block, strip);
  for (size_t first = 0; first < kBlock; first += 2) {
    UNROLL for (size_t input = 0; input < 2; input++) {
      decode(block + first / 2 * kUnitWords, input, [&](size_t strip, Bits words) {
        const Pair values = Bf16::split(words);
        Bf16::write(to + (first + input) * Bf16::kWords + strip * kLanes,
                    {values.low * scales[strip].low, values.high * scales[strip].high});
      });
    }
  }
}

// MXFP4 that is decoded once for many rows. A block is 32 inputs of unscaled bf16, and then 32 scales in f32.
struct Decoded : Bf16 {
  static constexpr size_t kBlockWords = kBlock * kWords + kPanel;
};

inline const float* decodePanel(float* decoded, const float* block, size_t depth) {
  for (float* to = decoded; depth > 0; depth -= kBlock, block += kMxfp4BlockWords, to += kPanel) {
    for (size_t unit = 0; unit < kBlock / 2; unit++) {
      UNROLL for (size_t input = 0; input < 2; input++, to += Decoded::kWords) {
        decode(block + unit * kUnitWords, input,
               [&](size_t strip, Bits words) { store(to + strip * kLanes, (Vec)words); });
      }
    }
    UNROLL for (size_t strip = 0; strip < kStripsPerPanel; strip++)
        F32::write(to + strip * kLanes, scalesOf(block, strip));
  }
  return decoded;
}

}  // namespace temperkit::ISA
