// Cuts the work on int8, int4 and fp4 matrices into tasks.
#include "block_product.h"
#include "tiles.h"

namespace temperkit::ISA {
namespace {

// Enough rows to hide the fetching of a panel, and few enough that they stay in the second-level cache.
constexpr size_t kMostRows = 96;
// How far ahead of itself a lone tile fetches.
constexpr size_t kBytesAhead = 2048;

// A task's rows, as tiles [blocks][height].
struct RoundedRows {
  RoundedBlock* data;
  size_t first, count, height, blocks;

  RoundedBlock* at(size_t row) const { return data + row / height * height * blocks + row % height; }
};

template <class Format>
void multiplyPanel(const Product& p, const RoundedRows& x, size_t index) {
  const float* panel = p.weights.panel(index);
  // The tiles share out the fetching of the next panel.
  const size_t tiles = divideUp(x.count, x.height) * kStripsPerPanel;
  const size_t distance = tiles > 1 ? p.weights.panelWords() * sizeof(float) : kBytesAhead;
  const bool acrossPages = x.count <= x.height && isIntel();
  Lookahead ahead{reinterpret_cast<uintptr_t>(panel) + distance + (acrossPages ? Lookahead::kPagesAhead : 0),
                  divideUp(blockWords(Format::kBits) / kLine, tiles), acrossPages};
  for (size_t row = 0; row < x.count; row += x.height) {
    const size_t rows = least(x.height, x.count - row), column = index * kPanel;
    for (size_t r = 0; r < rows && x.count > x.height; r++) {
      const size_t start = (x.first + row + r) * p.weights.outputs + column;
      for (const size_t half : {start, start + kHalfPanel}) {
        __builtin_prefetch(p.out + half, 1, 3);
        if (p.addend) __builtin_prefetch(p.addend + half, 0, 3);
      }
    }
    for (size_t lane = 0; lane < kHalfPanel; lane += kLanes) {
      Vec sums[2 * kBlockTileRows];
      withConstant<kBlockTileRows>(rows, [&](auto height) {
        multiplyBlocks<Format, decltype(height)::value>(sums, x.at(row), x.height, panel + lane, x.blocks, ahead);
      });
      ahead.address += ahead.lines * x.blocks * kLine * sizeof(float);
      emit(p, x.first + row, rows, column + lane, sums, 2);
      emit(p, x.first + row, rows, column + lane + kHalfPanel, sums + 1, 2);
    }
  }
}

// A task is some rows by a panel. A thread's tasks mostly share their rows, which it then rounds only once.
template <class Format>
void multiply(Workers& workers, const Product& p) {
  if (p.rows == 0) return;
  const size_t blocks = divideUp(p.depth, kBlock), panels = p.weights.panels();
  const size_t evenRows = divideUp(p.rows, divideUp(p.rows, kMostRows)), tiles = divideUp(evenRows, kBlockTileRows);
  const size_t height = divideUp(evenRows, tiles), each = height * tiles;
  workers.reserve(each * blocks * sizeof(RoundedBlock) / sizeof(float));
  const size_t tasks = divideUp(p.rows, each) * panels;
  workers.runInTurn(tasks, p.rows * p.depth * p.weights.outputs, [&](size_t task, size_t previous, float* scratch) {
    const size_t first = task / panels * each;
    const RoundedRows x{reinterpret_cast<RoundedBlock*>(scratch), first, least(each, p.rows - first), height, blocks};
    for (size_t row = 0; row < x.count && previous / panels != task / panels; row++) {
      roundRow(x.at(row), height, p.left + (first + row) * p.leftStride, p.depth, Format::kZero);
    }
    multiplyPanel<Format>(p, x, task % panels);
  });
}

// Packs into `to`, in int8, the transpose of `to.inputs` outputs of `from`, from `first`, a multiple of 32, on.
template <class Format>
void transposeBlocks(Workers& workers, Matrix to, Matrix from, size_t first) {
  forRanges(workers, divideUp(to.inputs, kBlock), kPanel * from.inputs, [&](size_t begin, size_t end) {
    alignas(64) float values[kBlock * kPanel];
    for (size_t block = begin; block < end; block++) {
      const float* source = from.panel(first / kPanel + block);
      for (size_t panel = 0; panel < to.panels(); panel++, source += blockWords(Format::kBits)) {
        for (size_t i = 0; i < blockWords(Format::kBits); i += kLine)
          __builtin_prefetch(bytesOf(source + i) + kBytesAhead);
        widenBlock<Format>(values, source);
        packBlock<Int8>(to.panel(panel) + to.wordsFor(block * kBlock), values, kBlock, kPanel, 0);
      }
    }
  });
}

}  // namespace

void packBlocks(Workers& workers, Matrix matrix, const float* values, size_t first, size_t count) {
  withBlockFormat(matrix.precision, [&](auto format) {
    forRanges(workers, divideUp(count, kPanel), kPanel * matrix.inputs, [&](size_t begin, size_t end) {
      for (size_t row = begin * kPanel; row < end * kPanel; row += kPanel) {
        for (size_t input = 0; input < matrix.inputs; input += kBlock) {
          float* block = matrix.panel((first + row) / kPanel) + matrix.wordsFor(input);
          packBlock<decltype(format)>(block, values + row * matrix.inputs, count - row, matrix.inputs, input);
        }
      }
    });
  });
}

void unpackBlocks(float* out, Matrix matrix, size_t row) {
  withBlockFormat(matrix.precision, [&](auto format) {
    alignas(64) float values[kBlock * kPanel];
    for (size_t first = 0; first < matrix.inputs; first += kBlock) {
      widenBlock<decltype(format)>(values, matrix.panel(row / kPanel) + matrix.wordsFor(first));
      for (size_t i = 0; i < least(kBlock, matrix.inputs - first); i++)
        out[first + i] = values[i * kPanel + row % kPanel];
    }
  });
}

void blockLinear(Workers& workers, float* y, const float* x, Matrix w, size_t rows, const float* addend,
                 const float* bias) {
  const Product p{y, addend, bias, x, w.inputs, false, rows, w.inputs, w, 0};
  if (rows <= kMostRows) workers.willStream(w.data, w.words());
  withBlockFormat(w.precision, [&](auto format) { multiply<decltype(format)>(workers, p); });
}

// This product sums over the outputs, so the weights are rounded again, with their blocks along those.
void blockInputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  const size_t each = roundUp(divideUp(w.outputs, divideUp(w.outputs, kDepth)), kBlock);
  for (size_t first = 0; first < w.outputs && rows > 0; first += each) {
    Matrix to{nullptr, Precision::int8, w.inputs, least(each, w.outputs - first)};
    to.data = workers.shared(to.words());
    withBlockFormat(w.precision, [&](auto format) { transposeBlocks<decltype(format)>(workers, to, w, first); });
    multiply<Int8>(workers, {dx, first ? dx : nullptr, nullptr, dy + first, w.outputs, false, rows, to.inputs, to, 0});
  }
}

}  // namespace temperkit::ISA
