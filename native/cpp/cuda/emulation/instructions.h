// The instructions of ../instructions.h, as the PTX manual defines them.
#pragma once

#include "cuda_runtime.h"

namespace temperkit::cuda {

// It starts as NaNs in each block.
uint4* dynamicShared();

// The target is spoilt at once and written only by the wait that covers it, so any read or write too soon shows.
void startCopy(void* shared, const void* global, unsigned bytes, bool isRead);
template <class Piece>
void copyAsync(Piece* shared, const Piece* global, bool isRead = true) {
  startCopy(shared, global, sizeof(Piece), isRead);
}
void commitCopies();
void finishCopies(unsigned pendingGroups);
template <unsigned kPendingGroups>
void waitForCopies() {
  finishCopies(kPendingGroups);
}

uint4 loadMatrices(const uint16_t* row);
uint4 loadMatricesTransposed(const uint16_t* row);
// The exact sum is cut to f32 towards zero, so that any change in the order of these calls shows in the last bits.
void multiplyAdd(float (&sums)[4], uint4 a, uint32_t b0, uint32_t b1);

inline uint32_t packBf16(float low, float high) {
  const auto round = [](float value) {
    const uint32_t bits = __float_as_uint(value);
    return value == value ? (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16 : 0x7fffu;
  };
  return round(low) | round(high) << 16;
}

inline uint32_t fmaBf16Pairs(uint32_t a, uint32_t b, uint32_t c) {
  const auto low = [](uint32_t pair) { return __uint_as_float(pair << 16); };
  const auto high = [](uint32_t pair) { return __uint_as_float(pair & 0xffff0000u); };
  return packBf16(fmaf(low(a), low(b), low(c)), fmaf(high(a), high(b), high(c)));
}

inline float exp2Fast(float x) { return x < -126 ? 0 : exp2f(x); }

}  // namespace temperkit::cuda
