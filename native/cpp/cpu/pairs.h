// Products of bf16 values, two to a lane. Only AVX-512 has them, and only on some processors (see bf16.cc).
#pragma once

#include "formats.h"

namespace temperkit::ISA {

// These are in assembly so that the compiler uses the extension nowhere else.
#if defined(__AVX512F__)
// `fma` for words that hold two steps of the depth.
struct PairProducts {
  static INLINE Vec add(Vec a, Vec b, Vec sums) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }
};

// Rounds to nearest, with ties to even.
INLINE void storePairs(float* to, Vec first, Vec second) {
  __m512i halves;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(halves) : "v"(first), "v"(second));
  const Ints lanes = laneNumbers(LaneIndices{});
  store(to, (Vec)_mm512_permutexvar_epi16((__m512i)(lanes | (lanes + 16) << 16), halves));
}
#else
struct PairProducts;
void storePairs(float* to, Vec first, Vec second);
#endif

// Pairs each row with the one `Distance` further on, or with zeros. It may work in place.
template <size_t Distance>
INLINE void pairRows(float* to, const float* from, size_t rows, size_t width, size_t stride) {
  const size_t pairs = roundUp(rows, 2 * Distance) / 2;
  for (size_t pair = 0; pair < pairs; pair++) {
    const size_t first = pair / Distance * 2 * Distance + pair % Distance;
    for (size_t i = 0; i < width; i += kLanes) {
      const auto at = [&](size_t row) { return row < rows ? load(from + row * stride + i) : Vec{}; };
      storePairs(to + pair * stride + i, at(first), at(first + Distance));
    }
  }
}

}  // namespace temperkit::ISA
