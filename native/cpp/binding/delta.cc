// Kimi Delta Attention.
#include "../forest.h"
#include "arguments.h"

namespace temperkit {
namespace {

DeltaShape readShape(Arguments& a) {
  return {a.size("heads", 1, 4096), a.size("headSize", 1, a.mostHeadSize()), a.size("taps", 1, kMostTaps)};
}

DeltaLayer readLayer(Arguments& a) {
  const DeltaShape shape = readShape(a);
  return {shape,
          static_cast<float>(a.real("floor")),
          static_cast<float>(a.real("epsilon")),
          a.buffer("convolution", 3 * shape.width() * shape.taps),
          a.buffer("logRates", shape.heads),
          a.buffer("gain", shape.size)};
}

DeltaRows<const float> readRows(Arguments& a, const DeltaShape& shape, size_t tokens) {
  return {a.buffer("qkvb", tokens * shape.stride()), a.buffer("forget", tokens * shape.width()),
          a.buffer("gate", tokens * shape.width())};
}

Napi::Value deltaStateFloats(Arguments& a) { return a.number(static_cast<double>(readShape(a).stateWords())); }
Napi::Value deltaPageFloats(Arguments& a) { return a.number(static_cast<double>(readShape(a).pageWords())); }

Napi::Value deltaAttention(Arguments& a) {
  const DeltaLayer layer = readLayer(a);
  const SlottedForest forest(a.parents());
  const size_t tokens = forest.view.tokens;
  float *y = a.buffer("y", tokens * layer.width()), *saved = a.buffer("saved", 2 * tokens * layer.width());
  a.kernels.delta->forward(a.workers, y, saved, readRows(a, layer, tokens), layer, forest.view);
  return a.nothing();
}

Napi::Value deltaAttentionGrad(Arguments& a) {
  const DeltaLayer layer = readLayer(a);
  const SlottedForest forest(a.parents());
  const size_t tokens = forest.view.tokens, floats = tokens * layer.width();
  const DeltaRows<float> out{a.buffer("dQkvb", tokens * layer.stride()), a.buffer("dForget", floats),
                             a.buffer("dGate", floats)};
  const DeltaWeightGrads grads{a.optionalBuffer("dConvolution", 3 * layer.width() * layer.taps),
                               a.optionalBuffer("dLogRates", layer.heads), a.optionalBuffer("dGain", layer.size)};
  const float *dy = a.buffer("dy", floats), *saved = a.buffer("saved", 2 * floats);
  a.kernels.delta->backward(a.workers, out, grads, dy, saved, readRows(a, layer, tokens), layer, forest.view);
  return a.nothing();
}

Napi::Value cachedDeltaAttention(Arguments& a) {
  const DeltaLayer layer = readLayer(a);
  const auto lengths = a.indices("lengths", 0, size_t{1} << 24);
  const auto handles = a.doubles("buffers");
  if (lengths.size() % 3 != 0) a.fail("lengths must hold three numbers a sequence");
  size_t next = 0, tokens = 0;
  const auto take = [&](const char* name, size_t floats, bool needed) -> float* {
    if (next == handles.length) a.fail("buffers has too few entries for these lengths");
    const double handle = handles.data[next++];
    return handle == 0 && !needed ? nullptr : a.resolve(name, handle, floats);
  };

  std::vector<DeltaFeed> feeds;
  // Never outgrown, so the feeds may point into it.
  std::vector<DeltaPage> pages;
  pages.reserve(handles.length);
  for (size_t i = 0; i < lengths.size(); i += 3) {
    const size_t position = lengths[i], replayed = lengths[i + 1], count = lengths[i + 2];
    if (position % kPageTokens + replayed > kPageTokens) a.fail("the replayed tokens must lie in one page");
    if (tokens + count > size_t{1} << 28) a.fail("lengths add up to too many tokens");
    feeds.push_back({position, replayed, tokens, count, take("a state", layer.stateWords(), position > 0),
                     take("a state", layer.stateWords(), true), pages.data() + pages.size()});
    const size_t first = position / kPageTokens;
    for (size_t page = first; page < divideUp(position + replayed + count, kPageTokens); page++) {
      pages.push_back({take("a page", layer.pageWords(), page == first && replayed > 0),
                       take("a checkpoint", layer.stateWords(), false)});
    }
    tokens += count;
  }
  float* y = a.buffer("y", tokens * layer.width());
  a.kernels.delta->cached(a.workers, y, readRows(a, layer, tokens), layer, feeds.data(), feeds.size());
  return a.nothing();
}

}  // namespace

std::vector<Binding> deltaBindings() {
  return {{"deltaStateFloats", deltaStateFloats},
          {"deltaPageFloats", deltaPageFloats},
          {"deltaAttention", deltaAttention},
          {"deltaAttentionGrad", deltaAttentionGrad},
          {"cachedDeltaAttention", cachedDeltaAttention}};
}

}  // namespace temperkit
