// Moves weights into and out of the packed layout (see Matrix in shapes.h).
//
// A strip is the part of a panel that two vectors cover: kLanes outputs, and the kLanes that lie 16 further on.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

constexpr size_t kHalfPanel = kPanel / 2;
constexpr size_t kStripsPerPanel = kHalfPanel / kLanes;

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

template <class Body>
INLINE void withFormat(Precision precision, const Body& body) {
  precision == Precision::bf16 ? body(Bf16{}) : body(F32{});
}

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

template <class Format>
size_t packPanel(float* panel, const float* values, size_t rows, size_t inputs) {
  Ints changed{};
  for (size_t input = 0; input < roundUp(inputs, kLine); input += kLanes) {
    for (size_t output = 0; output < kHalfPanel; output += kLanes) {
      Vec low[kLanes], high[kLanes];
      loadTransposed(low, values, inputs, rows, inputs, output, input);
      loadTransposed(high, values, inputs, rows, inputs, output + kHalfPanel, input);
      for (size_t i = 0; i < kLanes; i++) {
        float* strip = panel + (input + i) * Format::kWords + output;
        const Pair before = Format::read(strip), after = {Format::round(low[i]), Format::round(high[i])};
        changed -= (before.low != after.low) + (before.high != after.high);
        Format::write(strip, after);
      }
    }
  }
  size_t total = 0;
  for (size_t lane = 0; lane < kLanes; lane++) total += changed[lane];
  return total;
}

inline size_t pack(Workers& workers, Matrix matrix, const float* values, size_t first, size_t count) {
  size_t changed = 0;
  withFormat(matrix.precision, [&](auto format) {
    forRanges(workers, divideUp(count, kPanel), kPanel * matrix.inputs, [&](size_t begin, size_t end) {
      for (size_t panel = begin; panel < end; panel++) {
        const size_t row = panel * kPanel;
        const size_t here = packPanel<decltype(format)>(matrix.panel(first / kPanel + panel),
                                                        values + row * matrix.inputs, count - row, matrix.inputs);
        __atomic_fetch_add(&changed, here, __ATOMIC_RELAXED);
      }
    });
  });
  return changed;
}

inline void unpack(Workers& workers, float* out, Matrix matrix, const int32_t* ids, size_t count) {
  withFormat(matrix.precision, [&](auto format) {
    forRanges(workers, count, matrix.inputs, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; row++) {
        const float* panel = matrix.panel(ids[row] / kPanel);
        for (size_t i = 0; i < matrix.inputs; i++) {
          out[row * matrix.inputs + i] = format.element(panel + i * format.kWords, ids[row] % kPanel);
        }
      }
    });
  });
}

// Packs into `to` the transpose of `to.inputs` outputs of `from`, from `first`, a multiple of 32, on.
template <class Format>
void packTransposed(Workers& workers, Matrix to, Matrix from, size_t first) {
  const size_t depth = roundUp(to.inputs, kLine), inputs = roundUp(from.inputs, kLine);
  forRanges(workers, divideUp(depth, kPanel), kPanel * inputs, [&](size_t begin, size_t end) {
    for (size_t strip = begin * kStripsPerPanel; strip < end * kStripsPerPanel; strip++) {
      const size_t panel = strip / kStripsPerPanel, lane = strip % kStripsPerPanel * kLanes;
      const float* source = from.panel(first / kPanel + panel) + lane;
      for (size_t target = 0; target < to.panels() * kStripsPerPanel; target++) {
        const size_t input = target / kStripsPerPanel * kPanel + target % kStripsPerPanel * kLanes;
        // Indexed by the half of the target strip, then by the half of the source strip.
        Vec squares[2][2][kLanes];
        for (size_t half = 0; half < 2; half++) {
          const size_t start = input + half * kHalfPanel;
          UNROLL for (size_t i = 0; i < kLanes; i++) {
            const Pair values = start < inputs ? Format::read(source + (start + i) * Format::kWords) : Pair{};
            squares[half][0][i] = values.low;
            squares[half][1][i] = values.high;
          }
          transpose(squares[half][0]);
          transpose(squares[half][1]);
        }
        for (size_t half = 0; half < 2; half++) {
          const size_t output = panel * kPanel + half * kHalfPanel + lane;
          if (output >= depth) break;
          float* line = to.panel(input / kPanel) + output * Format::kWords + input % kPanel;
          UNROLL for (size_t i = 0; i < kLanes; i++) {
            Format::write(line + i * Format::kWords, {squares[0][half][i], squares[1][half][i]});
          }
        }
      }
    }
  });
}

// Packs the transpose of x [to.inputs, to.outputs] as f32. A panel is input-major, so this only copies.
inline void packColumns(Workers& workers, Matrix to, const float* x) {
  forRanges(workers, roundUp(to.inputs, kLine), to.outputs, [&](size_t begin, size_t end) {
    for (size_t column = 0; column < to.panels() * kPanel; column += kLanes) {
      float* strip = to.panel(column / kPanel) + column % kPanel;
      for (size_t row = begin; row < end; row++) {
        const bool inside = row < to.inputs && column < to.outputs;
        store(strip + row * kPanel, inside ? load(x + row * to.outputs + column, to.outputs - column) : Vec{});
      }
    }
  });
}

}  // namespace temperkit::ISA
