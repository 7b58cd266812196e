// The backward products in 16-bit integers, for x86 processors that have no fast bf16.
//
// They sum down the columns of the weights, or of both x and dy. So a stretch of each column is rounded as a row is in
// int16.h, 32 columns at a time.
#include "../training.h"
#include "attention_grad.h"
#include "int16_product.h"
#include "panels.h"
#include "probes.h"

namespace temperkit::ISA {
namespace {

// Whole panels, and whole tiles.
constexpr size_t kBlockRows = 96;
constexpr size_t kMostDepth = 1024;
// What a column's squares may have lost to underflow.
constexpr float kLeastSquares = kMostDepth * 0x1p-126f;

bool favored() {
#if defined(__AVX2__)
  return true;
#else
  return false;
#endif
}

// Rounds a panel of `Format` that is as deep as `to`. A value that is not finite makes its scale so.
template <class Format>
void roundPanel(const Int16Panel& to, const float* from) {
  for (size_t lane = 0; lane < kHalfPanel; lane += kLanes) {
    const auto at = [&](size_t input) { return Format::read(from + input * Format::kWords + lane); };
    Vec squares[2][2] = {};
    Ints tops[2] = {};
    for (size_t input = 0; input < 2 * to.pairs; input += 2) {
      const Pair even = at(input), odd = at(input + 1);
      UNROLL for (size_t half = 0; half < 2; half++) {
        const Vec a = half ? even.high : even.low, b = half ? odd.high : odd.low;
        squares[half][0] = fma(a, a, squares[half][0]), squares[half][1] = fma(b, b, squares[half][1]);
        tops[half] = larger(tops[half], larger(magnitudeBits(a), magnitudeBits(b)));
      }
    }
    Vec ups[2];
    UNROLL for (size_t half = 0; half < 2; half++) {
      const Vec unit = sqrt(squares[half][0] + squares[half][1] + kLeastSquares) / kLength;
      const Vec scale = max((Vec)tops[half] / static_cast<float>(INT16_MAX), unit);
      store(to.scales() + half * kHalfPanel + lane, scale);
      ups[half] = 1.0f / scale;
    }
    const auto paired = [](Vec a, Vec b) { return (Vec)(((Bits)nearest(a) & 0xffffu) | (Bits)nearest(b) << 16); };
    for (size_t pair = 0; pair < to.pairs; pair++) {
      const Pair even = at(2 * pair), odd = at(2 * pair + 1);
      store(to.at(lane, pair), paired(even.low * ups[0], odd.low * ups[0]));
      store(to.at(lane + kHalfPanel, pair), paired(even.high * ups[1], odd.high * ups[1]));
    }
  }
}

// Rounds the columns of values [depth, width] from `first` on. Beyond the edges they are zero.
void roundColumns(const Int16Panel& to, const float* values, size_t depth, size_t width, size_t first, float* scratch) {
  constexpr size_t kRowsAhead = 24;
  for (size_t row = 0; row < 2 * to.pairs; row++) {
    const size_t count = row < depth ? width - first : 0;
    const float* from = values + least(row, depth - 1) * width + first;
    __builtin_prefetch(from + kRowsAhead * width, 0, 2), __builtin_prefetch(from + kRowsAhead * width + kLine, 0, 2);
    UNROLL for (size_t i = 0; i < kPanel; i += kLanes) {
      store(scratch + row * kPanel + i, load(from + i, remaining(count, i)));
    }
  }
  roundPanel<F32>(to, scratch);
}

// A matrix in shared memory, of which `fill(panel, index, scratch)` writes each panel.
template <class Fill>
Matrix roundedMatrix(Workers& workers, size_t columns, size_t depth, const Fill& fill) {
  Matrix matrix{nullptr, Precision::int16, columns, depth};
  matrix.data = workers.shared(matrix.words());
  workers.reserve(roundUp(depth, kBlock) * kPanel);
  workers.run(matrix.panels(), 4 * columns * depth,
              [&](size_t index, float* scratch) { fill(Int16Panel(matrix, index), index, scratch); });
  return matrix;
}

void inputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  const size_t each = roundUp(divideUp(w.outputs, divideUp(w.outputs, kMostDepth)), kPanel);
  for (size_t start = 0; start < w.outputs && rows > 0; start += each) {
    const size_t depth = least(each, w.outputs - start), inputs = roundUp(w.inputs, kLine);
    const Matrix right = roundedMatrix(workers, w.inputs, depth, [&](Int16Panel to, size_t index, float* scratch) {
      for (size_t output = 0; output < depth; output += kPanel) {
        const float* from = w.panel((start + output) / kPanel) + w.wordsFor(index * kPanel);
        for (size_t i = 0; i < kPanel; i++) __builtin_prefetch(from + w.panelWords() + i * kLine, 0, 2);
        transposeSquare<Bf16>(scratch + output * Bf16::kWords, from, inputs - index * kPanel, kPanel);
      }
      roundPanel<Bf16>(to, scratch);
    });
    const Product p{dx, start ? dx : nullptr, nullptr, dy + start, w.outputs, false, rows, depth, right, 0};
    multiplyInt16(workers, p, nullptr, kLength);
  }
}

// As `roundTiles`, for a left operand that is transposed.
void roundTransposedTiles(const Tiles& tiles, float* scales, const Product& p, float* scratch) {
  const Int16Panel panel({scratch, Precision::int16, kPanel, p.depth}, 0);
  for (size_t first = 0; first < tiles.rows; first += kPanel) {
    roundColumns(panel, p.left, p.depth, p.leftStride, tiles.first + first, panel.scales() + kPanel);
    copyScaled(scales + first, panel.scales(), 1, kPanel);
    for (size_t row = 0; row < kPanel; row += kLanes) {
      float* to[kLanes];
      for (size_t i = 0; i < kLanes; i++) to[i] = tiles.at(first + row + i, 0);
      for (size_t pair = 0; pair < panel.pairs; pair += kLanes) {
        Vec square[kLanes];
        UNROLL for (size_t i = 0; i < kLanes; i++) square[i] = load(panel.at(row, pair + i));
        transpose(square);
        const size_t offset = pair / kLine * tiles.height * kLine + pair % kLine;
        UNROLL for (size_t i = 0; i < kLanes; i++) store(to[i] + offset, square[i]);
      }
    }
  }
}

void weightGrad(Workers& workers, float* dw, const float* dy, const float* x, size_t rows, size_t outputs,
                size_t inputs) {
  const size_t each = roundUp(divideUp(rows, most(1, divideUp(rows, kMostDepth))), kBlock);
  for (size_t start = 0; start < rows; start += each) {
    const size_t depth = least(each, rows - start), pairs = roundUp(depth, kBlock) / 2;
    const Matrix right = roundedMatrix(workers, inputs, depth, [&](Int16Panel to, size_t index, float* scratch) {
      roundColumns(to, x + start * inputs, depth, inputs, index * kPanel, scratch);
    });
    const Product p{dw, dw, nullptr, dy + start * outputs, outputs, true, outputs, depth, right, 0};
    const size_t panels = right.panels(), tasks = divideUp(outputs, kBlockRows) * panels;
    workers.reserve(kBlockRows * (pairs + 1) + right.panelWords() + 2 * pairs * kPanel);
    workers.runInTurn(tasks, outputs * depth * inputs, [&](size_t task, size_t previous, float* scratch) {
      const size_t first = task / panels * kBlockRows;
      const Tiles tiles{scratch, first, least(kBlockRows, outputs - first), kTileRows, pairs};
      float* scales = scratch + kBlockRows * pairs;
      if (previous / panels != task / panels) roundTransposedTiles(tiles, scales, p, scales + kBlockRows);
      multiplyInt16Panel(p, tiles, scales, task % panels);
    });
  }
}

double probe(Workers& workers, size_t rounds) {
  workers.run(workers.threads(), SIZE_MAX, [&](size_t task, float*) {
    Bits chains[kAccumulators] = {}, pairs = Bits{} + static_cast<uint32_t>(task + 1);
    for (size_t round = 0; round < rounds; round++) {
      UNROLL for (Bits& chain : chains) {
        opaque(pairs);
        chain = addPairProducts(chain, pairs, pairs);
      }
    }
    UNROLL for (const Bits& chain : chains) consume(toFloats((Ints)chain));
  });
  return 4.0 * kLanes * kAccumulators * static_cast<double>(rounds) * static_cast<double>(workers.threads());
}

}  // namespace

extern const Backward16Kernels int16Kernels;
const Backward16Kernels int16Kernels = {favored, inputGrad, weightGrad, attentionGrad<PlainProducts>, probe};

}  // namespace temperkit::ISA
