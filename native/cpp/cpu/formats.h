// How a panel holds f32 and bf16 (see Matrix in shapes.h).
//
// A strip is the part of a panel that two vectors cover: kLanes outputs, and the kLanes that lie 16 further on.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

constexpr size_t kHalfPanel = kPanel / 2;
constexpr size_t kStripsPerPanel = kHalfPanel / kLanes;

// A single tile reads each weight once, and fetches this many bytes ahead of itself.
constexpr size_t kStreamAhead = 1024;
// Where its sums leave registers free, it reads up to this many panels at once: a core draws more from memory so.
constexpr size_t kStreams = 3;

struct Pair {
  Vec low, high;
};

struct F32 {
  static constexpr size_t kWords = kPanel;
  static INLINE Pair read(const float* strip) { return {load(strip), load(strip + kHalfPanel)}; }
  static INLINE void write(float* strip, Pair values) {
    store(strip, values.low);
    store(strip + kHalfPanel, values.high);
  }
  static INLINE Vec round(Vec v) { return v; }
  static INLINE float element(const float* line, size_t output) { return line[output]; }
};

struct Bf16 {
  static constexpr size_t kWords = kHalfPanel;
  static INLINE Pair read(const float* strip) {
    const Bits words = (Bits)load(strip);
    return {(Vec)(words << 16), (Vec)(words & 0xffff0000u)};
  }
  // The values must have been rounded.
  static INLINE void write(float* strip, Pair values) {
    store(strip, (Vec)((Bits)values.low >> 16 | (Bits)values.high));
  }
  // To nearest, ties to even.
  static INLINE Vec round(Vec v) {
    const Bits bits = (Bits)v;
    return select(v == v, (Vec)((bits + 0x7fffu + (bits >> 16 & 1u)) & 0xffff0000u), splat(NAN));
  }
  static INLINE float element(const float* line, size_t output) {
    uint32_t word;
    std::memcpy(&word, line + output % kHalfPanel, sizeof word);
    word = output < kHalfPanel ? word << 16 : word & 0xffff0000u;
    float value;
    std::memcpy(&value, &word, sizeof value);
    return value;
  }
};

// Loads the square of `values` [rows, columns] whose corner is (row, column), transposed. Beyond the edges it is zero.
INLINE void loadTransposed(Vec (&square)[kLanes], const float* values, size_t stride, size_t rows, size_t columns,
                           size_t row, size_t column) {
  if (row + kLanes <= rows && column + kLanes <= columns) {
    UNROLL for (size_t i = 0; i < kLanes; i++) square[i] = load(values + (row + i) * stride + column);
  } else {
    float padded[kLanes][kLanes] = {};
    for (size_t i = 0; i < least(kLanes, remaining(rows, row)) && column < columns; i++) {
      std::memcpy(padded[i], values + (row + i) * stride + column, least(kLanes, columns - column) * sizeof(float));
    }
    UNROLL for (size_t i = 0; i < kLanes; i++) square[i] = load(padded[i]);
  }
  transpose(square);
}

// 32 inputs of a strip's outputs: the low ones, and the high ones.
struct Square {
  Vec halves[2][kBlock];
};

// From `values` [rows, columns], of which a row is an output. Beyond the edges it is zero.
INLINE void loadSquare(Square& square, const float* values, size_t rows, size_t columns, size_t lane, size_t input) {
  for (size_t half = 0; half < 2; half++) {
    for (size_t i = 0; i < kBlock; i += kLanes) {
      auto& part = reinterpret_cast<Vec(&)[kLanes]>(square.halves[half][i]);
      loadTransposed(part, values, columns, rows, columns, lane + half * kHalfPanel, input + i);
    }
  }
}

}  // namespace temperkit::ISA
