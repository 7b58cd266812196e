// As torch.optim.Muon with Nesterov momentum and `match_rms_adamw`, but in f32 where that has bf16.
//
// Newton-Schulz iteration is X ← (a + b G + c G²) X with G = X Xᵀ, which is all ordinary products.
#include "muon.h"

#include <algorithm>
#include <cmath>

namespace temperkit {
namespace {

// The iteration on one block. G is taken over the shorter side, so a tall block is multiplied from the right.
class Iteration {
 public:
  Iteration(const Kernels& kernels, Workers& workers, float* memory, size_t rows, size_t columns)
      : kernels_(kernels), workers_(workers), rows_(rows), columns_(columns), side_(std::min(rows, columns)) {
    const size_t whole = paddedFloats(rows, columns), square = paddedFloats(side_, side_);
    x = memory, next_ = x + whole, gram_ = next_ + whole, factor_ = gram_ + square;
    packedGram_ = {factor_ + square, Precision::f32, side_, side_};
    packedX_ = {packedGram_.data + square, Precision::f32, rows, columns};
  }

  static size_t floats(size_t rows, size_t columns) {
    const size_t side = std::min(rows, columns);
    return 3 * (paddedFloats(rows, columns) + paddedFloats(side, side));
  }

  void advance() {
    const bool wide = rows_ <= columns_;
    if (wide) {
      kernels_.pack(workers_, packedX_, x, 0, rows_);
      kernels_.linear(workers_, gram_, x, packedX_, rows_, nullptr, nullptr);
    } else {
      std::fill_n(gram_, side_ * side_, 0.0f);
      kernels_.linearWeightGrad(workers_, gram_, x, x, rows_, side_, side_);
    }
    // By Horner's rule. G is symmetric, so a product with its transpose will do.
    kernels_.pack(workers_, packedGram_, gram_, 0, side_);
    kernels_.scaleAdd(workers_, gram_, gram_, nullptr, Muon::kC, side_ * side_);
    addToDiagonal(gram_, Muon::kB);
    kernels_.linear(workers_, factor_, gram_, packedGram_, side_, nullptr, nullptr);
    addToDiagonal(factor_, Muon::kA);
    if (wide) {
      kernels_.linearInputGrad(workers_, next_, factor_, packedX_, rows_);
    } else {
      kernels_.pack(workers_, packedGram_, factor_, 0, side_);
      kernels_.linear(workers_, next_, x, packedGram_, rows_, nullptr, nullptr);
    }
    std::swap(x, next_);
  }

  float* x;

 private:
  static size_t paddedFloats(size_t rows, size_t columns) {
    return Matrix{nullptr, Precision::f32, rows, columns}.words();
  }

  void addToDiagonal(float* square, float value) const {
    for (size_t i = 0; i < side_; i++) square[i * side_ + i] += value;
  }

  const Kernels& kernels_;
  Workers& workers_;
  const size_t rows_, columns_, side_;
  float *next_, *gram_, *factor_;
  Matrix packedGram_, packedX_;
};

// Arena memory for the length of a call.
struct Loan {
  Arena& arena;
  const uint64_t handle;
  ~Loan() { arena.release(handle); }
};

}  // namespace

void muon(const Kernels& kernels, Workers& workers, Arena& arena, float* weights, float* mean, float* gradient,
          const std::vector<int32_t>& blocks, size_t columns, const Muon& settings) {
  std::vector<size_t> starts{0};
  size_t floats = 0;
  for (const size_t rows : blocks) {
    starts.push_back(starts.back() + rows * columns);
    floats = std::max(floats, Iteration::floats(rows, columns));
  }
  const auto step = [&](size_t block, float* memory, Workers& pool) {
    const Muon s = settings;
    const size_t rows = blocks[block], start = starts[block], count = rows * columns;
    Iteration iteration(kernels, pool, memory, rows, columns);
    for (size_t i = 0; i < count; i++) {
      const float share = gradient[start + i] * s.gradientScale * (1 - s.momentum);
      mean[start + i] = mean[start + i] * s.momentum + share;
      iteration.x[i] = mean[start + i] * s.momentum + share;
    }
    std::fill_n(gradient + start, count, 0.0f);
    const double norm = std::max(std::sqrt(kernels.sumOfSquares(pool, iteration.x, count)), Muon::kLeastNorm);
    kernels.scaleAdd(pool, iteration.x, iteration.x, nullptr, static_cast<float>(1 / norm), count);
    for (size_t i = 0; i < Muon::kIterations; i++) iteration.advance();
    const float rate = s.rateFor(rows, columns), decay = 1 - s.learningRate * s.weightDecay;
    for (size_t i = 0; i < count; i++) weights[start + i] = weights[start + i] * decay - iteration.x[i] * rate;
  };

  // Many blocks go one to a thread, and a few have all threads in turn. The bits are the same.
  if (blocks.size() >= 4 * workers.threads()) {
    workers.reserve(floats);
    workers.runNested(blocks.size(), starts.back() * columns, step);
    return;
  }
  const Loan loan{arena, arena.allocate(floats)};
  for (size_t block = 0; block < blocks.size(); block++) step(block, arena.find(loan.handle)->data, workers);
}

}  // namespace temperkit
