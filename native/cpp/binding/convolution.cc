// The short convolution. Its cache is the inputs themselves, in pages of [16 tokens, width].
#include "../convolution.h"

#include "../delta.h"
#include "../memory.h"
#include "arguments.h"

namespace temperkit {
namespace {

// Three arguments: width, taps, weights. It has no rows yet.
Convolution readConvolution(Arguments& a) {
  const size_t width = a.size("width", 1), taps = a.size("taps", 1, kMostTaps);
  return {0, width, taps, a.buffer("weights", width * taps)};
}

Napi::Value convolve(Arguments& a) {
  Convolution c = readConvolution(a);
  const auto parents = a.parents();
  c.rows = parents.size();
  float* y = a.buffer("y", c.rows * c.width);
  const auto inputs = tapsInForest(a.buffer("x", c.rows * c.width), parents.data(), c);
  a.kernels.convolution->forward(a.workers, y, inputs.data(), c);
  return a.nothing();
}

Napi::Value convolveGrad(Arguments& a) {
  Convolution c = readConvolution(a);
  const auto parents = a.parents();
  c.rows = parents.size();
  float *dx = a.buffer("dx", c.rows * c.width), *dWeights = a.optionalBuffer("dWeights", c.width * c.taps);
  const float *dy = a.buffer("dy", c.rows * c.width), *x = a.buffer("x", c.rows * c.width);
  a.kernels.convolution->backward(a.workers, dx, dWeights, dy, x, parents.data(), c);
  return a.nothing();
}

Napi::Value cachedConvolve(Arguments& a) {
  Convolution c = readConvolution(a);
  const auto lengths = a.indices("lengths", 0, size_t{1} << 24);
  const auto pages = a.buffers("pages", kPageTokens * c.width);
  if (lengths.size() % 2 != 0) a.fail("lengths must hold two numbers a sequence");
  std::vector<float*> kept;
  std::vector<const float*> inputs;
  for (size_t i = 0, firstPage = 0; i < lengths.size(); i += 2) {
    const size_t cached = lengths[i], end = cached + lengths[i + 1], needed = divideUp(end, kPageTokens);
    if (firstPage + needed > pages.size()) a.fail("pages has too few entries for these lengths");
    const auto rowAt = [&](size_t at) { return pages[firstPage + at / kPageTokens] + at % kPageTokens * c.width; };
    for (size_t position = cached; position < end; position++) {
      kept.push_back(rowAt(position));
      for (size_t age = c.taps; age-- > 0;) inputs.push_back(age <= position ? rowAt(position - age) : nullptr);
    }
    firstPage += needed;
  }
  c.rows = kept.size();
  float* y = a.buffer("y", c.rows * c.width);
  const float* x = a.buffer("x", c.rows * c.width);
  a.kernels.memory->scatterRows(a.workers, kept.data(), x, c.rows, c.width);
  a.kernels.convolution->forward(a.workers, y, inputs.data(), c);
  return a.nothing();
}

}  // namespace

std::vector<Binding> convolutionBindings() {
  return {{"convolve", convolve}, {"convolveGrad", convolveGrad}, {"cachedConvolve", cachedConvolve}};
}

}  // namespace temperkit
