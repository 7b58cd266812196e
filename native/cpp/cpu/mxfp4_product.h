// Products with MXFP4, in integers: widening each weight to f32 would take longer than fetching it.
//
// A block of 32 activations becomes whole numbers of 23 bits under one power of two, which loses about as much as a sum
// in f32 does, and nothing of MXFP8. Those are multiplied as three signed bytes. A block's sum is thus exact, in any
// order, and an output is one chain of fused multiply-adds over its blocks' sums and scales.
#pragma once

#include "mxfp4.h"

namespace temperkit::ISA {

constexpr size_t kDigits = 3, kQuads = 2 * kUnits, kPanelVectors = kPanel / kLanes;

// One block of one row. A quad is a unit's four even inputs, or its four odd ones.
struct SplitBlock {
  int8_t digits[kDigits][kQuads][4];
  // Where the sums over the first two and the last two inputs of the quads start, so that kZeroLevel cancels.
  int16_t starts[kDigits][2];
  // What one level of a weight times one unit of an activation is worth. NaN if any activation is not finite.
  float factor;
};

inline void split(SplitBlock& to, const float* x) {
  constexpr int32_t kFractionBits = 21;
  const Ints exponent = larger(largestInBlock(x) >> 23, Ints{} + kFractionBits + 2);
  const Vec up = (Vec)((2 * kBias + kFractionBits - exponent) << 23);
  to.factor = exponent[0] == kNanScale ? NAN : ((Vec)((exponent - kFractionBits - 1) << 23))[0];
  alignas(64) int8_t digits[kBlock][4];
  UNROLL for (size_t i = 0; i < kBlock; i += kLanes) {
    const Bits whole = (Bits)nearest(load(x + i) * up);
    // With 128 added to each digit and taken from it again, every byte is a signed digit.
    store(reinterpret_cast<float*>(digits[i]), (Vec)((whole + 0x808080u) ^ 0x808080u));
  }
  for (size_t digit = 0; digit < kDigits; digit++) {
    int sums[2] = {};
    UNROLL for (size_t i = 0; i < kBlock; i++) {
      to.digits[digit][i / kUnitInputs * 2 + i % 2][i % kUnitInputs / 2] = digits[i][digit];
      sums[i % kUnitInputs / 4] += digits[i][digit];
    }
    for (size_t half = 0; half < 2; half++) to.starts[digit][half] = static_cast<int16_t>(-kZeroLevel * sums[half]);
  }
}

// Two sums for each output. They may wrap on the way, but end within 16 × 12 × 128.
typedef uint16_t Sums __attribute__((vector_size(kLanes * 4)));

// Adds the products of unsigned and signed bytes, two neighbours to a sum.
INLINE Sums addProducts(Sums sums, Bits levels, Sums digits) {
#if defined(__AVX512F__)
  sums += (Sums)_mm512_maddubs_epi16((__m512i)levels, (__m512i)digits);
#elif defined(__AVX2__)
  sums += (Sums)_mm256_maddubs_epi16((__m256i)levels, (__m256i)digits);
#else
  typedef int16_t Signed __attribute__((vector_size(kLanes * 4)));
  sums +=
      ((Sums)levels & 0xff) * (Sums)((Signed)(digits << 8) >> 8) + ((Sums)levels >> 8) * (Sums)((Signed)digits >> 8);
#endif
#if defined(__AVX2__)
  // Otherwise GCC regroups a block's additions, and runs out of registers.
  asm("" : "+v"(sums));
#endif
  return sums;
}

// Each output's two sums together, times `factor`.
INLINE Bits joined(Sums sums, uint16_t factor) {
#if defined(__AVX512F__)
  return (Bits)_mm512_madd_epi16((__m512i)sums, (__m512i)(Sums{} + factor));
#elif defined(__AVX2__)
  return (Bits)_mm256_madd_epi16((__m256i)sums, (__m256i)(Sums{} + factor));
#else
  return (Bits)(((Ints)((Bits)sums << 16) >> 16) + ((Ints)sums >> 16)) * factor;
#endif
}

// Adds one row's block to two vectors of outputs, which share its digits. `levels(quad, vector)` gives the weights.
template <class Levels>
INLINE void addBlock(Vec* totals, const SplitBlock& x, const Levels& levels, const Vec (&scales)[2]) {
  Sums sums[2][kDigits];
  UNROLL for (size_t digit = 0; digit < kDigits; digit++) sums[0][digit] = sums[1][digit] =
      (Sums)splatWord(x.starts[digit]);
  UNROLL for (size_t quad = 0; quad < kQuads; quad++) {
    const Bits weights[2] = {levels(quad, 0), levels(quad, 1)};
    UNROLL for (size_t digit = 0; digit < kDigits; digit++) {
      const Sums digits = (Sums)splatWord(x.digits[digit][quad]);
      UNROLL for (size_t v = 0; v < 2; v++) sums[v][digit] = addProducts(sums[v][digit], weights[v], digits);
    }
  }
  UNROLL for (size_t v = 0; v < 2; v++) {
    const Bits sum = joined(sums[v][0], 1) + joined(sums[v][1], 256) + (joined(sums[v][2], 1) << 16);
    totals[v] = fma(__builtin_convertvector((Ints)sum, Vec) * x.factor, scales[v], totals[v]);
  }
}

// Keeps the compiler from holding a loop's operands across its turns, for which it has too few registers.
INLINE void reload() { asm volatile("" ::: "memory"); }

// totals [rows][kPanelVectors] = x [blocks][rows] × a panel. Several rows share the decoding of each block.
inline void multiplyMxfp4Panel(Vec* totals, const SplitBlock* x, size_t rows, const float* block, size_t blocks) {
  std::memset(totals, 0, rows * kPanelVectors * sizeof(Vec));
  for (; blocks > 0; blocks--, block += kMxfp4BlockWords, x += rows) {
    UNROLL for (size_t i = 0; i < kMxfp4BlockWords; i += kLine)
        __builtin_prefetch(bytesOf(block + i) + 2 * kStreamAhead);
    _Pragma("GCC unroll 1") for (size_t output = 0; output < kPanel; output += 2 * kLanes) {
      reload();
      const Vec scales[2] = {scalesAt(block, output), scalesAt(block, output + kLanes)};
      const auto decode = [&](size_t quad, size_t v) {
        return levelsAt(block + quad / 2 * kPanel + output + v * kLanes, quad % 2);
      };
      Vec* total = totals + output / kLanes;
      if (rows == 1) {
        addBlock(total, *x, decode, scales);
        continue;
      }
      Bits levels[kQuads][2];
      UNROLL for (size_t i = 0; i < 2 * kQuads; i++) levels[i / 2][i % 2] = decode(i / 2, i % 2);
      for (size_t row = 0; row < rows; row++, total += kPanelVectors) {
        addBlock(total, x[row], [&](size_t quad, size_t v) { return levels[quad][v]; }, scales);
      }
    }
  }
}

}  // namespace temperkit::ISA
