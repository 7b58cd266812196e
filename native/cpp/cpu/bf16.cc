// The backward products on AVX-512's bf16 instruction, which multiplies a pair of values in each lane.
//
// Both operands are first laid out as words that hold two steps of the depth. Each output is then one chain in order.
#include "../training.h"
#include "attention_grad.h"
#include "tiles.h"

namespace temperkit::ISA {

extern const Backward16Kernels bf16Kernels;

#if defined(__AVX512F__)
namespace {

constexpr size_t kHeight = 8, kMostRows = 128, kMostDepth = 1024;

// Intel's cores take as long for the instruction as for two in f32.
bool favored() { return __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd"); }

// The left operand is in squares of 16 rows by 16 pairs. ByRow says which of the two is the major.
template <bool ByRow>
__attribute__((noinline)) void multiplyTile(Vec* sums, const float* tile, const float* panel, size_t pairs,
                                            const float* next, size_t lines) {
  Vec low[kHeight] = {}, high[kHeight] = {};
  for (const float* end = panel + pairs * kPanel; panel < end; tile += kLine * kLine) {
    for (size_t i = 0; i < lines; i++, next += kLine) __builtin_prefetch(next, 0, 2);
    UNROLL for (size_t i = 0; i < kLine; i++, panel += kPanel) {
      const Pair right = F32::read(panel);
      UNROLL for (size_t r = 0; r < kHeight; r++) {
        const Vec left = (Vec)splatWord(tile + (ByRow ? r * kLine + i : i * kLine + r));
        low[r] = PairProducts::add(left, right.low, low[r]);
        high[r] = PairProducts::add(left, right.high, high[r]);
      }
    }
  }
  UNROLL for (size_t r = 0; r < kHeight; r++) sums[2 * r] = low[r], sums[2 * r + 1] = high[r];
}

// A task is some rows by a panel. `p.weights` holds pairs, as f32 would hold values.
// `layOut(squares, first, count)` writes rows of the left operand, with zeros up to a multiple of 16.
template <bool ByRow, class LayOut>
void multiply(Workers& workers, const Product& p, const LayOut& layOut) {
  const size_t pairs = p.weights.inputs, panels = p.weights.panels();
  const size_t each = roundUp(divideUp(p.rows, divideUp(p.rows, kMostRows)), kLine);
  workers.reserve(each * pairs);
  const size_t tasks = divideUp(p.rows, each) * panels;
  workers.runInTurn(tasks, p.rows * pairs * p.weights.outputs, [&](size_t task, size_t previous, float* squares) {
    const size_t first = task / panels * each, count = least(each, p.rows - first), index = task % panels;
    if (previous / panels != task / panels) layOut(squares, first, count);
    // The tiles share out the fetching of the next panel.
    const size_t lines = divideUp(kPanel, divideUp(count, kHeight));
    const float* next = p.weights.panel((index + 1) % panels);
    for (size_t row = 0; row < count; row += kHeight, next += lines * pairs) {
      const size_t rows = least(kHeight, count - row), column = index * kPanel;
      for (size_t i = 0; i < 2 * rows; i++) {
        __builtin_prefetch(p.out + (first + row + i / 2) * p.weights.outputs + column + i % 2 * kHalfPanel, 1, 2);
      }
      Vec sums[2 * kHeight];
      const float* tile = squares + row / kLine * kLine * pairs + row % kLine * (ByRow ? kLine : 1);
      multiplyTile<ByRow>(sums, tile, p.weights.panel(index), pairs, next, lines);
      emit(p, first + row, rows, column, sums, 2);
      emit(p, first + row, rows, column + kHalfPanel, sums + 1, 2);
    }
  });
}

Matrix sharedPairs(Workers& workers, size_t columns, size_t depth) {
  Matrix pairs{nullptr, Precision::f32, columns, roundUp(depth, kPanel) / 2};
  pairs.data = workers.shared(pairs.words());
  return pairs;
}

// A word of a bf16 panel pairs output j with output j + 16 already, and dy is paired likewise.
void inputGrad(Workers& workers, float* dx, const float* dy, Matrix w, size_t rows) {
  for (size_t start = 0; start < w.outputs && rows > 0; start += kMostDepth) {
    const size_t depth = least(kMostDepth, w.outputs - start);
    const Matrix right = sharedPairs(workers, w.inputs, depth);
    forRanges(workers, right.inputs / kLine, kPanel * w.inputs, [&](size_t begin, size_t end) {
      for (size_t panel = begin; panel < end; panel++) {
        for (size_t input = 0; input < right.panels() * kPanel; input += kLanes) {
          Vec square[kLanes];
          loadTransposed(square, w.panel(start / kPanel + panel), kLine, roundUp(w.inputs, kLine), kLine, input, 0);
          float* to = right.panel(input / kPanel) + panel * kLine * kPanel + input % kPanel;
          UNROLL for (size_t pair = 0; pair < kLine; pair++) store(to + pair * kPanel, square[pair]);
        }
      }
    });
    const Product p{dx, start ? dx : nullptr, nullptr, dy, w.outputs, false, rows, depth, right, 0};
    multiply<true>(workers, p, [&](float* squares, size_t first, size_t count) {
      for (size_t row = 0; row < roundUp(count, kLine); row++) {
        const size_t length = row < count ? depth : 0;
        const float* from = dy + (first + least(row, count - 1)) * w.outputs + start;
        float* to = squares + row / kLine * kLine * right.inputs + row % kLine * kLine;
        for (size_t i = 0; i < depth; i += kPanel, to += kLine * kLine) {
          storePairs(to, load(from + i, remaining(length, i)), load(from + i + kLine, remaining(length, i + kLine)));
        }
      }
    });
  }
}

// Rows of a matrix, of which each two in turn are a pair.
struct PairedRows {
  const float* data;
  size_t rows, width;

  INLINE Vec at(size_t row, size_t column) const {
    return row < rows ? load(data + row * width + column, remaining(width, column)) : Vec{};
  }
  INLINE void copy(float* to, size_t pair, size_t column) const {
    storePairs(to, at(2 * pair, column), at(2 * pair + 1, column));
  }
};

void weightGrad(Workers& workers, float* dw, const float* dy, const float* x, size_t rows, size_t outputs,
                size_t inputs) {
  const size_t each = roundUp(divideUp(rows, most(1, divideUp(rows, kMostDepth))), kPanel);
  for (size_t start = 0; start < rows; start += each) {
    const size_t depth = least(each, rows - start);
    const PairedRows xs{x + start * inputs, depth, inputs}, dys{dy + start * outputs, depth, outputs};
    const Matrix right = sharedPairs(workers, inputs, depth);
    forRanges(workers, right.inputs, 2 * inputs, [&](size_t begin, size_t end) {
      for (size_t column = 0; column < right.panels() * kPanel; column += kLanes) {
        float* strip = right.panel(column / kPanel) + column % kPanel;
        for (size_t pair = begin; pair < end; pair++) xs.copy(strip + pair * kPanel, pair, column);
      }
    });
    const Product p{dw, dw, nullptr, dy, outputs, true, outputs, depth, right, 0};
    multiply<false>(workers, p, [&](float* squares, size_t first, size_t count) {
      constexpr size_t kRowsAhead = 8;
      for (size_t pair = 0; pair < right.inputs; pair++) {
        for (size_t i = 0; i < count; i += kLine) {
          const float* coming = dys.data + (2 * pair + kRowsAhead) * outputs + first + i;
          __builtin_prefetch(coming), __builtin_prefetch(coming + outputs);
          dys.copy(squares + i * right.inputs + pair * kLine, pair, first + i);
        }
      }
    });
  }
}

void spin(size_t rounds) {
  Vec chains[kAccumulators];
  UNROLL for (size_t i = 0; i < kAccumulators; i++) chains[i] = splat(static_cast<float>(i));
  for (const Vec one = splat(1); rounds > 0; rounds--) {
    UNROLL for (Vec& chain : chains) chain = PairProducts::add(one, one, chain);
  }
  UNROLL for (const Vec& chain : chains) asm volatile("" : : "v"(chain));
}

double probe(Workers& workers, size_t rounds) {
  workers.run(workers.threads(), SIZE_MAX, [&](size_t, float*) { spin(rounds); });
  return 4.0 * kLanes * kAccumulators * static_cast<double>(rounds) * static_cast<double>(workers.threads());
}

}  // namespace

const Backward16Kernels bf16Kernels = {favored, inputGrad, weightGrad, attentionGrad<PairProducts>, probe};
#else
const Backward16Kernels bf16Kernels = {[] { return false; }, nullptr, nullptr, nullptr, nullptr};
#endif

}  // namespace temperkit::ISA
