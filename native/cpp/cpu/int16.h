// How a panel holds 16-bit integers (see Matrix in shapes.h), and how a row is rounded to them.
//
// A row is scaled to a Euclidean length of at most kLength. By the Cauchy-Schwarz inequality, the dot product of two
// such rows fits 32 bits, so it is exact in any order. A typical value of 1,024 keeps 11 bits, where bf16 keeps 8.
#pragma once

#include "formats.h"

namespace temperkit::ISA {

// Just under the root of 2^31, since rounding lengthens a row by up to half the root of its size.
constexpr float kLength = 46000;

typedef int16_t Shorts __attribute__((vector_size(kLanes * 2)));

struct Int16Panel {
  float* data;
  size_t pairs;

  Int16Panel(const Matrix& matrix, size_t index)
      : data(matrix.panel(index)), pairs(roundUp(matrix.inputs, kBlock) / 2) {}
  float* at(size_t output, size_t pair) const {
    return data + (output / kHalfPanel * pairs + pair) * kHalfPanel + output % kHalfPanel;
  }
  float* scales() const { return data + pairs * kPanel; }
};

// Adds to each lane the products of its two halves in `a` and `b`. The sums may wrap on the way.
INLINE Bits addPairProducts(Bits sums, Bits a, Bits b) {
#if defined(__AVX512F__)
  sums = (Bits)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
  sums += (Bits)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
  sums += (Bits)(((Ints)(a << 16) >> 16) * ((Ints)(b << 16) >> 16)) + (Bits)(((Ints)a >> 16) * ((Ints)b >> 16));
#endif
#if defined(__AVX2__)
  // Otherwise GCC regroups the additions, and runs out of registers.
  asm("" : "+v"(sums));
#endif
  return sums;
}

// What one unit is worth when `x` is scaled to `length`, or as far as 16 bits allow. NaN if a value is not finite.
inline float scaleOf(const float* x, size_t count, float length) {
  constexpr size_t kChains = 4;
  // The floor keeps the scale of a row of zeros, and its inverse, finite.
  Vec tops[kChains] = {splat(1e-30f)}, squares[kChains] = {};
  const auto forEach = [&](const auto& body) {
    for (size_t i = 0; i < count; i += kChains * kLanes) {
      UNROLL for (size_t c = 0; c < kChains; c++) body(c, load(x + i + c * kLanes, remaining(count, i + c * kLanes)));
    }
  };
  forEach([&](size_t c, Vec v) { tops[c] = max((Vec)((Bits)v & 0x7fffffffu), tops[c]); });
  const float top = maxOf(max(max(tops[0], tops[1]), max(tops[2], tops[3]))), down = 1 / top;
  forEach([&](size_t c, Vec v) { squares[c] = fma(v * down, v * down, squares[c]); });
  const float unit = __builtin_sqrtf(sumOf(squares[0] + squares[1] + squares[2] + squares[3])) / length;
  return top * (unit < 1.0f / INT16_MAX ? 1.0f / INT16_MAX : unit);
}

INLINE Shorts toShorts(Vec v) { return __builtin_convertvector(nearest(v), Shorts); }

inline void packInt16(Workers& workers, Matrix matrix, const float* values, size_t first, size_t count) {
  forRanges(workers, divideUp(count, kPanel), kPanel * matrix.inputs, [&](size_t begin, size_t end) {
    for (size_t row = begin * kPanel; row < end * kPanel; row++) {
      const Int16Panel panel(matrix, (first + row) / kPanel);
      const size_t inputs = row < count ? matrix.inputs : 0;
      const float* x = values + row * inputs;
      const float up = 1 / (panel.scales()[row % kPanel] = scaleOf(x, inputs, kLength));
      for (size_t i = 0; i < 2 * panel.pairs; i += kLanes) {
        const Shorts whole = toShorts(load(x + i, remaining(inputs, i)) * up);
        UNROLL for (size_t pair = 0; pair < kLanes / 2; pair++) {
          std::memcpy(panel.at(row % kPanel, i / 2 + pair), reinterpret_cast<const float*>(&whole) + pair, 4);
        }
      }
    }
  });
}

inline void unpackInt16(float* out, Matrix matrix, size_t row) {
  const Int16Panel panel(matrix, row / kPanel);
  for (size_t i = 0; i < matrix.inputs; i++) {
    const int16_t whole = reinterpret_cast<const int16_t*>(panel.at(row % kPanel, i / 2))[i % 2];
    out[i] = whole * panel.scales()[row % kPanel];
  }
}

// Fills a panel of `to` with the integers of `from`, transposed, from its output `first` on, under scales of 1.
// Gives the greatest squared length of the new rows.
inline float transposeInt16(Matrix to, size_t index, Matrix from, size_t first) {
  const Int16Panel target(to, index);
  Vec squares[kPanel / kLanes] = {};
  for (size_t output = 0; output < 2 * target.pairs; output += kLanes) {
    const Int16Panel source(from, (first + output) / kPanel);
    UNROLL for (size_t pair = 0; pair < kHalfPanel; pair += kLanes) {
      Vec rows[kLanes];
      UNROLL for (size_t i = 0; i < kLanes; i++) {
        rows[i] = load(source.at(output % kPanel, index * kHalfPanel + pair + i));
      }
      transpose(rows);
      UNROLL for (size_t i = 0; i < kLanes; i += 2) {
        const Bits a = (Bits)rows[i], b = (Bits)rows[i + 1];
        const Vec even = (Vec)((a & 0xffffu) | b << 16), odd = (Vec)(a >> 16 | (b & 0xffff0000u));
        const Vec words[2] = {interleave<0>(even, odd, LaneIndices{}), interleave<1>(even, odd, LaneIndices{})};
        UNROLL for (size_t half = 0; half < 2; half++) {
          store(target.at(2 * pair + half * kLanes, (output + i) / 2), words[half]);
          const Bits square = addPairProducts(Bits{}, (Bits)words[half], (Bits)words[half]);
          squares[2 * pair / kLanes + half] += __builtin_convertvector((Ints)square, Vec);
        }
      }
    }
  }
  for (size_t i = 0; i < kPanel; i += kLanes) store(target.scales() + i, splat(1));
  return maxOf(reinterpret_cast<const float*>(squares), kPanel);
}

}  // namespace temperkit::ISA
