#include "../convolution.h"

#include "simd.h"

namespace temperkit::ISA {
namespace {

// The weights as [taps, width], so that a tap is a vector.
void transposeWeights(float* out, Convolution c) {
  for (size_t tap = 0; tap < c.taps; tap++) {
    for (size_t i = 0; i < c.width; i++) out[tap * c.width + i] = c.weights[i * c.taps + tap];
  }
}

void forward(Workers& workers, float* y, const float* const* inputs, Convolution c) {
  float* weights = workers.shared(c.taps * c.width);
  transposeWeights(weights, c);
  forRanges(workers, c.rows, c.taps * c.width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      forVectors(c.width, [&](size_t i, size_t n) {
        Vec sum{};
        for (size_t tap = 0; tap < c.taps; tap++) {
          const float* input = inputs[row * c.taps + tap];
          if (input) sum = fma(load(input + i, n), load(weights + tap * c.width + i, n), sum);
        }
        store(y + row * c.width + i, sum, n);
      });
    }
  });
}

// A task takes some columns of every row. A row of dx is written before its descendants add to it.
void backward(Workers& workers, float* dx, float* dWeights, const float* dy, const float* x, const int32_t* parents,
              Convolution c) {
  constexpr size_t kColumns = 256;
  float *weights = workers.shared(2 * c.taps * c.width), *sums = weights + c.taps * c.width;
  transposeWeights(weights, c);
  std::memset(sums, 0, c.taps * c.width * sizeof(float));
  workers.run(divideUp(c.width, kColumns), 8 * c.rows * c.taps * c.width, [&](size_t task, float*) {
    const size_t first = task * kColumns;
    for (size_t row = 0; row < c.rows; row++) {
      auto token = static_cast<int32_t>(row);
      for (size_t tap = c.taps; tap-- > 0 && token >= 0; token = parents[token]) {
        forVectors(least(kColumns, c.width - first), [&](size_t i, size_t n) {
          const size_t input = token * c.width + first + i, weight = tap * c.width + first + i;
          const Vec d = load(dy + row * c.width + first + i, n);
          store(sums + weight, fma(d, load(x + input, n), load(sums + weight, n)), n);
          store(dx + input, fma(d, load(weights + weight, n), tap + 1 < c.taps ? load(dx + input, n) : Vec{}), n);
        });
      }
    }
  });
  for (size_t i = 0; dWeights && i < c.width * c.taps; i++) dWeights[i] += sums[i % c.taps * c.width + i / c.taps];
}

}  // namespace

extern const ConvolutionKernels convolutionKernels;
const ConvolutionKernels convolutionKernels = {forward, backward};

}  // namespace temperkit::ISA
