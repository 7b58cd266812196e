// The formats int8, int4 and fp4: whole numbers, with a bf16 scale for each 32 inputs of an output.
//
// A block of a panel is its codes, and then its scales as a line of bf16. A quad is four consecutive inputs of one
// output, as the bytes of a word. In 4 bits a word holds two quads, the first in the low halves of its bytes. A level
// is a whole number plus `kZero`, since x86 multiplies unsigned bytes by signed ones.
#pragma once

#include "quantize.h"

namespace temperkit::ISA {

constexpr size_t kBlockQuads = kBlock / 4;

#if defined(__AVX512VNNI__)
constexpr bool kNeedsUnsigned = true;
#else
constexpr bool kNeedsUnsigned = false;
#endif

using Column = Vec[kBlock];

// So that no scale's inverse overflows.
constexpr float kLeastExtreme = 0x1p-100f;

INLINE Vec largestOf(const Column& values) {
  Ints tops[4] = {(Ints)splat(kLeastExtreme)};
  UNROLL for (size_t i = 0; i < kBlock; i++) tops[i % 4] = larger(tops[i % 4], magnitudeBits(values[i]));
  return (Vec)larger(larger(tops[0], tops[1]), larger(tops[2], tops[3]));
}

// The same with its sign, from the first of equals.
INLINE Vec extremeOf(const Column& values) {
  Vec extreme = splat(kLeastExtreme);
  for (const Vec v : values) extreme = select(magnitudeBits(v) > magnitudeBits(extreme), v, extreme);
  return extreme;
}

template <int Least, int Most>
INLINE Ints nearestWithin(Vec v) {
  const Ints whole = larger(nearest(v), Ints{} + Least);
  return whole < Most ? whole : Ints{} + Most;
}

struct Int8 {
  static constexpr size_t kBits = 8;
  static constexpr int kZero = kNeedsUnsigned ? 128 : 0;
  static INLINE Vec scaleOf(const Column& values) { return Bf16::round(largestOf(values) / 127.0f); }
  static INLINE Ints codeOf(Vec quotient) { return nearestWithin<-127, 127>(quotient) + kZero; }
  static INLINE Bits levels(const float* strip, size_t quad) { return (Bits)load(strip + quad * kPanel); }
};

INLINE Bits nibblesAt(const float* strip, size_t quad) {
  return (Bits)load(strip + quad / 2 * kPanel) >> quad % 2 * 4 & 0x0f0f0f0fu;
}

// From -8 to 7, with the extreme at -8. A scale of less squared error makes a worse model: the largest weights matter
// most.
struct Int4 {
  static constexpr size_t kBits = 4;
  static constexpr int kZero = 8;
  static INLINE Vec scaleOf(const Column& values) { return Bf16::round(extremeOf(values) / -8.0f); }
  static INLINE Ints codeOf(Vec quotient) { return nearestWithin<-8, 7>(quotient) + kZero; }
  static INLINE Bits levels(const float* strip, size_t quad) { return nibblesAt(strip, quad); }
};

// MXFP4's values under the rule `even`, doubled to whole numbers, with half of its scale.
struct Fp4 {
  static constexpr size_t kBits = 4;
  static constexpr int kZero = kNeedsUnsigned ? kZeroLevel : 0;
  static INLINE Vec scaleOf(const Column& values) {
    const Ints bytes = scaleBytes<E2M1>((Ints)largestOf(values), ScaleRule::even);
    return (Vec)(bytes << 23) * 0.5f;
  }
  static INLINE Ints codeOf(Vec quotient) {
    return roundTo<E2M1>(magnitudeBits(quotient * 0.5f)).code | (((Ints)quotient < 0) & 8);
  }
  static INLINE Bits levels(const float* strip, size_t quad) { return levelsOf<kZero>(nibblesAt(strip, quad)); }
};

template <class Format>
constexpr size_t kScalesAt = blockWords(Format::kBits) - Bf16::kWords;

template <class Body>
INLINE void withBlockFormat(Precision precision, const Body& body) {
  precision == Precision::int8 ? body(Int8{}) : precision == Precision::int4 ? body(Int4{}) : body(Fp4{});
}

// Packs the block of `values` [rows, columns] that starts at `input`.
template <class Format>
void packBlock(float* block, const float* values, size_t rows, size_t columns, size_t input) {
  constexpr size_t kWordInputs = 32 / Format::kBits;
  for (size_t lane = 0; lane < kHalfPanel; lane += kLanes) {
    Square square;
    loadSquare(square, values, rows, columns, lane, input);
    const Pair scales = {Format::scaleOf(square.halves[0]), Format::scaleOf(square.halves[1])};
    Bf16::write(block + kScalesAt<Format> + lane, scales);
    for (size_t half = 0; half < 2; half++) {
      const Vec inverse = 1.0f / (half ? scales.high : scales.low);
      for (size_t word = 0; word < kBlock / kWordInputs; word++) {
        Bits codes{};
        UNROLL for (size_t i = 0; i < kWordInputs; i++) {
          const Bits code = (Bits)Format::codeOf(square.halves[half][word * kWordInputs + i] * inverse);
          codes |= (code & ((1u << Format::kBits) - 1)) << (i % 4 * 8 + i / 4 * 4);
        }
        store(block + word * kPanel + half * kHalfPanel + lane, (Vec)codes);
      }
    }
  }
}

// to [32 inputs, 32 outputs] = a block's values, which f32 holds exactly
template <class Format>
void widenBlock(float* to, const float* block) {
  for (size_t lane = 0; lane < kHalfPanel; lane += kLanes) {
    const Pair scales = Bf16::read(block + kScalesAt<Format> + lane);
    UNROLL for (size_t i = 0; i < kBlock; i++) {
      const auto wholesAt = [&](size_t output) {
        const Bits top = Format::levels(block + output, i / 4) << (24 - i % 4 * 8);
        return toFloats(Format::kZero ? (Ints)(top >> 24) - Format::kZero : (Ints)top >> 24);
      };
      F32::write(to + i * kPanel + lane, {wholesAt(lane) * scales.low, wholesAt(lane + kHalfPanel) * scales.high});
    }
  }
}

// As their namesakes in kernels.h. They are in blocks.cc.
void packBlocks(Workers&, Matrix, const float* values, size_t first, size_t count);
void unpackBlocks(float* out, Matrix, size_t row);
void blockLinear(Workers&, float* y, const float* x, Matrix, size_t rows, const float* addend, const float* bias);
void blockInputGrad(Workers&, float* dx, const float* dy, Matrix, size_t rows);

}  // namespace temperkit::ISA
