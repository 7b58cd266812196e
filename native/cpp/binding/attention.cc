// Attention. The bindings cut a batch into runs, which are the kernels' units of work.
#include <algorithm>
#include <cmath>

#include "../forest.h"
#include "arguments.h"

namespace temperkit {
namespace {

// Short enough that one sequence keeps several threads busy.
constexpr size_t kCachedRunTokens = 32;

// One optional argument.
size_t readPageTokens(Arguments& a) {
  const size_t tokens =
      a.skipsOptional() ? kPageTokens : a.size("pageTokens", kPageTokens, a.kernels.gpu ? 256 : kPageTokens);
  if (tokens & (tokens - 1)) a.fail("pageTokens must be a power of two");
  return tokens;
}

Napi::Value pageFloats(Arguments& a) {
  const Heads heads = a.heads();
  return a.number(static_cast<double>(pageWordsOf(a.kernels, heads, readPageTokens(a))));
}

Napi::Value rotate(Arguments& a) {
  const Heads heads = a.heads();
  const size_t rows = a.size("rows");
  const auto sign = static_cast<float>(a.real("sign"));
  float* out = a.buffer("out", rows * heads.stride());
  const float* qkv = a.buffer("qkv", rows * heads.stride());
  const double table = a.real("table");
  const size_t rotated = a.skipsOptional() ? heads.size : a.size("rotated", 2, heads.size);
  if (rotated % 2 != 0) a.fail("rotated must be even");
  a.kernels.rotate(a.workers, out, qkv, a.resolve("table", table, rows * rotated), rows, heads, rotated, sign);
  return a.nothing();
}

// Two optional arguments: the window and the scale.
Attention readAttention(Arguments& a, Heads heads) {
  const size_t window = a.skipsOptional() ? SIZE_MAX : a.size("window", 1);
  const float usual = 1 / std::sqrt(static_cast<float>(heads.size));
  return {heads, window, a.skipsOptional() ? usual : static_cast<float>(a.real("scale"))};
}

Napi::Value attention(Arguments& a) {
  const Heads heads = a.heads();
  const OwnedForest owned(a.parents());
  const Forest forest = owned.view();
  const size_t queries = forest.tokens * heads.queries;
  float *y = a.buffer("y", queries * heads.size), *logSums = a.buffer("logSums", queries);
  const float* qkv = a.buffer("qkv", forest.tokens * heads.stride());
  a.kernels.attention(a.workers, y, logSums, qkv, readAttention(a, heads), forest);
  return a.nothing();
}

template <bool In16Bits>
Napi::Value attentionGrad(Arguments& a) {
  const Heads heads = a.heads();
  if (In16Bits && heads.size % kBlock != 0) a.fail("headSize must be a multiple of 32");
  const OwnedForest owned(a.parents());
  const Forest forest = owned.view();
  const size_t queries = forest.tokens * heads.queries, floats = forest.tokens * heads.stride();
  float* dqkv = a.buffer("dqkv", floats);
  const float *dy = a.buffer("dy", queries * heads.size), *y = a.buffer("y", queries * heads.size);
  const float *logSums = a.buffer("logSums", queries), *qkv = a.buffer("qkv", floats);
  (In16Bits ? a.backward16().attentionGrad : a.kernels.attentionGrad)(a.workers, dqkv, dy, y, logSums, qkv,
                                                                      readAttention(a, heads), forest);
  return a.nothing();
}

Napi::Value cachedAttention(Arguments& a) {
  const Heads heads = a.heads();
  const auto lengths = a.indices("lengths", 0, size_t{1} << 24);
  const auto handles = a.doubles("pages");
  const double y = a.real("y"), qkv = a.real("qkv");
  const Attention attention = readAttention(a, heads);
  CachedBatch batch{};
  batch.pageTokens = readPageTokens(a);
  const auto pages = a.resolveAll("pages", handles, pageWordsOf(a.kernels, heads, batch.pageTokens));
  if (lengths.size() % 2 != 0) a.fail("lengths must hold two numbers a sequence");

  std::vector<Run> runs;
  std::vector<float* const*> tables;
  size_t firstPage = 0;
  for (size_t i = 0; i < lengths.size(); i += 2) {
    const size_t cached = lengths[i], fresh = lengths[i + 1], needed = divideUp(cached + fresh, batch.pageTokens);
    if (firstPage + needed > pages.size()) a.fail("pages has too few entries for these lengths");
    for (size_t done = 0; done < fresh; done += kCachedRunTokens) {
      runs.push_back({batch.tokens + done, std::min(kCachedRunTokens, fresh - done), cached + done});
      tables.push_back(pages.data() + firstPage);
    }
    firstPage += needed;
    batch.tokens += fresh;
    batch.longest = std::max(batch.longest, cached + fresh);
    batch.chained |= fresh > kCachedRunTokens;
  }
  batch.runs = runs.data();
  batch.pages = tables.data();
  batch.runCount = runs.size();
  float* out = a.resolve("y", y, batch.tokens * heads.queries * heads.size);
  a.kernels.cachedAttention(a.workers, out, a.resolve("qkv", qkv, batch.tokens * heads.stride()), attention, batch);
  return a.nothing();
}

}  // namespace

std::vector<Binding> attentionBindings() {
  return {{"pageFloats", pageFloats},
          {"rotate", rotate},
          {"attention", attention},
          {"attentionGrad", attentionGrad<false>},
          {"attentionGrad16", attentionGrad<true>},
          {"cachedAttention", cachedAttention}};
}

}  // namespace temperkit
