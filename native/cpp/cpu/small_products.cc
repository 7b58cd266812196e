#include "../small_products.h"

#include "panels.h"

namespace temperkit::ISA {
namespace {

constexpr size_t kHeight = kAccumulators / 2;

// Asks for the lines of `row` that fall to step `step` of `steps`.
INLINE void fetchShare(const float* row, size_t width, size_t step, size_t steps) {
  const size_t lines = width / kLine;
  for (size_t line = step; line < lines; line += steps) __builtin_prefetch(row + line * kLine, 0, 2);
}

struct Product {
  OutputRows y;
  InputRows x, addend;
  const float* bias;
  size_t rows, outputs, inputs;
  const float* weights;
  size_t panelWords;
  // The next matrix of a stack, which is fetched meanwhile.
  const float* next;
  size_t nextWords;
};

// sums += rows × one strip of weights
template <class Format, size_t Height>
INLINE void multiplyStrip(Pair (&sums)[Height], const float* const (&x)[Height], const float* weights, size_t inputs) {
  _Pragma("GCC unroll 2") for (size_t i = 0; i < inputs; i++, weights += Format::kWords) {
    const Pair w = Format::read(weights);
    UNROLL for (size_t r = 0; r < Height; r++) {
      const Vec factor = splat(x[r][i]);
      sums[r].low = fma(factor, w.low, sums[r].low);
      sums[r].high = fma(factor, w.high, sums[r].high);
    }
  }
}

// All outputs of the rows from `first` on. With each strip it asks for another `aheadWords` from `ahead` on.
template <class Format, size_t Height>
__attribute__((noinline)) void multiplyRows(const Product& p, size_t first, const float* ahead, size_t aheadWords) {
  const size_t strips = p.outputs / (2 * kLanes), coming = least(kHeight, p.rows - first - Height);
  const float *x[Height], *nextX[kHeight], *nextY[kHeight], *nextAddend[kHeight];
  float* y[Height];
  UNROLL for (size_t r = 0; r < Height; r++) x[r] = p.x[first + r], y[r] = p.y[first + r];
  for (size_t r = 0, row = first + Height; r < coming; r++, row++) {
    nextX[r] = p.x[row], nextY[r] = p.y[row], nextAddend[r] = p.addend.data ? p.addend[row] : nullptr;
  }
  for (size_t strip = 0; strip < strips; strip++) {
    for (size_t r = 0; r < coming; r++) {
      fetchShare(nextX[r], p.inputs, strip, strips);
      fetchShare(nextY[r], p.outputs, strip, strips);
      if (nextAddend[r]) fetchShare(nextAddend[r], p.outputs, strip, strips);
    }
    fetchShare(ahead + strip * aheadWords, aheadWords, 0, 1);
    const size_t panel = strip / kStripsPerPanel, lane = strip % kStripsPerPanel * kLanes;
    Pair sums[Height] = {};
    multiplyStrip<Format, Height>(sums, x, p.weights + panel * p.panelWords + lane, p.inputs);
    const size_t column = panel * kPanel + lane;
    UNROLL for (size_t r = 0; r < Height; r++) {
      Pair out = sums[r];
      const auto add = [&](const float* row) {
        out.low += load(row + column), out.high += load(row + column + kHalfPanel);
      };
      if (p.bias) add(p.bias);
      if (p.addend.data) add(p.addend[first + r]);
      F32::write(y[r] + column, out);
    }
  }
}

template <class Format>
void multiply(Workers& workers, const Product& p) {
  if (p.rows == 0) return;
  const size_t tiles = divideUp(p.rows, kHeight), tasks = least(tiles, 8 * workers.threads());
  const size_t strips = p.outputs / (2 * kLanes), aheadWords = roundUp(divideUp(p.nextWords, tiles * strips), kLine);
  workers.run(tasks, p.rows * p.outputs * p.inputs, [&](size_t task, float*) {
    for (size_t tile = tiles * task / tasks; tile < tiles * (task + 1) / tasks; tile++) {
      const size_t first = p.rows * tile / tiles;
      withConstant<kHeight>(p.rows * (tile + 1) / tiles - first, [&](auto height) {
        multiplyRows<Format, decltype(height)::value>(p, first, p.next + tile * strips * aheadWords, aheadWords);
      });
    }
  });
}

// Rows are picked by id for one expert of a stack, and a thread mostly goes on to the next.
Product productOf(OutputRows y, InputRows x, Matrix w, size_t rows, Matrix stored) {
  const size_t nextWords = y.ids ? stored.words() : 0;
  return {y, x, {}, nullptr, rows, w.outputs, w.inputs, w.data, w.panelWords(), stored.data + nextWords, nextWords};
}

void linear(Workers& workers, OutputRows y, InputRows x, Matrix w, size_t rows, InputRows addend, const float* bias) {
  Product p = productOf(y, x, w, rows, w);
  p.addend = addend, p.bias = bias;
  withFormat(w.precision, [&](auto format) { multiply<decltype(format)>(workers, p); });
}

void inputGrad(Workers& workers, OutputRows dx, InputRows dy, Matrix w, size_t rows) {
  Matrix transposed{nullptr, w.precision == Precision::f32 ? Precision::f32 : Precision::bf16, w.inputs, w.outputs};
  transposed.data = workers.shared(transposed.words());
  packTransposed(workers, transposed, w, 0);
  const Product p = productOf(dx, dy, transposed, rows, w);
  withFormat(transposed.precision, [&](auto format) { multiply<decltype(format)>(workers, p); });
}

// The rows that a tile of dw sums at a time. Their lines stay in the first-level cache from one tile to the next.
constexpr size_t kRunRows = 48;

struct RowRun {
  const float *dy[kRunRows], *x[kRunRows];
  size_t rows;
};

// Adds to Height rows of dw, from `output` on.
template <size_t Height>
__attribute__((noinline)) void addOuterProducts(float* dw, const RowRun& run, size_t output, size_t inputs) {
  for (size_t input = 0; input < inputs; input += 2 * kLanes) {
    float* tile = dw + output * inputs + input;
    Vec low[Height], high[Height];
    UNROLL for (size_t r = 0; r < Height; r++) low[r] = load(tile + r * inputs),
                                               high[r] = load(tile + r * inputs + kLanes);
    UNROLL for (size_t r = 0; r < Height; r++) {
      fetchShare(tile + (Height + r) * inputs, roundUp(2 * kLanes, kLine), 0, 1);
    }
    _Pragma("GCC unroll 2") for (size_t row = 0; row < run.rows; row++) {
      const float *dy = run.dy[row] + output, *x = run.x[row] + input;
      const Vec left = load(x), right = load(x + kLanes);
      UNROLL for (size_t r = 0; r < Height; r++) {
        const Vec factor = splat(dy[r]);
        low[r] = fma(factor, left, low[r]);
        high[r] = fma(factor, right, high[r]);
      }
    }
    UNROLL for (size_t r = 0; r < Height; r++) store(tile + r * inputs, low[r]),
        store(tile + r * inputs + kLanes, high[r]);
  }
}

void sumOuterProducts(float* dw, InputRows dy, InputRows x, size_t begin, size_t end, size_t outputs, size_t inputs) {
  const size_t tiles = divideUp(outputs, kHeight), runs = divideUp(end - begin, kRunRows);
  for (size_t index = 0; index < runs; index++) {
    const size_t first = begin + (end - begin) * index / runs, next = begin + (end - begin) * (index + 1) / runs;
    RowRun run;
    run.rows = next - first;
    for (size_t row = 0; row < run.rows; row++) run.dy[row] = dy[first + row], run.x[row] = x[first + row];
    for (size_t tile = 0; tile < tiles; tile++) {
      for (size_t row = next + tile; row < least(end, next + kRunRows); row += tiles) {
        fetchShare(dy[row], outputs, 0, 1);
        fetchShare(x[row], inputs, 0, 1);
      }
      const size_t output = outputs * tile / tiles;
      withConstant<kHeight>(outputs * (tile + 1) / tiles - output,
                            [&](auto height) { addOuterProducts<decltype(height)::value>(dw, run, output, inputs); });
    }
  }
}

// Each task sums its own rows, the first straight into dw, and the other sums are then added in order.
void weightGrad(Workers& workers, float* dw, InputRows dy, InputRows x, size_t rows, size_t outputs, size_t inputs) {
  constexpr size_t kTaskRows = 256, kMostTasks = 32;
  const size_t tasks = least(kMostTasks, divideUp(rows, kTaskRows)), size = outputs * inputs;
  float* shares = workers.shared(remaining(tasks, 1) * size);
  workers.run(tasks, rows * size, [&](size_t task, float*) {
    float* sums = task == 0 ? dw : shares + (task - 1) * size;
    if (task > 0) std::memset(sums, 0, size * sizeof(float));
    sumOuterProducts(sums, dy, x, rows * task / tasks, rows * (task + 1) / tasks, outputs, inputs);
  });
  if (tasks < 2) return;
  forRanges(workers, outputs, (tasks - 1) * inputs, [&](size_t begin, size_t end) {
    for (size_t share = 0; share + 1 < tasks; share++) {
      addInto(dw + begin * inputs, shares + share * size + begin * inputs, (end - begin) * inputs);
    }
  });
}

}  // namespace

extern const SmallKernels smallKernels;
const SmallKernels smallKernels = {linear, inputGrad, weightGrad};

}  // namespace temperkit::ISA
