// The product of a few rows with MXFP4, whose weights go from memory to the multiplier without being stored.
#pragma once

#include "mxfp4.h"

namespace temperkit::ISA {

// Decoding takes four of the registers that would hold sums. More rows than this decode a panel into scratch.
constexpr size_t kStreamedRows = (kAccumulators - 4) / (2 * kStripsPerPanel);

constexpr size_t streamsFor(size_t rows) { return least(kStreams, kStreamedRows / rows); }

// Ends a block: adds a strip's two sums, scaled, into their totals, and starts them again.
INLINE void addScaled(Vec* totals, Vec& low, Vec& high, Pair scales) {
  totals[0] = fma(low, scales.low, totals[0]);
  totals[1] = fma(high, scales.high, totals[1]);
  low = high = Vec{};
}

// sums [Rows][Streams][kStripsPerPanel][2] = rows of x × panels that lie `gap` words apart
template <size_t Rows, size_t Streams>
__attribute__((noinline)) void streamMxfp4(Vec* sums, const float* x, size_t stride, const float* block, size_t gap,
                                           size_t depth) {
  constexpr size_t kStrips = Streams * kStripsPerPanel;
  Vec low[Rows][kStrips] = {}, high[Rows][kStrips] = {};
  std::memset(sums, 0, 2 * Rows * kStrips * sizeof(Vec));
  for (const float* end = x + depth; x < end; block += kMxfp4BlockWords) {
    _Pragma("GCC unroll 1") for (const float* unit = block; unit < block + kCodeWords; unit += kUnitWords, x += 2) {
      UNROLL for (size_t stream = 0; stream < Streams; stream++) {
        __builtin_prefetch(bytesOf(unit + stream * gap) + kStreamAhead);
      }
      UNROLL for (size_t input = 0; input < 2; input++) {
        UNROLL for (size_t stream = 0; stream < Streams; stream++) {
          decode(unit + stream * gap, input, [&](size_t strip, Bits words) {
            const Pair w = Bf16::split(words);
            const size_t s = stream * kStripsPerPanel + strip;
            UNROLL for (size_t r = 0; r < Rows; r++) {
              const Vec factor = splat(x[r * stride + input]);
              low[r][s] = fma(factor, w.low, low[r][s]);
              high[r][s] = fma(factor, w.high, high[r][s]);
            }
          });
        }
      }
    }
    UNROLL for (size_t s = 0; s < kStrips; s++) {
      const Pair scales = scalesOf(block + s / kStripsPerPanel * gap, s % kStripsPerPanel);
      UNROLL for (size_t r = 0; r < Rows; r++) addScaled(sums + 2 * (r * kStrips + s), low[r][s], high[r][s], scales);
    }
  }
}

}  // namespace temperkit::ISA
