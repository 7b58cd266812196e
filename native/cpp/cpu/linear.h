// Matrix products, forward and backward, on one tile kernel.
//
// Each output is one chain of fused multiply-adds over its inputs in order, restarted every kDepth inputs. Tiling and
// threads only choose which chains run side by side, so a row's result is the same in any batch. The integer formats
// have kernels of their own (see mxfp4_product.h, int16_product.h and block_product.h).
#pragma once

#include "int16_product.h"
#include "mxfp4_product.h"
#include "panels.h"

namespace temperkit::ISA {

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

// Which weights a tile asks the cache for while it works: `pace` bytes for each input, from `address` on.
struct Prefetch {
  uintptr_t address;
  size_t pace;
};

// f32 weights that several tiles read in turn. They share the fetching, so each needs less than a line for an input.
struct ReusedF32 : F32 {};

template <class Format, bool Lone>
INLINE void fetch(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const float*>(address), 0, Lone ? 3 : 2);
  if (std::is_same_v<Format, F32>) __builtin_prefetch(reinterpret_cast<const float*>(address) + kLine, 0, 2);
}

// sums [Rows][Strips][2] = a tile of rows × strips of weights
template <class Format, size_t Rows, size_t Strips>
__attribute__((noinline)) void multiplyTile(Vec* sums, const float* tile, size_t height, const float* const* strips,
                                            size_t depth, Prefetch prefetch) {
  Vec low[Rows][Strips] = {}, high[Rows][Strips] = {};
  const float* weights[Strips];
  UNROLL for (size_t s = 0; s < Strips; s++) weights[s] = strips[s];
  for (size_t start = 0; start < depth; start += kLine, tile += height * kLine) {
    _Pragma("GCC unroll 2") for (size_t i = 0; i < kLine; i++, prefetch.address += prefetch.pace) {
      fetch<Format, Rows == 1>(prefetch.address);
      UNROLL for (size_t s = 0; s < Strips; s++) {
        if (s > 0 && s % kStripsPerPanel == 0)
          fetch<Format, Rows == 1>(reinterpret_cast<uintptr_t>(weights[s]) + kStreamAhead);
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
    UNROLL for (size_t s = 0; s < Strips; s++) {
      sums[2 * (r * Strips + s)] = low[r][s];
      sums[2 * (r * Strips + s) + 1] = high[r][s];
    }
  }
}

// Few rows make few chains, too few to hide a multiply-add's latency, so they take several strips at once.
constexpr size_t stripsFor(size_t rows) { return least(kStreams * kStripsPerPanel, kTileRows / rows); }

// A task's panels: `count` of them from `first` on, `gap` apart. `weights` are those of the first.
struct Panels {
  const float* weights;
  size_t first, count, gap;

  size_t distanceOf(size_t strip) const { return strip / kStripsPerPanel * gap; }
  size_t columnOf(size_t strip) const {
    return (first + distanceOf(strip)) * kPanel + strip % kStripsPerPanel * kLanes;
  }
};

template <class Format>
void multiplyPanels(const Product& p, const Tiles& tiles, const Panels& panels, Prefetch first) {
  const size_t wide = stripsFor(tiles.height), total = panels.count * kStripsPerPanel, column = panels.columnOf(0);
  for (size_t strip = 0, count; strip < total; strip += count) {
    count = least(wide, total - strip);
    const float* strips[stripsFor(1)] = {};
    for (size_t s = strip; s < strip + count; s++) {
      strips[s - strip] = panels.weights + panels.distanceOf(s) * p.weights.panelWords() + s % kStripsPerPanel * kLanes;
    }
    Prefetch prefetch = first;
    for (size_t row = 0; row < tiles.rows; row += tiles.height, prefetch.address += prefetch.pace * tiles.depth) {
      const size_t rows = least(tiles.height, tiles.rows - row);
      for (size_t r = 0; r < rows && tiles.rows > kTileRows; r++) {
        const float* line = p.out + (tiles.first + row + r) * p.weights.outputs + column;
        __builtin_prefetch(line, 1, 2);
        __builtin_prefetch(line + kHalfPanel, 1, 2);
      }
      Vec sums[kAccumulators];
      withConstant<kTileRows>(rows, [&](auto height) {
        constexpr size_t kRows = decltype(height)::value;
        withConstant<stripsFor(kRows)>(count, [&](auto width) {
          multiplyTile<Format, kRows, decltype(width)::value>(sums, tiles.data + row * tiles.depth, tiles.height,
                                                              strips, tiles.depth, prefetch);
        });
      });
      for (size_t half = 0; half < 2 * count; half++) {
        const size_t start = panels.columnOf(strip + half / 2) + half % 2 * kHalfPanel;
        emit(p, tiles.first + row, rows, start, sums + half, 2 * count);
      }
    }
  }
}

// Intel's cores widen bf16 on the ports that multiply, so there it pays to widen a panel once for all of its tiles.
inline bool widensAhead(Precision precision, size_t tiles) {
  return precision == Precision::bf16 && tiles >= 4 && isIntel();
}

inline const float* widen(float* to, const float* panel, size_t depth) {
  for (size_t input = 0; input < depth; input++) {
    UNROLL for (size_t lane = 0; lane < kHalfPanel; lane += kLanes) {
      F32::write(to + input * F32::kWords + lane, Bf16::read(panel + input * Bf16::kWords + lane));
    }
  }
  return to;
}

// A task is some rows by a panel. A thread's tasks mostly share their rows, which it then splits only once.
inline void multiplyMxfp4(Workers& workers, const Product& p) {
  constexpr size_t kMostRows = 64;
  const Matrix& w = p.weights;
  const size_t blocks = p.depth / kBlock, panels = w.panels();
  const size_t each = divideUp(p.rows, divideUp(p.rows, least(kMostRows, kBlockFloats / p.depth)));
  workers.reserve(each * blocks * sizeof(SplitBlock) / sizeof(float));
  const size_t tasks = divideUp(p.rows, each) * panels;
  workers.runInTurn(tasks, p.rows * p.depth * w.outputs, [&](size_t task, size_t previous, float* scratch) {
    const size_t panel = task % panels, first = task / panels * each, rows = least(each, p.rows - first);
    SplitBlock* x = reinterpret_cast<SplitBlock*>(scratch);
    for (size_t row = 0; row < rows && previous / panels != task / panels; row++) {
      const float* values = p.left + (first + row) * p.leftStride;
      for (size_t block = 0; block < blocks; block++) split(x[block * rows + row], values + block * kBlock);
    }
    Vec totals[kMostRows * kPanelVectors];
    multiplyMxfp4Panel(totals, x, rows, w.panel(panel) + w.wordsFor(p.firstInput), blocks);
    for (size_t v = 0; v < kPanelVectors; v++)
      emit(p, first, rows, panel * kPanel + v * kLanes, totals + v, kPanelVectors);
  });
}

// A task is a block of rows by a slot's panels. A thread's tasks mostly share their block, which it then packs only
// once.
inline void multiply(Workers& workers, const Product& p) {
  const Matrix& w = p.weights;
  const size_t depth = roundUp(p.depth, kLine), streams = most(1, stripsFor(p.rows) / kStripsPerPanel);
  // Slot i holds panels i, i + slots and so on, so that each stream runs on from one task into the next.
  const size_t slots = most(divideUp(w.panels(), streams), least(w.panels(), workers.threads()));
  const size_t fewestBlocks = most(divideUp(p.rows, kBlockFloats / depth), divideUp(workers.threads(), slots));
  const size_t evenRows = divideUp(p.rows, fewestBlocks), tileCount = divideUp(evenRows, kTileRows);
  const size_t height = divideUp(evenRows, tileCount), blockRows = height * tileCount;
  // The tiles share out the fetching of the next panel, so that memory is read at an even pace throughout.
  const size_t ahead = tileCount > 1 ? w.panelWords() * sizeof(float) : kStreamAhead;
  const size_t pace = divideUp(w.wordsFor(1) * sizeof(float), tileCount);
  const bool widens = widensAhead(w.precision, tileCount);
  workers.reserve((blockRows + (widens ? F32::kWords : 0)) * depth);
  const size_t tasks = divideUp(p.rows, blockRows) * slots;
  if (tileCount == 1) workers.willStream(w.data, slots * w.panelWords());
  workers.runInTurn(tasks, p.rows * depth * w.outputs, [&](size_t task, size_t previous, float* scratch) {
    const size_t slot = task % slots, first = task / slots * blockRows;
    const Tiles tiles{scratch, first, least(blockRows, p.rows - first), height, depth};
    if (previous < task - slot || previous >= task - slot + slots) packTiles(tiles, p);
    Panels panels{w.panel(slot) + w.wordsFor(p.firstInput), slot, divideUp(w.panels() - slot, slots), slots};
    const Prefetch prefetch{reinterpret_cast<uintptr_t>(panels.weights) + ahead, pace};
    if (widens) panels.weights = widen(scratch + blockRows * depth, panels.weights, depth);
    if (w.precision == Precision::bf16 && !widens) return multiplyPanels<Bf16>(p, tiles, panels, prefetch);
    if (tileCount > 1) return multiplyPanels<ReusedF32>(p, tiles, panels, prefetch);
    multiplyPanels<F32>(p, tiles, panels, prefetch);
  });
}

inline void linear(Workers& workers, float* y, const float* x, Matrix w, size_t rows, const float* addend,
                   const float* bias) {
  if (isBlocked(w.precision)) return blockLinear(workers, y, x, w, rows, addend, bias);
  for (size_t first = 0; first < w.inputs && rows > 0; first += kDepth) {
    const size_t depth = least(kDepth, w.inputs - first);
    const Product p{y, first ? y : addend, first ? nullptr : bias, x + first, w.inputs, false, rows, depth, w, first};
    if (w.precision == Precision::int16)
      multiplyInt16(workers, p, nullptr, kLength);
    else if (w.precision == Precision::mxfp4)
      multiplyMxfp4(workers, p);
    else
      multiply(workers, p);
  }
}

inline void linearInputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  if (w.precision == Precision::int16) return int16InputGrad(workers, dx, dy, w, rows);
  if (isBlocked(w.precision)) return blockInputGrad(workers, dx, dy, w, rows);
  constexpr size_t kOutputs = kDepth / 2;
  // MXFP4's blocks run along the inputs, so its transpose is held in bf16, which is exact.
  const Precision precision = w.precision == Precision::f32 ? Precision::f32 : Precision::bf16;
  for (size_t first = 0; first < w.outputs && rows > 0; first += kOutputs) {
    Matrix transposed{nullptr, precision, w.inputs, least(kOutputs, w.outputs - first)};
    transposed.data = workers.shared(transposed.words());
    packTransposed(workers, transposed, w, first);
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
