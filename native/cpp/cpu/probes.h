// Loops that do nothing but multiply or read, against which the real kernels are measured.
#pragma once

#include "block_product.h"

namespace temperkit::ISA {

INLINE void consume(Vec v) {
  volatile float sink = sumOf(v);
  (void)sink;
}

// Keeps the compiler from multiplying once what a loop multiplies again and again.
INLINE void opaque(Bits& v) {
#if defined(__aarch64__)
  asm volatile("" : "+w"(v));
#elif defined(__x86_64__)
  asm volatile("" : "+x"(v));
#else
  asm volatile("" : "+m"(v));
#endif
}

inline double probeArithmetic(Workers& workers, size_t rounds) {
  workers.run(workers.threads(), SIZE_MAX, [&](size_t task, float*) {
    const Vec factor = splat(1.0f / static_cast<float>(task + 2));
    Vec chains[kAccumulators], total{};
    UNROLL for (size_t i = 0; i < kAccumulators; i++) chains[i] = splat(static_cast<float>(i));
    for (size_t round = 0; round < rounds; round++) {
      UNROLL for (Vec& chain : chains) chain = fma(chain, factor, factor);
    }
    UNROLL for (const Vec& chain : chains) total += chain;
    consume(total);
  });
  return 2.0 * kLanes * kAccumulators * static_cast<double>(rounds) * static_cast<double>(workers.threads());
}

inline double probeInt8(Workers& workers, size_t rounds) {
  workers.run(workers.threads(), SIZE_MAX, [&](size_t task, float*) {
    constexpr size_t kChains = 2 * kBlockTileRows;
    BlockSums<Int8> chains[kChains] = {};
    Bits levels = Bits{} + static_cast<uint32_t>(task + 1), quad = levels;
    for (size_t round = 0; round < rounds; round++) {
      UNROLL for (BlockSums<Int8>& chain : chains) {
        opaque(quad);
        chain.add(levels, quad);
      }
    }
    UNROLL for (const BlockSums<Int8>& chain : chains) consume(toFloats(chain.sums));
  });
  return 16.0 * kLanes * kBlockTileRows * static_cast<double>(rounds) * static_cast<double>(workers.threads());
}

inline void probeBandwidth(Workers& workers, const float* x, size_t count, size_t streams) {
  const size_t each = count / (workers.threads() * streams) / kLine * kLine;
  workers.run(workers.threads(), SIZE_MAX, [&](size_t task, float*) {
    Bits seen{};
    for (size_t i = 0; i < each; i += kLine) {
      for (size_t stream = 0; stream < streams; stream++) {
        const float* line = x + (task * streams + stream) * each + i;
        __builtin_prefetch(line + 256, 0, 2);
        seen |= (Bits)load(line);
      }
    }
    consume((Vec)seen);
  });
}

}  // namespace temperkit::ISA
