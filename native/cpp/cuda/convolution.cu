#include "groups.h"
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

void convolve(Workers& workers, float* y, const float* const* hostInputs, Convolution c) {
  Call call(workers);
  const float* const* inputs = call.upload(hostInputs, c.rows * c.taps);
  forEach(call, c.rows * c.width, [=] __device__(size_t item) {
    const size_t row = item / c.width, i = item % c.width;
    float sum = 0;
    for (size_t tap = 0; tap < c.taps; tap++) {
      const float* input = inputs[row * c.taps + tap];
      if (input) sum += input[i] * c.weights[i * c.taps + tap];
    }
    y[item] = sum;
  });
}

void convolveGrad(Workers& workers, float* dx, float* dWeights, const float* dy, const float* x, const int32_t* parents,
                  Convolution c) {
  // The row that each tap of each row reads, or one past the last.
  std::vector<int32_t> hostSources(c.rows * c.taps, c.rows);
  for (size_t row = 0; row < c.rows; row++) {
    auto token = static_cast<int32_t>(row);
    for (size_t tap = c.taps; tap-- > 0 && token >= 0; token = parents[token]) hostSources[row * c.taps + tap] = token;
  }
  Call call(workers);
  // Every row reads itself, so group i is that of row i.
  const Groups sorted(hostSources.data(), hostSources.size());
  const Group* groups = call.upload(sorted.all);
  const uint32_t* readers = call.upload(sorted.order);
  const int32_t* sources = call.upload(hostSources);
  forEach(call, c.rows * c.width, [=] __device__(size_t item) {
    const Group group = groups[item / c.width];
    const size_t i = item % c.width;
    float sum = 0;
    for (const uint32_t* reader = readers + group.first; reader < readers + group.first + group.count; reader++) {
      sum += dy[*reader / c.taps * c.width + i] * c.weights[i * c.taps + *reader % c.taps];
    }
    dx[item] = sum;
  });
  addColumnSums(call, dWeights, c.rows, c.width * c.taps, [=] __device__(size_t row, size_t weight) -> float {
    const size_t i = weight / c.taps, source = sources[row * c.taps + weight % c.taps];
    return source < c.rows ? dy[row * c.width + i] * x[source * c.width + i] : 0;
  });
}

}  // namespace

const ConvolutionKernels convolutionKernels = {convolve, convolveGrad};

}  // namespace temperkit::cuda
