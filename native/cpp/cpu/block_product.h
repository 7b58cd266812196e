// The tile kernel of the formats in blocks.h, which rounds each 32 activations to 8 bits under a scale of their own.
//
// A block's sum is an exact integer, and an output is one chain of fused multiply-adds over its blocks. So a row's
// result is the same in any batch.
#pragma once

#include "blocks.h"

namespace temperkit::ISA {

// One block of one row.
struct RoundedBlock {
  int8_t quads[kBlockQuads][4];
  // Where a sum starts, so that the weights' kZero cancels.
  int32_t start;
  // Not finite if an activation is not.
  float scale;
};

// GCC would narrow a lane at a time.
INLINE void narrow(int8_t* to, const Ints (&wholes)[kBlock / kLanes]) {
#if defined(__AVX512F__)
  UNROLL for (size_t i = 0; i < 2; i++) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i * kLanes),
                     _mm512_maskz_cvtepi32_epi8(0xffff, (__m512i)wholes[i]));
  }
#elif defined(__AVX2__)
  const auto shorts = [&](size_t i) { return _mm256_packs_epi32((__m256i)wholes[i], (__m256i)wholes[i + 1]); };
  const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  const __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_packs_epi16(shorts(0), shorts(2)), order);
  std::memcpy(to, &bytes, sizeof bytes);
#elif defined(__aarch64__)
  const auto shorts = [&](size_t i) { return (int8x16_t)vuzp1q_s16((int16x8_t)wholes[i], (int16x8_t)wholes[i + 1]); };
  UNROLL for (size_t i = 0; i < 8; i += 4) vst1q_s8(to + i * kLanes, vuzp1q_s8(shorts(i), shorts(i + 2)));
#else
  for (size_t i = 0; i < kBlock; i++) to[i] = static_cast<int8_t>(wholes[i / kLanes][i % kLanes]);
#endif
}

INLINE float topOf(const float* x) { return ((Vec)larger(largestInBlock(x), (Ints)splat(kLeastExtreme)))[0]; }

INLINE void roundBlock(RoundedBlock& to, const float* x, float top, int zero) {
  const float inverse = 127.0f / top;
  Ints wholes[kBlock / kLanes];
  Bits sum{};
  UNROLL for (size_t i = 0; i < kBlock / kLanes; i++) {
    wholes[i] = nearest(load(x + i * kLanes) * inverse);
    sum += (Bits)wholes[i];
  }
  narrow(to.quads[0], wholes);
  to.start = acrossLanes((Ints)(sum * -zero), [](Ints a, Ints b) { return (Ints)((Bits)a + (Bits)b); })[0];
  to.scale = top * (1.0f / 127);
}

// A row's blocks lie `stride` apart.
inline void roundRow(RoundedBlock* to, size_t stride, const float* x, size_t count, int zero) {
  // In two passes, since each is a long chain, and the processor overlaps more of the shorter ones.
  for (size_t block = 0; block < count / kBlock; block++) to[block * stride].scale = topOf(x + block * kBlock);
  for (; count >= kBlock; count -= kBlock, x += kBlock, to += stride) roundBlock(*to, x, to->scale, zero);
  if (count == 0) return;
  float padded[kBlock] = {};
  std::memcpy(padded, x, count * sizeof(float));
  roundBlock(*to, padded, topOf(padded), zero);
}

// A block's sums for kLanes outputs of one row.
template <class Format>
struct BlockSums {
  Ints sums;

#if defined(__AVX2__) && !defined(__AVX512VNNI__)
  // The products of 4-bit levels add up in the two halves of each lane, which 16 of them cannot overflow.
  static constexpr bool kInHalves = Format::kBits == 4;

  INLINE void begin(int32_t) { sums = Ints{}; }
  INLINE void add(Bits levels, Bits quad) {
    const __m256i w = (__m256i)levels, x = (__m256i)quad;
    const __m256i pairs =
        Format::kZero ? _mm256_maddubs_epi16(w, x) : _mm256_maddubs_epi16(_mm256_abs_epi8(w), _mm256_sign_epi8(x, w));
    sums = kInHalves ? (Ints)_mm256_add_epi16((__m256i)sums, pairs) : sums + joined(pairs);
    // Otherwise GCC regroups the additions, and runs out of registers.
    asm("" : "+x"(sums));
  }
  INLINE Ints end(int32_t start) const {
    return (kInHalves ? joined((__m256i)sums) : sums) + (Format::kZero ? start : 0);
  }
  static INLINE Ints joined(__m256i halves) { return (Ints)_mm256_madd_epi16(halves, _mm256_set1_epi16(1)); }
#else
  INLINE void begin(int32_t start) { sums = Ints{} + (Format::kZero ? start : 0); }
  INLINE void add(Bits levels, Bits quad) {
#if defined(__AVX512VNNI__)
    // GCC 12 copies the sums around the intrinsic.
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(levels), "v"(quad));
#elif defined(__ARM_FEATURE_DOTPROD)
    sums = (Ints)vdotq_s32((int32x4_t)sums, (int8x16_t)levels, (int8x16_t)quad);
#else
    typedef int16_t Halves __attribute__((vector_size(kLanes * 4)));
    const auto even = [](Bits bytes) { return (Halves)(bytes << 8) >> 8; };
    const Bits pairs = (Bits)(even(levels) * even(quad) + ((Halves)levels >> 8) * ((Halves)quad >> 8));
    sums += ((Ints)(pairs << 16) >> 16) + ((Ints)pairs >> 16);
#endif
  }
  INLINE Ints end(int32_t) const { return sums; }
#endif
};

constexpr size_t kBlockTileRows = kAccumulators == 24 ? 6 : 4;

// The weights that a tile asks the cache for: `lines` with each block, from `address` on.
struct Lookahead {
  static constexpr size_t kLineBytes = kLine * sizeof(float), kPageBytes = 4096, kPages = 4;
  // How much further ahead it must be to go across pages.
  static constexpr size_t kPagesAhead = (kPages - 1) * kPageBytes;

  uintptr_t address;
  size_t lines;
  // Takes each four pages side by side, from which Intel's cores draw a tenth more than from one at a time.
  bool acrossPages;

  // GCC drops the calls to a function that only prefetches, unless it is inlined.
  template <int Locality>
  static INLINE void ask(uintptr_t line) {
    __builtin_prefetch(reinterpret_cast<const float*>(line), 0, Locality);
  }

  template <int Locality>
  INLINE void fetch() {
    const uintptr_t start = address;
    address += lines * kLineBytes;
    if (!acrossPages) {
      for (uintptr_t line = start; line < address; line += kLineBytes) ask<Locality>(line);
      return;
    }
    for (uintptr_t at = roundUp(start, kPages * kLineBytes); at < address; at += kPages * kLineBytes) {
      const uintptr_t offset = at % (kPages * kPageBytes);
      UNROLL for (size_t page = 0; page < kPages; page++)
          ask<Locality>(at - offset + page * kPageBytes + offset / kPages);
    }
  }
};

// out [Rows][2] = x [blocks][height] × one strip
template <class Format, size_t Rows>
__attribute__((noinline)) void multiplyBlocks(Vec* out, const RoundedBlock* x, size_t height, const float* strip,
                                              size_t blocks, Lookahead ahead) {
  Pair totals[Rows] = {};
  for (; blocks > 0; blocks--, strip += blockWords(Format::kBits), x += height) {
    ahead.fetch<Rows == 1 ? 3 : 2>();
    BlockSums<Format> low[Rows], high[Rows];
    UNROLL for (size_t r = 0; r < Rows; r++) low[r].begin(x[r].start), high[r].begin(x[r].start);
    UNROLL for (size_t quad = 0; quad < kBlockQuads; quad++) {
      const Bits a = Format::levels(strip, quad), b = Format::levels(strip + kHalfPanel, quad);
      UNROLL for (size_t r = 0; r < Rows; r++) {
        const Bits inputs = splatWord(x[r].quads[quad]);
        low[r].add(a, inputs), high[r].add(b, inputs);
      }
    }
    const Pair scales = Bf16::read(strip + kScalesAt<Format>);
    UNROLL for (size_t r = 0; r < Rows; r++) {
      totals[r].low = fma(toFloats(low[r].end(x[r].start)), scales.low * x[r].scale, totals[r].low);
      totals[r].high = fma(toFloats(high[r].end(x[r].start)), scales.high * x[r].scale, totals[r].high);
    }
  }
  UNROLL for (size_t r = 0; r < Rows; r++) out[2 * r] = totals[r].low, out[2 * r + 1] = totals[r].high;
}

}  // namespace temperkit::ISA
