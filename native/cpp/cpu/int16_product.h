// Products in 16-bit integers, of which x86 multiplies twice as many at once as of f32.
//
// Each row of activations is rounded on its own, and each sum is exact, so a row's result is the same in any batch.
#pragma once

#include "int16.h"
#include "tiles.h"

namespace temperkit::ISA {

// Rounds a task's rows into tiles of pairs, after multiplying their inputs by `factors` (or null).
inline void roundTiles(const Tiles& tiles, float* scales, const Product& p, const float* factors, float length) {
  alignas(64) float scaled[kDepth];
  for (size_t row = 0; row < tiles.rows; row++) {
    const float* x = p.left + (tiles.first + row) * p.leftStride;
    if (factors) {
      forVectors(p.depth, [&](size_t i, size_t n) { store(scaled + i, load(x + i, n) * load(factors + i)); });
      x = scaled;
    }
    const float up = 1 / (scales[row] = scaleOf(x, p.depth, length));
    float* to = tiles.at(row, 0);
    for (size_t i = 0; i < 2 * tiles.depth; i += kBlock, to += tiles.height * kLine) {
      UNROLL for (size_t j = 0; j < kBlock; j += kLanes) {
        const Shorts whole = toShorts(load(x + i + j, remaining(p.depth, i + j)) * up);
        std::memcpy(to + j / 2, &whole, sizeof whole);
      }
    }
  }
}

// sums [Rows][2] = a tile × two vectors of outputs. For each 16 pairs, it asks the cache for `lines` more from `next`
// on.
template <size_t Rows>
__attribute__((noinline)) void multiplyPairs(Bits* sums, const float* tile, size_t height, const float* low,
                                             const float* high, size_t pairs, uintptr_t next, size_t lines) {
  Bits lows[Rows] = {}, highs[Rows] = {};
  for (const float* end = low + pairs * kHalfPanel; low < end; tile += height * kLine) {
    for (size_t i = 0; i < lines; i++, next += kLine * sizeof(float)) {
      __builtin_prefetch(reinterpret_cast<const float*>(next), 0, 2);
    }
    UNROLL for (size_t i = 0; i < kLine; i++, low += kHalfPanel, high += kHalfPanel) {
      const Bits a = (Bits)load(low), b = (Bits)load(high);
      UNROLL for (size_t r = 0; r < Rows; r++) {
        const Bits pair = splatWord(tile + r * kLine + i);
        lows[r] = addPairProducts(lows[r], pair, a);
        highs[r] = addPairProducts(highs[r], pair, b);
      }
    }
  }
  UNROLL for (size_t r = 0; r < Rows; r++) sums[2 * r] = lows[r], sums[2 * r + 1] = highs[r];
}

inline void multiplyInt16Panel(const Product& p, const Tiles& tiles, const float* scales, size_t index) {
  const Int16Panel panel(p.weights, index);
  // The tiles share out the fetching of the weights that come next.
  const size_t lines = divideUp(2 * kLanes, divideUp(tiles.rows, tiles.height));
  for (size_t output = 0; output < kPanel; output += 2 * kLanes) {
    const float *low = panel.at(output, p.firstInput / 2), *high = panel.at(output + kLanes, p.firstInput / 2);
    uintptr_t next = reinterpret_cast<uintptr_t>(high) + panel.pairs * kHalfPanel * sizeof(float);
    for (size_t row = 0; row < tiles.rows; row += tiles.height, next += lines * tiles.depth * sizeof(float)) {
      const size_t rows = least(tiles.height, tiles.rows - row), column = index * kPanel + output;
      for (size_t r = 0; r < rows; r++) {
        const float* line = p.out + (tiles.first + row + r) * p.weights.outputs + column;
        for (size_t i = 0; i < 2 * kLanes; i += kLine) __builtin_prefetch(line + i, 1, 2);
      }
      withConstant<kTileRows>(rows, [&](auto height) {
        constexpr size_t kRows = decltype(height)::value;
        Bits sums[2 * kRows];
        multiplyPairs<kRows>(sums, tiles.data + row * tiles.depth, tiles.height, low, high, tiles.depth, next, lines);
        UNROLL for (size_t half = 0; half < 2; half++) {
          Vec values[kRows];
          UNROLL for (size_t r = 0; r < kRows; r++) {
            values[r] = __builtin_convertvector((Ints)sums[2 * r + half], Vec) *
                        load(panel.scales() + output + half * kLanes) * scales[row + r];
          }
          emit(p, tiles.first + row, kRows, column + half * kLanes, values, 1);
        }
      });
    }
  }
}

// A task is a block of rows by a panel. A thread's tasks mostly share their block, which it then rounds only once.
inline void multiplyInt16(Workers& workers, const Product& p, const float* factors, float length) {
  const size_t pairs = roundUp(p.depth, kBlock) / 2, panels = p.weights.panels();
  const size_t evenRows = divideUp(p.rows, divideUp(p.rows, kBlockFloats / pairs));
  const size_t tileCount = divideUp(evenRows, kTileRows), height = divideUp(evenRows, tileCount);
  const size_t blockRows = height * tileCount, tasks = divideUp(p.rows, blockRows) * panels;
  workers.reserve(blockRows * (pairs + 1));
  workers.runInTurn(tasks, p.rows * p.depth * p.weights.outputs, [&](size_t task, size_t previous, float* scratch) {
    const size_t first = task / panels * blockRows;
    const Tiles tiles{scratch, first, least(blockRows, p.rows - first), height, pairs};
    float* scales = scratch + blockRows * pairs;
    if (previous / panels != task / panels) roundTiles(tiles, scales, p, factors, length);
    multiplyInt16Panel(p, tiles, scales, task % panels);
  });
}

// The weights' scales move into dy. A column of the integers may be longer than kLength, and dy is then kept shorter.
inline void int16InputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  constexpr size_t kOutputs = kDepth / 2;
  for (size_t first = 0; first < w.outputs && rows > 0; first += kOutputs) {
    Matrix to{nullptr, Precision::int16, w.inputs, least(kOutputs, w.outputs - first)};
    to.data = workers.shared(to.words() + kOutputs + to.panels());
    float *factors = to.data + to.words(), *squares = factors + kOutputs;
    for (size_t i = 0; i < to.inputs; i += kPanel) {
      copyScaled(factors + i, Int16Panel(w, (first + i) / kPanel).scales(), 1, kPanel);
    }
    forRanges(workers, to.panels(), kPanel * to.inputs, [&](size_t begin, size_t end) {
      for (size_t panel = begin; panel < end; panel++) squares[panel] = transposeInt16(to, panel, w, first);
    });
    const float longest = __builtin_sqrtf(maxOf(squares, to.panels()));
    const Product p{dx, first ? dx : nullptr, nullptr, dy + first, w.outputs, false, rows, to.inputs, to, 0};
    multiplyInt16(workers, p, factors, longest > kLength ? kLength * kLength / longest : kLength);
  }
}

}  // namespace temperkit::ISA
