// Matrix products, forward and backward, on one tile kernel.
//
// Each output is one chain of fused multiply-adds over its inputs in order, restarted every kDepth inputs. Tiling and
// threads only choose which chains run side by side, so a row's result is the same in any batch.
#pragma once

#include "panels.h"

namespace temperkit::ISA {

constexpr size_t kDepth = 2048;
constexpr size_t kTileRows = kAccumulators / 2;
// The rows that a task works on stay in the second-level cache while the weights stream past them.
constexpr size_t kBlockFloats = 72 * 1024;
// A single tile reads each weight once, and fetches this many bytes ahead of itself.
constexpr size_t kStreamAhead = 4096;

// out [rows, weights.outputs] = left × the `depth` inputs of `weights` from `firstInput` on + addend + bias
struct Product {
  float* out;
  const float* addend;
  const float* bias;
  // [rows, depth], or [depth, rows] when transposed.
  const float* left;
  size_t leftStride;
  bool transposed;
  size_t rows, depth;
  Matrix weights;
  size_t firstInput;
};

// A task's rows of the left operand, as tiles [depth / 16][height][16], which the kernel reads at constant offsets.
struct Tiles {
  float* data;
  size_t first, rows, height, depth;

  float* at(size_t row, size_t input) const {
    return data + row / height * height * depth + input / kLine * height * kLine + row % height * kLine + input % kLine;
  }
};

inline void packTiles(const Tiles& tiles, const Product& p) {
  if (!p.transposed) {
    for (size_t row = 0; row < tiles.rows; row++) {
      const float* from = p.left + (tiles.first + row) * p.leftStride;
      float* to = tiles.at(row, 0);
      for (size_t i = 0; i < tiles.depth; i += kLanes) {
        store(to + i / kLine * tiles.height * kLine + i % kLine, load(from + i, remaining(p.depth, i)));
      }
    }
    return;
  }
  for (size_t row = 0; row < tiles.rows; row += kLanes) {
    const size_t count = least(kLanes, tiles.rows - row);
    float* to[kLanes];
    for (size_t i = 0; i < count; i++) to[i] = tiles.at(row + i, 0);
    for (size_t input = 0; input < tiles.depth; input += kLanes) {
      Vec square[kLanes];
      loadTransposed(square, p.left, p.leftStride, p.depth, p.rows, input, tiles.first + row);
      const size_t offset = input / kLine * tiles.height * kLine + input % kLine;
      for (size_t i = 0; i < count; i++) store(to[i] + offset, square[i]);
    }
  }
}

// Which weights a tile asks the cache for while it works: from `ahead` bytes on, `pace` bytes for each input.
struct Prefetch {
  size_t ahead, pace;
};

// sums [Rows][Strips] = a tile of rows × strips of weights
template <class Format, size_t Rows, size_t Strips>
__attribute__((noinline)) void multiplyTile(Pair* sums, const float* tile, size_t height, const float* const* strips,
                                            size_t depth, Prefetch prefetch) {
  Vec low[Rows][Strips] = {}, high[Rows][Strips] = {};
  const float* weights[Strips];
  UNROLL for (size_t s = 0; s < Strips; s++) weights[s] = strips[s];
  size_t fetched = prefetch.ahead;
  for (size_t start = 0; start < depth; start += kLine, tile += height * kLine) {
    _Pragma("GCC unroll 2") for (size_t i = 0; i < kLine; i++, fetched += prefetch.pace) {
      UNROLL for (size_t s = 0; s < Strips; s++) {
        UNROLL for (size_t word = 0; word < Format::kWords; word += kLine) {
          __builtin_prefetch(reinterpret_cast<const char*>(strips[s] + word) + fetched, 0, 2);
        }
        const Pair w = Format::read(weights[s]);
        weights[s] += Format::kWords;
        UNROLL for (size_t r = 0; r < Rows; r++) {
          const Vec x = splat(tile[r * kLine + i]);
          low[r][s] = fma(x, w.low, low[r][s]);
          high[r][s] = fma(x, w.high, high[r][s]);
        }
      }
    }
  }
  UNROLL for (size_t r = 0; r < Rows; r++) {
    UNROLL for (size_t s = 0; s < Strips; s++) sums[r * Strips + s] = {low[r][s], high[r][s]};
  }
}

INLINE void emit(const Product& p, size_t row, size_t column, Vec sum) {
  if (column >= p.weights.outputs) return;
  const size_t count = p.weights.outputs - column, index = row * p.weights.outputs + column;
  if (p.bias) sum += load(p.bias + column, count);
  if (p.addend) sum += load(p.addend + index, count);
  store(p.out + index, sum, count);
}

// Few rows make few chains, too few to hide a multiply-add's latency, so they take up to a whole panel at once.
constexpr size_t stripsFor(size_t rows) { return least(kStripsPerPanel, kTileRows / rows); }

template <class Format>
void multiplyPanels(const Product& p, const Tiles& tiles, size_t firstPanel, size_t endPanel) {
  const size_t wide = stripsFor(tiles.height), endStrip = endPanel * kStripsPerPanel;
  for (size_t strip = firstPanel * kStripsPerPanel, count; strip < endStrip; strip += count) {
    count = least(wide, endStrip - strip);
    const float* strips[stripsFor(1)] = {};
    size_t columns[stripsFor(1)] = {};
    for (size_t s = 0; s < count; s++) {
      const size_t panel = (strip + s) / kStripsPerPanel, lane = (strip + s) % kStripsPerPanel * kLanes;
      strips[s] = p.weights.panel(panel) + p.firstInput * Format::kWords + lane;
      columns[s] = panel * kPanel + lane;
    }
    // The tiles share out the fetching of the next panel, so that memory is read at an even pace throughout.
    const size_t pace = divideUp(Format::kWords * sizeof(float), divideUp(tiles.rows, tiles.height));
    const size_t next = p.weights.panelWords() * sizeof(float);
    for (size_t row = 0; row < tiles.rows; row += tiles.height) {
      const size_t rows = least(tiles.height, tiles.rows - row);
      for (size_t r = 0; r < rows && tiles.rows > kTileRows; r++) {
        const float* line = p.out + (tiles.first + row + r) * p.weights.outputs + columns[0];
        __builtin_prefetch(line, 1, 2);
        __builtin_prefetch(line + kHalfPanel, 1, 2);
      }
      const Prefetch prefetch{tiles.rows > tiles.height ? next + row / tiles.height * pace * tiles.depth : kStreamAhead,
                              pace};
      Pair sums[kTileRows];
      withConstant<kTileRows>(rows, [&](auto height) {
        constexpr size_t kRows = decltype(height)::value;
        withConstant<stripsFor(kRows)>(count, [&](auto width) {
          multiplyTile<Format, kRows, decltype(width)::value>(sums, tiles.data + row * tiles.depth, tiles.height,
                                                              strips, tiles.depth, prefetch);
        });
      });
      for (size_t r = 0; r < rows; r++) {
        for (size_t s = 0; s < count; s++) {
          emit(p, tiles.first + row + r, columns[s], sums[r * count + s].low);
          emit(p, tiles.first + row + r, columns[s] + kHalfPanel, sums[r * count + s].high);
        }
      }
    }
  }
}

// Many rows are split between the threads; with few, the weights are, so that each is read once.
inline void multiply(Workers& workers, const Product& p) {
  const size_t depth = roundUp(p.depth, kLine), panels = p.weights.panels(), threads = workers.threads();
  size_t blocks = divideUp(p.rows, kBlockFloats / depth), parts = 1;
  if (blocks >= threads || panels < threads) blocks = least(p.rows, roundUp(blocks, threads));
  while (blocks * parts % threads != 0 && parts < panels) parts++;
  workers.reserve((divideUp(p.rows, blocks) + kTileRows) * depth);
  workers.run(blocks * parts, p.rows * depth * p.weights.outputs, [&](size_t task, float* scratch) {
    const size_t block = task / parts, part = task % parts;
    const size_t first = p.rows * block / blocks, rows = p.rows * (block + 1) / blocks - first;
    const Tiles tiles{scratch, first, rows, divideUp(rows, divideUp(rows, kTileRows)), depth};
    packTiles(tiles, p);
    withFormat(p.weights.precision, [&](auto format) {
      multiplyPanels<decltype(format)>(p, tiles, panels * part / parts, panels * (part + 1) / parts);
    });
  });
}

inline void linear(Workers& workers, float* y, const float* x, Matrix w, size_t rows, const float* addend,
                   const float* bias) {
  for (size_t first = 0; first < w.inputs && rows > 0; first += kDepth) {
    const size_t depth = least(kDepth, w.inputs - first);
    multiply(workers,
             {y, first ? y : addend, first ? nullptr : bias, x + first, w.inputs, false, rows, depth, w, first});
  }
}

inline void linearInputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  constexpr size_t kOutputs = kDepth / 2;
  for (size_t first = 0; first < w.outputs && rows > 0; first += kOutputs) {
    Matrix transposed{nullptr, w.precision, w.inputs, least(kOutputs, w.outputs - first)};
    transposed.data = workers.shared(transposed.words());
    withFormat(w.precision, [&](auto format) { packTransposed<decltype(format)>(workers, transposed, w, first); });
    multiply(workers,
             {dx, first ? dx : nullptr, nullptr, dy + first, w.outputs, false, rows, transposed.inputs, transposed, 0});
  }
}

inline void linearWeightGrad(Workers& workers, float* dw, const float* dy, const float* x, size_t rows, size_t outputs,
                             size_t inputs) {
  const size_t each = divideUp(rows, most(1, divideUp(rows, 640)));
  for (size_t first = 0; first < rows; first += each) {
    Matrix columns{nullptr, Precision::f32, inputs, least(each, rows - first)};
    columns.data = workers.shared(columns.words());
    packColumns(workers, columns, x + first * inputs);
    multiply(workers, {dw, dw, nullptr, dy + first * outputs, outputs, true, outputs, columns.inputs, columns, 0});
  }
}

}  // namespace temperkit::ISA
