// Vectors of the instruction set that this file is being compiled for. Every kernel is written over these.
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "../kernels.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define INLINE inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")

namespace temperkit::ISA {

// kAccumulators is how many vectors a tile may keep in registers, leaving room for its operands.
#if defined(__AVX512F__)
constexpr size_t kLanes = 16, kAccumulators = 24;
#elif defined(__AVX2__)
constexpr size_t kLanes = 8, kAccumulators = 12;
#elif defined(__aarch64__)
constexpr size_t kLanes = 4, kAccumulators = 24;
#else
constexpr size_t kLanes = 4, kAccumulators = 12;
#endif

typedef float Vec __attribute__((vector_size(kLanes * 4)));
typedef int32_t Ints __attribute__((vector_size(kLanes * 4)));
typedef uint32_t Bits __attribute__((vector_size(kLanes * 4)));
using LaneIndices = std::make_index_sequence<kLanes>;

constexpr size_t least(size_t a, size_t b) { return a < b ? a : b; }
constexpr size_t most(size_t a, size_t b) { return a > b ? a : b; }

INLINE Vec splat(float value) { return value - Vec{}; }

INLINE Vec fma(Vec a, Vec b, Vec c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
  return vfmaq_f32(c, a, b);
#else
  return a * b + c;
#endif
}

INLINE Vec load(const float* from) {
  Vec v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

INLINE void store(float* to, Vec v) { std::memcpy(to, &v, sizeof v); }

// The first `count` lanes; the rest are zero, and their memory is not touched.
INLINE Vec load(const float* from, size_t count) {
  if (__builtin_expect(count >= kLanes, 1)) return load(from);
  float lanes[kLanes] = {};
  std::memcpy(lanes, from, count * sizeof(float));
  return load(lanes);
}

INLINE void store(float* to, Vec v, size_t count) {
  if (__builtin_expect(count >= kLanes, 1)) return store(to, v);
  float lanes[kLanes];
  store(lanes, v);
  std::memcpy(to, lanes, count * sizeof(float));
}

// Calls `body(index, lanes)` across `count` floats. `lanes` is a constant except in the last call.
template <class Body>
INLINE void forVectors(size_t count, const Body& body) {
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) body(i, kLanes);
  if (i < count) body(i, count - i);
}

// How many of `count` values lie at `index` or after it.
constexpr size_t remaining(size_t count, size_t index) { return count > index ? count - index : 0; }

INLINE Vec select(Ints mask, Vec yes, Vec no) { return (Vec)((mask & (Ints)yes) | (~mask & (Ints)no)); }
INLINE Vec max(Vec a, Vec b) { return select(a > b, a, b); }

template <size_t... I>
INLINE Ints laneNumbers(std::index_sequence<I...>) {
  return Ints{static_cast<int32_t>(I)...};
}

// The first `count` lanes of `v`, and `other` in the rest.
INLINE Vec keep(Vec v, size_t count, float other) {
  if (count >= kLanes) return v;
  return select(laneNumbers(LaneIndices{}) < static_cast<int32_t>(count), v, splat(other));
}

// Alternates the lanes of `a` and `b`, from their lower halves or their upper ones.
template <size_t Half, size_t... I>
INLINE Vec interleave(Vec a, Vec b, std::index_sequence<I...>) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, (Half * kLanes / 2 + I / 2 + I % 2 * kLanes)...);
#else
  return __builtin_shuffle(a, b, Ints{static_cast<int32_t>(Half * kLanes / 2 + I / 2 + I % 2 * kLanes)...});
#endif
}

template <class Combine>
INLINE float reduce(Vec v, const Combine& combine) {
  UNROLL for (size_t width = kLanes; width > 1; width /= 2) {
    v = combine(interleave<0>(v, v, LaneIndices{}), interleave<1>(v, v, LaneIndices{}));
  }
  return v[0];
}

INLINE float sumOf(Vec v) {
  return reduce(v, [](Vec a, Vec b) { return a + b; });
}
INLINE float maxOf(Vec v) {
  return reduce(v, [](Vec a, Vec b) { return max(a, b); });
}

// Exchanges each run of `Width` lanes with its neighbour.
template <size_t Width, size_t... I>
INLINE Ints exchange(Ints v, std::index_sequence<I...>) {
#if defined(__clang__)
  return __builtin_shufflevector(v, v, (I ^ Width)...);
#else
  return __builtin_shuffle(v, Ints{static_cast<int32_t>(I ^ Width)...});
#endif
}

// Combines all lanes, and leaves the result in each.
template <size_t Width = kLanes / 2, class Combine>
INLINE Ints acrossLanes(Ints v, const Combine& combine) {
  if constexpr (Width == 0) {
    return v;
  } else {
    return acrossLanes<Width / 2>(combine(v, exchange<Width>(v, LaneIndices{})), combine);
  }
}

// To nearest, ties to even, for magnitudes below 2^22. Adding 1.5 × 2^23 leaves the result in the low bits.
INLINE Ints nearest(Vec v) { return (Ints)((Bits)(v + 12582912.0f) - 0x4b400000u); }
INLINE Vec toFloats(Ints v) { return __builtin_convertvector(v, Vec); }

INLINE Bits splatWord(const void* from) {
  uint32_t word;
  std::memcpy(&word, from, sizeof word);
  return Bits{} + word;
}

INLINE void transpose(Vec (&rows)[kLanes]) {
  UNROLL for (size_t width = kLanes; width > 1; width /= 2) {
    Vec next[kLanes];
    UNROLL for (size_t i = 0; i < kLanes / 2; i++) {
      next[2 * i] = interleave<0>(rows[i], rows[i + kLanes / 2], LaneIndices{});
      next[2 * i + 1] = interleave<1>(rows[i], rows[i + kLanes / 2], LaneIndices{});
    }
    UNROLL for (size_t i = 0; i < kLanes; i++) rows[i] = next[i];
  }
}

// Within 2 ulp from -87 to 88. Below that it is 0, above it saturates, and NaN stays NaN.
INLINE Vec exp(Vec x) {
  constexpr float kRounder = 12582912.0f;  // 1.5 × 2^23: adding it leaves the nearest integer in the low bits.
#if defined(__AVX512F__)
  const Vec bounded = _mm512_maskz_min_ps(0xffff, splat(88.0f), x);
#else
  const Vec bounded = select(x > 88.0f, splat(88.0f), x);
#endif
  const Vec shifted = fma(bounded, splat(1.44269504f), splat(kRounder));
  const Vec n = shifted - kRounder;
  // ln 2 in two parts, the first so short that its product with n is exact.
  const Vec r = fma(n, splat(2.12194440e-4f), fma(n, splat(-0.693359375f), bounded));
  Vec series = splat(1.0f / 5040);
  constexpr float kTaylor[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f};
  UNROLL for (const float term : kTaylor) series = fma(series, r, splat(term));
#if defined(__AVX512F__)
  return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x, splat(-87.0f), _CMP_NLT_UQ), series, n);
#else
  const Vec power = (Vec)(((Bits)shifted + 127) << 23);
  return select(x < -87.0f, Vec{}, series * power);
#endif
}

INLINE Vec sqrt(Vec v) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xffff, v);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(v);
#else
  UNROLL for (size_t i = 0; i < kLanes; i++) v[i] = __builtin_sqrtf(v[i]);
  return v;
#endif
}

INLINE float dot(const float* a, const float* b, size_t count) {
  Vec sum{};
  forVectors(count, [&](size_t i, size_t n) { sum = fma(load(a + i, n), load(b + i, n), sum); });
  return sumOf(sum);
}

INLINE float maxOf(const float* values, size_t count) {
  Vec top = splat(-INFINITY);
  forVectors(count, [&](size_t i, size_t n) { top = max(keep(load(values + i, n), n, -INFINITY), top); });
  return maxOf(top);
}

// to = scale × from
INLINE void copyScaled(float* to, const float* from, float scale, size_t count) {
  forVectors(count, [&](size_t i, size_t n) { store(to + i, load(from + i, n) * scale, n); });
}

INLINE void addInto(float* to, const float* from, size_t count) {
  forVectors(count, [&](size_t i, size_t n) { store(to + i, load(to + i, n) + load(from + i, n), n); });
}

// Calls `body` with `value`, from 1 to Limit, as a compile-time constant.
template <size_t Limit, class Body>
INLINE void withConstant(size_t value, const Body& body) {
  if constexpr (Limit > 1) {
    if (value < Limit) return withConstant<Limit - 1>(value, body);
  }
  body(std::integral_constant<size_t, Limit>{});
}

// Calls `body(begin, end)` over `count` items in parallel. The ranges depend on the sizes, never on the threads.
template <class Body>
void forRanges(Workers& workers, size_t count, size_t floatsEach, const Body& body) {
  const size_t each = most(1, 16384 / most(1, floatsEach));
  workers.run(divideUp(count, each), count * floatsEach * 4,
              [&](size_t task, float*) { body(task * each, least(count, (task + 1) * each)); });
}

}  // namespace temperkit::ISA
