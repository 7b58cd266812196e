// The short convolution and delta attention, over forests and over caches.
#include "../convolution.h"
#include "../forest.h"
#include "rig.h"

namespace temperkit::check {
namespace {

// The first two sizes are the width and the taps.
void addConvolution(Cases& c, const Cases::Shape& s) {
  const Cases::Shape lengths(s.begin() + 2, s.end());
  for (const bool isBackward : {false, true}) {
    c.add(isBackward ? "convolveGrad" : "convolve", s, kRounding, [=](Rig& r) {
      const auto parents = r.forest(lengths);
      const Convolution shape{parents.size(), s[0], s[1], r.input(s[0] * s[1])};
      const size_t floats = shape.rows * shape.width;
      const float *x = r.input(floats), *dy = r.input(floats);
      float *out = r.output("out", floats), *dWeights = r.output("dWeights", s[0] * s[1]);
      const auto inputs = tapsInForest(x, parents.data(), shape);
      r.run({(isBackward ? 12.0 : 8.0) * floats}, [&] {
        isBackward ? r.k.convolution->backward(r.workers, out, dWeights, dy, x, parents.data(), shape)
                   : r.k.convolution->forward(r.workers, out, inputs.data(), shape);
      });
    });
  }
}

DeltaLayer layerOf(Rig& r, const DeltaShape& shape) {
  return {shape,
          shape.taps % 2 ? 0.0f : -5.0f,
          1e-3f,
          r.input(3 * shape.width() * shape.taps),
          r.input(shape.heads, -2, 0),
          r.input(shape.size)};
}

DeltaRows<const float> rowsOf(Rig& r, const DeltaShape& shape, size_t tokens) {
  return {r.input(tokens * shape.stride()), r.input(tokens * shape.width(), -4, 1), r.input(tokens * shape.width())};
}

// A sequence that is read, rolled back to inside its last page, and then goes on from there.
void feedTwice(Rig& r, const DeltaLayer& layer, size_t length) {
  const size_t kept = length - 1, start = kept / kPageTokens * kPageTokens, more = 3;
  std::vector<DeltaPage> pages;
  while (pages.size() * kPageTokens < kept + more)
    pages.push_back({r.zeros(layer.pageWords()), r.zeros(layer.stateWords())});
  float *state = r.zeros(layer.stateWords()), *y = r.output("y", length * layer.width());
  const DeltaFeed first{0, 0, 0, length, nullptr, state, pages.data()};
  r.k.delta->cached(r.workers, y, rowsOf(r, layer, length), layer, &first, 1);
  const DeltaPage* page = pages.data() + start / kPageTokens;
  const DeltaFeed second{start, kept - start, 0, more, start ? page[-1].checkpoint : nullptr, state, page};
  // Apart, since compilers differ in the order of a call's arguments, and both draw random numbers.
  float* later = r.output("y after a rollback", more * layer.width());
  r.k.delta->cached(r.workers, later, rowsOf(r, layer, more), layer, &second, 1);
}

void addDelta(Cases& c, const Cases::Shape& s) {
  const DeltaShape shape{s[0], s[1], s[2]};
  size_t tokens = 0;
  for (const size_t length : lengthsOf(s)) tokens += length;
  const size_t floats = tokens * shape.width();
  // The recurrence carries its rounding from token to token.
  constexpr double kRecurrent = 10 * kRounding;

  for (const bool isBackward : {false, true}) {
    c.add(isBackward ? "deltaAttentionGrad" : "deltaAttention", s, kRecurrent, [=](Rig& r) {
      const SlottedForest forest(r.forest(lengthsOf(s)));
      const DeltaLayer layer = layerOf(r, shape);
      const auto in = rowsOf(r, shape, tokens);
      float *y = r.output("y", floats), *saved = r.output("saved", 2 * floats), *dy = r.input(floats);
      const DeltaRows<float> out{r.output("dQkvb", tokens * shape.stride()), r.output("dForget", floats),
                                 r.output("dGate", floats)};
      const DeltaWeightGrads grads{r.output("dConvolution", 3 * shape.width() * shape.taps),
                                   r.output("dLogRates", shape.heads), r.output("dGain", shape.size)};
      const auto forward = [&] { r.k.delta->forward(r.workers, y, saved, in, layer, forest.view); };
      if (isBackward) forward();
      r.run({32.0 * floats, (isBackward ? 16.0 : 7.0) * floats * shape.size}, [&] {
        isBackward ? r.k.delta->backward(r.workers, out, grads, dy, saved, in, layer, forest.view) : forward();
      });
    });
  }
  c.add("cachedDeltaAttention", s, kRecurrent, [=](Rig& r) {
    const DeltaLayer layer = layerOf(r, shape);
    const size_t sequences = lengthsOf(s).size();
    const DeltaPage none{};
    std::vector<DeltaFeed> feeds;
    for (size_t i = 0; i < sequences; i++) {
      feedTwice(r, layer, lengthsOf(s)[i]);
      float* state = r.zeros(layer.stateWords());
      feeds.push_back({0, 0, i, 1, state, state, &none});
    }
    const auto in = rowsOf(r, shape, sequences);
    float* y = r.output("the batch's y", sequences * shape.width());
    r.run({8.0 * sequences * layer.stateWords()},
          [&] { r.k.delta->cached(r.workers, y, in, layer, feeds.data(), sequences); });
  });
}

}  // namespace

void addSequenceCases(Cases& c) {
  const size_t n = c.shrunk(1024), heads = c.large > 8 ? 4 : 32;
  for (const auto& s : c.pick({{8, 3}, {1, 1, 1}, {37, 3, 5, 1, 37}, {300, 4, 33}}, {{2 * n, 3, n, n, n, n}})) {
    addConvolution(c, s);
  }
  for (const auto& s :
       c.pick({{2, 8, 4}, {1, 1, 1, 1}, {3, 10, 4, 5, 1, 37}, {2, 40, 3, 33, 16}}, {{heads, 128, 4, n, n, n, n}})) {
    addDelta(c, s);
  }
}

}  // namespace temperkit::check
