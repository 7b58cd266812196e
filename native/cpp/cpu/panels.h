// Moves weights into and out of the packed layout (see Matrix in shapes.h).
#pragma once

#include "blocks.h"
#include "int16.h"

namespace temperkit::ISA {

template <class Body>
INLINE void withFormat(Precision precision, const Body& body) {
  precision == Precision::bf16 ? body(Bf16{}) : body(F32{});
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
  if (matrix.precision == Precision::int16) return packInt16(workers, matrix, values, first, count), 0;
  if (isBlocked(matrix.precision)) return packBlocks(workers, matrix, values, first, count), 0;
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

// Calls `body(format, values)` with up to 32 inputs of a panel, from `input` on. MXFP4 is given as bf16.
template <class Body>
INLINE void withInputs(const Matrix& matrix, size_t panel, size_t input, const Body& body) {
  const float* values = matrix.panel(panel) + matrix.wordsFor(input);
  if (matrix.precision == Precision::f32) return body(F32{}, values);
  alignas(64) float dequantized[kBlock * Bf16::kWords];
  if (matrix.precision == Precision::mxfp4) dequantizeBlock(dequantized, values);
  body(Bf16{}, matrix.precision == Precision::mxfp4 ? dequantized : values);
}

inline void unpack(Workers& workers, float* out, Matrix matrix, const int32_t* ids, size_t count) {
  forRanges(workers, count, matrix.inputs, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      if (roundsActivations(matrix.precision)) {
        (isBlocked(matrix.precision) ? unpackBlocks : unpackInt16)(out + row * matrix.inputs, matrix, ids[row]);
        continue;
      }
      for (size_t first = 0; first < matrix.inputs; first += kBlock) {
        withInputs(matrix, ids[row] / kPanel, first, [&](auto format, const float* values) {
          for (size_t i = 0; i < least(kBlock, matrix.inputs - first); i++) {
            out[row * matrix.inputs + first + i] = format.element(values + i * format.kWords, ids[row] % kPanel);
          }
        });
      }
    }
  });
}

// Transposes the first `inputs` inputs of one panel into the first `outputs` inputs of another, up to 32 of each.
template <class Format>
void transposeSquare(float* to, const float* from, size_t inputs, size_t outputs) {
  for (size_t lane = 0; lane < kHalfPanel; lane += kLanes) {
    for (size_t input = 0; input < kHalfPanel; input += kLanes) {
      // Indexed by the half of the target strip, then by the half of the source strip.
      Vec squares[2][2][kLanes];
      for (size_t half = 0; half < 2; half++) {
        const size_t start = input + half * kHalfPanel;
        UNROLL for (size_t i = 0; i < kLanes; i++) {
          const Pair values = start < inputs ? Format::read(from + (start + i) * Format::kWords + lane) : Pair{};
          squares[half][0][i] = values.low;
          squares[half][1][i] = values.high;
        }
        transpose(squares[half][0]);
        transpose(squares[half][1]);
      }
      for (size_t half = 0; half < 2 && half * kHalfPanel < outputs; half++) {
        float* line = to + (half * kHalfPanel + lane) * Format::kWords + input;
        UNROLL for (size_t i = 0; i < kLanes; i++) {
          Format::write(line + i * Format::kWords, {squares[0][half][i], squares[1][half][i]});
        }
      }
    }
  }
}

// Packs into `to` the transpose of `to.inputs` outputs of `from`, from `first`, a multiple of 32, on.
inline void packTransposed(Workers& workers, Matrix to, Matrix from, size_t first) {
  const size_t depth = roundUp(to.inputs, kLine), inputs = roundUp(from.inputs, kLine);
  forRanges(workers, divideUp(depth, kPanel), kPanel * inputs, [&](size_t begin, size_t end) {
    for (size_t output = begin * kPanel; output < end * kPanel; output += kPanel) {
      for (size_t input = 0; input < inputs; input += kPanel) {
        withInputs(from, (first + output) / kPanel, input, [&](auto format, const float* values) {
          float* square = to.panel(input / kPanel) + to.wordsFor(output);
          transposeSquare<decltype(format)>(square, values, inputs - input, depth - output);
        });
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
