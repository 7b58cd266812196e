// Attention over forests and over caches, and the rest of an image encoder.
#include <cmath>
#include <numeric>

#include "../encoder.h"
#include "../forest.h"
#include "../gpu_kernels.h"
#include "../memory.h"
#include "rig.h"

namespace temperkit::check {
namespace {

// Sequences in a paged cache.
class Cache {
 public:
  Cache(Rig& r, Attention heads, const Cases::Shape& lengths)
      : r_(r),
        heads_(heads),
        pageTokens_(r.k.gpu && heads.queries % 4 != 2 ? 64 : kPageTokens),
        pages_(lengths.size()) {
    for (size_t i = 0; i < lengths.size(); i++) {
      // A page is not cleared before use.
      const std::vector<float> stale(pageWordsOf(r.k, heads, pageTokens_), r.k.gpu ? kAllOnes : 0);
      while (pages_[i].size() * pageTokens_ < lengths[i]) pages_[i].push_back(r.upload(stale));
    }
  }

  // Each sequence's tokens from its `starts` to its `ends`, cut into runs as the binding does it.
  void feed(float* y, const float* qkv, const Cases::Shape& starts, const Cases::Shape& ends) {
    std::vector<Run> runs;
    std::vector<float* const*> tables;
    size_t rows = 0, longest = 0;
    for (size_t i = 0; i < pages_.size(); i++) {
      for (size_t done = starts[i]; done < ends[i]; rows += runs.back().count, done += 32) {
        runs.push_back({rows, std::min<size_t>(32, ends[i] - done), done});
        tables.push_back(pages_[i].data());
      }
      longest = std::max(longest, ends[i]);
    }
    const bool isChained = runs.size() > 1 && rows > runs.size();
    r_.k.cachedAttention(r_.workers, y, qkv, heads_,
                         {rows, longest, runs.data(), tables.data(), runs.size(), isChained, pageTokens_});
  }

 private:
  Rig& r_;
  Attention heads_;
  size_t pageTokens_;
  std::vector<std::vector<float*>> pages_;
};

// One sequence as a forest, and then through a cache: a prompt, a few tokens at once, and single ones.
void addBitEquality(Cases& c, const Cases::Shape& s) {
  const Attention heads{{s[0], s[1], s[2]}, s[4], 1 / std::sqrt(static_cast<float>(s[2]))};
  const size_t tokens = s[3], width = heads.keyOffset(0);
  c.add("attention, same bits", s, kExact, [=](Rig& r) {
    std::vector<int32_t> parents(tokens);
    std::iota(parents.begin(), parents.end(), -1);
    const float* qkv = r.input(tokens * heads.stride(), -2, 2);
    float *trained = r.zeros(tokens * width), *sampled = r.zeros(tokens * width);
    r.k.attention(r.workers, trained, r.zeros(tokens * heads.queries), qkv, heads, OwnedForest(parents).view());
    Cache cache(r, heads, {tokens});
    size_t start = 0;
    for (const size_t end : {size_t{21}, tokens - 7, tokens - 2, tokens - 1, tokens}) {
      cache.feed(sampled + start * width, qkv + start * heads.stride(), {start}, {end});
      start = end;
    }
    r.recordDifferences("the cache's y", sampled, trained, tokens * width);
  });
}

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
    c.add(isBackward ? "attentionGrad" : "attention", s, kBf16, [=](Rig& r) {
      const OwnedForest forest(r.forest(lengthsOf(s)));
      const float *qkv = r.rounded(floats, -2, 2), *dy = r.rounded(queries * heads.size);
      float *y = r.output("y", queries * heads.size), *logSums = r.output("logSums", queries);
      float* dqkv = r.output("dqkv", floats);
      const auto forward = [&] { r.k.attention(r.workers, y, logSums, qkv, heads, forest.view()); };
      if (isBackward) forward();
      r.run({8.0 * floats, operations * (isBackward ? 2.5 : 1), true}, [&] {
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
  c.add("cachedAttention", s, kBf16, [=](Rig& r) {
    const Cases::Shape lengths = lengthsOf(s);
    Cases::Shape prompts = lengths;
    for (size_t& length : prompts) length--;
    Cache cache(r, heads, lengths);
    float *qkv = r.rounded(floats, -2, 2), *last = r.rounded(lengths.size() * heads.stride());
    float *y = r.output("y", queries * heads.size),
          *yLast = r.output("the last y", lengths.size() * heads.keyOffset(0));
    cache.feed(y, qkv, Cases::Shape(lengths.size()), prompts);
    r.run({4.0 * tokens * heads.keys * heads.size}, [&] { cache.feed(yLast, last, prompts, lengths); });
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
  c.add("fullAttention", s, kBf16, [=](Rig& r) {
    float *qkv = r.rounded(floats, -2, 2), *y = r.output("y", tokens * heads.keyOffset(0));
    r.run({8.0 * floats, 4.0 * tokens * tokens * heads.keyOffset(0), true},
          [&] { r.k.encoder->fullAttention(r.workers, y, qkv, heads, tokens); });
  });
}

}  // namespace

void addAttentionCases(Cases& c) {
  const size_t n = c.shrunk(1024), heads = c.large > 8 ? 4 : 16;
  const auto forests =
      c.pick({{2, 1, 8}, {1, 1, 2, 1}, {6, 2, 10, 5, 1, 37}, {2, 1, 136, 150, 17}, {3, 1, 72, 290, 66}},
             {{heads, heads / 2, 128, 4 * n}, {heads, heads / 2, 128, n, n, n, n, n, n, n, n}});
  for (const auto& s : forests) addAttention(c, s);
  // The tokens, and the window.
  for (const auto& s : c.pick({{2, 1, 12, 515, 9999}, {1, 1, 128, 530, 270}, {2, 2, 200, 259, 300}},
                              {{heads, heads / 2, 128, 2 * n + 30, 9999}})) {
    addBitEquality(c, s);
  }
  for (const auto& s : c.pick({{2, 2, 8, 1}, {6, 2, 10, 37}, {1, 1, 136, 270}}, {{12, 12, 64, n}})) addEncoder(c, s);
}

}  // namespace temperkit::check
