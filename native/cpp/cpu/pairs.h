// Products of bf16 values, two to a lane. Only AVX-512 has them, and only on some processors (see bf16.cc).
#pragma once

#include "formats.h"

namespace temperkit::ISA {

// `fma` for words that hold two steps of the depth. It is assembly so that the compiler uses the extension nowhere
// else.
struct PairProducts;
#if defined(__AVX512F__)
struct PairProducts {
  static INLINE Vec add(Vec a, Vec b, Vec sums) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }
};
#endif

// Rounds to nearest, with ties away from zero. A NaN stays one.
INLINE void storePairs(float* to, Vec first, Vec second) {
  const auto rounded = [](Vec v) { return v == v ? (Bits)v + 0x8000u : (Bits)splat(NAN); };
  store(to, (Vec)(rounded(first) >> 16 | (rounded(second) & 0xffff0000u)));
}

// Pairs each row with the one `Distance` further on, or with zeros, and gives how many rows that makes. It may work in
// place.
template <size_t Distance>
INLINE size_t pairRows(float* to, const float* from, size_t rows, size_t width, size_t stride) {
  const size_t pairs = roundUp(rows, 2 * Distance) / 2;
  for (size_t pair = 0; pair < pairs; pair++) {
    const size_t first = pair / Distance * 2 * Distance + pair % Distance;
    for (size_t i = 0; i < width; i += kLanes) {
      const auto at = [&](size_t row) { return row < rows ? load(from + row * stride + i) : Vec{}; };
      storePairs(to + pair * stride + i, at(first), at(first + Distance));
    }
  }
  return pairs;
}

}  // namespace temperkit::ISA
