// Attention, the short convolution and delta attention, over forests and over caches.
#include <cmath>

#include "../convolution.h"
#include "../encoder.h"
#include "../forest.h"
#include "../memory.h"
#include "rig.h"

namespace temperkit::check {
namespace {

// Three sizes, and then the tokens of each tree or sequence.
Cases::Shape lengthsOf(const Cases::Shape& s) { return {s.begin() + 3, s.end()}; }

void addAttention(Cases& c, const Cases::Shape& s) {
  // Odd lengths in the last place get a window, and rotate half of a head.
  const bool isPartial = s.size() > 4 && s.back() % 2 == 1;
  const Attention heads{
      {s[0], s[1], s[2]}, isPartial ? s[2] + 1 : SIZE_MAX, 0.9f / std::sqrt(static_cast<float>(s[2]))};
  const size_t rotated = isPartial ? s[2] / 4 * 2 : s[2];
  size_t tokens = 0;
  double operations = 0;
  for (const size_t length : lengthsOf(s)) tokens += length, operations += 2.0 * length * length * heads.keyOffset(0);
  const size_t floats = tokens * heads.stride(), queries = tokens * heads.queries;

  c.add("rotate", s, kRounding, [=](Rig& r) {
    float *qkv = r.input(floats), *table = r.input(tokens * heads.size), *out = r.output("out", floats);
    r.run({8.0 * floats}, [&] { r.k.rotate(r.workers, out, qkv, table, tokens, heads, rotated, tokens % 2 ? -1 : 1); });
  });
  for (const bool isBackward : {false, true}) {
    c.add(isBackward ? "attentionGrad" : "attention", s, kRounding, [=](Rig& r) {
      const OwnedForest forest(r.forest(lengthsOf(s)));
      const float *qkv = r.input(floats, -2, 2), *dy = r.input(queries * heads.size);
      float *y = r.output("y", queries * heads.size), *logSums = r.output("logSums", queries);
      float* dqkv = r.output("dqkv", floats);
      const auto forward = [&] { r.k.attention(r.workers, y, logSums, qkv, heads, forest.view()); };
      if (isBackward) forward();
      r.run({8.0 * floats, operations * (isBackward ? 2.5 : 1)}, [&] {
        isBackward ? r.k.attentionGrad(r.workers, dqkv, dy, y, logSums, qkv, heads, forest.view()) : forward();
      });
    });
  }

  std::vector<int32_t> rows;
  for (size_t row = tokens; row > 0; row -= std::min<size_t>(row, 3)) rows.push_back(static_cast<int32_t>(row - 1));
  const size_t laterFloats = rows.size() * heads.stride();
  for (const std::string kernel : {"swapQueries", "addKeys", "addKeysGrad"}) {
    c.add(kernel, s, kRounding, [=](Rig& r) {
      float *qkv = r.output("qkv", floats), *later = r.output("later", laterFloats),
            *dy = r.input(queries * heads.size);
      float *y = r.output("y", queries * heads.size), *logSums = r.output("logSums", queries);
      float *dqkv = r.output("dqkv", floats), *dLater = r.output("dLater", laterFloats);
      const Anchors anchors{rows.data(), rows.size()};
      r.run({12.0 * laterFloats}, [&] {
        if (kernel == "swapQueries") return r.k.memory->swapQueries(r.workers, qkv, later, heads, anchors);
        if (kernel == "addKeys") return r.k.unrolled->addKeys(r.workers, y, logSums, qkv, later, heads, anchors);
        r.k.unrolled->addKeysGrad(r.workers, dqkv, dLater, dy, y, logSums, qkv, later, heads, anchors);
      });
    });
  }

  // All but each sequence's last token, and then that one.
  c.add("cachedAttention", s, kRounding, [=](Rig& r) {
    const size_t sequences = lengthsOf(s).size();
    std::vector<std::vector<float*>> pages(sequences);
    std::vector<Run> prompts, lasts;
    std::vector<float* const*> promptTables, lastTables;
    size_t longest = 0;
    for (size_t i = 0, row = 0; i < sequences; i++) {
      const size_t length = lengthsOf(s)[i];
      while (pages[i].size() * kPageTokens < length) pages[i].push_back(r.zeros(heads.pageWords()));
      for (size_t done = 0; done + 1 < length; row += prompts.back().count, done += 32) {
        prompts.push_back({row, std::min<size_t>(32, length - 1 - done), done});
        promptTables.push_back(pages[i].data());
      }
      lasts.push_back({i, 1, length - 1});
      lastTables.push_back(pages[i].data());
      longest = std::max(longest, length);
    }
    float *qkv = r.input(floats, -2, 2), *last = r.input(sequences * heads.stride());
    float *y = r.output("y", queries * heads.size), *yLast = r.output("the last y", sequences * heads.keyOffset(0));
    r.k.cachedAttention(r.workers, y, qkv, heads,
                        {tokens - sequences, longest, prompts.data(), promptTables.data(), prompts.size(), true});
    r.run({8.0 * tokens * heads.keys * heads.size}, [&] {
      r.k.cachedAttention(r.workers, yLast, last, heads,
                          {sequences, longest, lasts.data(), lastTables.data(), sequences, false});
    });
  });
}

// The sizes are those of the heads, then the tokens.
void addEncoder(Cases& c, const Cases::Shape& s) {
  const Attention heads{{s[0], s[1], s[2]}, SIZE_MAX, 1 / std::sqrt(static_cast<float>(s[2]))};
  const size_t tokens = s[3], width = heads.stride(), floats = tokens * width;
  c.add("layerNorm", s, kRounding, [=](Rig& r) {
    const LayerNorm norm{tokens, width, 1e-6f, r.input(width), r.input(width)};
    float *x = r.input(floats, -1, 3), *y = r.output("y", floats);
    r.run({8.0 * floats}, [&] { r.k.encoder->layerNorm(r.workers, y, x, norm); });
  });
  c.add("gelu", s, kRounding, [=](Rig& r) {
    float *x = r.input(floats, -6, 6), *y = r.output("y", floats);
    r.run({8.0 * floats}, [&] { r.k.encoder->gelu(r.workers, y, x, floats); });
  });
  c.add("fullAttention", s, kRounding, [=](Rig& r) {
    float *qkv = r.input(floats, -2, 2), *y = r.output("y", tokens * heads.keyOffset(0));
    r.run({8.0 * floats, 4.0 * tokens * tokens * heads.keyOffset(0)},
          [&] { r.k.encoder->fullAttention(r.workers, y, qkv, heads, tokens); });
  });
}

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
  for (const auto& s : c.pick({{2, 1, 8}, {1, 1, 2, 1}, {6, 2, 10, 5, 1, 37}, {2, 1, 136, 150, 17}},
                              {{heads, heads / 4, 128, n, n, n, n}})) {
    addAttention(c, s);
  }
  for (const auto& s : c.pick({{2, 2, 8, 1}, {6, 2, 10, 37}, {2, 2, 136, 150}}, {{12, 12, 64, n}})) addEncoder(c, s);
  for (const auto& s : c.pick({{8, 3}, {1, 1, 1}, {37, 3, 5, 1, 37}, {300, 4, 33}}, {{2 * n, 3, n, n, n, n}})) {
    addConvolution(c, s);
  }
  for (const auto& s :
       c.pick({{2, 8, 4}, {1, 1, 1, 1}, {3, 10, 4, 5, 1, 37}, {2, 40, 3, 33, 16}}, {{heads, 128, 4, n, n, n, n}})) {
    addDelta(c, s);
  }
}

}  // namespace temperkit::check
