// AdamW, Muon, and the gradient norm that clips them.
#include "blas.h"
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

void scaleAndAddToDiagonal(const Call& call, float* out, const float* x, size_t count, size_t side, float scale,
                           float added) {
  forEach(call, count * side * side,
          [=] __device__(size_t i) { out[i] = x[i] * scale + (i / side % side == i % side ? added : 0); });
}

// `count` blocks of one shape, which go through Newton-Schulz iteration together (see ../muon.cc).
void stepBlocks(Workers& workers, float* weights, float* mean, float* gradient, size_t count, size_t rows,
                size_t columns, Muon s) {
  Call call(workers);
  const size_t each = rows * columns, side = std::min(rows, columns), squares = count * side * side;
  float *x = call.borrow<float>(count * each), *next = call.borrow<float>(count * each);
  float *gram = call.borrow<float>(squares), *inner = call.borrow<float>(squares),
        *factor = call.borrow<float>(squares);
  float *sums = call.borrow<float>(count * rows), *scales = call.borrow<float>(count);
  forEachWarp(call, count * rows, [=] __device__(size_t row) {
    float sum = 0;
    for (size_t i = row * columns + lane(); i < (row + 1) * columns; i += kWarp) {
      const float share = gradient[i] * s.gradientScale * (1 - s.momentum);
      mean[i] = mean[i] * s.momentum + share;
      x[i] = mean[i] * s.momentum + share;
      gradient[i] = 0;
      sum += x[i] * x[i];
    }
    sum = acrossWarp(sum);
    if (lane() == 0) sums[row] = sum;
  });
  forEachWarp(call, count, [=] __device__(size_t block) {
    double sum = 0;
    for (size_t row = lane(); row < rows; row += kWarp) sum += sums[block * rows + row];
    sum = acrossWarp(sum);
    if (lane() == 0) scales[block] = static_cast<float>(1 / fmax(sqrt(sum), double{Muon::kLeastNorm}));
  });
  forEach(call, count * each, [=] __device__(size_t i) { x[i] *= scales[i / each]; });

  const bool isWide = rows <= columns;
  for (size_t iteration = 0; iteration < Muon::kIterations; iteration++) {
    multiply(call, Arithmetic::tf32, gram, {x, !isWide}, {x, isWide}, {side, side, each / side, count});
    scaleAndAddToDiagonal(call, inner, gram, count, side, Muon::kC, Muon::kB);
    multiply(call, Arithmetic::tf32, factor, {inner, false}, {gram, false}, {side, side, side, count});
    scaleAndAddToDiagonal(call, factor, factor, count, side, 1, Muon::kA);
    const Factor left{isWide ? factor : x, false}, right{isWide ? x : factor, false};
    multiply(call, Arithmetic::tf32, next, left, right, {rows, columns, side, count});
    std::swap(x, next);
  }
  const float rate = s.rateFor(rows, columns), decay = 1 - s.learningRate * s.weightDecay;
  forEach(call, count * each, [=] __device__(size_t i) { weights[i] = weights[i] * decay - x[i] * rate; });
}

}  // namespace

double sumOfSquares(Workers& workers, const float* x, size_t count) {
  Call call(workers);
  return sumOnHost(call, count, [=] __device__(size_t i) -> float { return x[i] * x[i]; });
}

void adamw(Workers& workers, float* weights, float* mean, float* variance, float* gradient, size_t count,
           const AdamW& s) {
  const float rate = s.learningRate / s.correction1, decay = 1 - s.learningRate * s.weightDecay;
  forEach(Call(workers), count, [=] __device__(size_t i) {
    const float g = gradient[i] * s.gradientScale;
    const float m = mean[i] * s.beta1 + g * (1 - s.beta1), v = variance[i] * s.beta2 + g * g * (1 - s.beta2);
    weights[i] = weights[i] * decay - m * rate / (sqrtf(v / s.correction2) + s.epsilon);
    mean[i] = m;
    variance[i] = v;
    gradient[i] = 0;
  });
}

void muon(const Kernels&, Workers& workers, Arena&, float* weights, float* mean, float* gradient,
          const std::vector<int32_t>& blocks, size_t columns, const Muon& settings) {
  // It bounds the scratch memory, which is up to five times the blocks'.
  constexpr size_t kMostFloats = size_t{1} << 25;
  for (size_t block = 0, start = 0; block < blocks.size();) {
    const size_t rows = blocks[block];
    size_t count = 1;
    while (block + count < blocks.size() && blocks[block + count] == blocks[block] &&
           count * rows * columns < kMostFloats) {
      count++;
    }
    stepBlocks(workers, weights + start, mean + start, gradient + start, count, rows, columns, settings);
    block += count;
    start += count * rows * columns;
  }
}

}  // namespace temperkit::cuda
