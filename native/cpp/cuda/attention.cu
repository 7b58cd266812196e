// Grouped-query attention on the tensor cores, over a forest of tokens or a paged cache, with an online softmax.
//
// A query gets the same bits in training, in a prompt and in decoding. Tiles of keys start at multiples of their size,
// by position, and a key that the query does not see adds an exact zero. Each stretch of 256 positions has a softmax of
// its own, and the stretches are merged in order: as a block goes, or afterwards where each had a block to itself.
#include "attention_tiles.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

constexpr unsigned kStretch = 256;
// A sequence with more new tokens is reading a prompt, which has too many sums to keep for each stretch.
constexpr size_t kMostSplitTokens = 16;
// Below any score, and finite, so that a softmax with no keys yet has no NaN.
constexpr float kNoScore = -3e38f;

// Scores are in base 2.
struct Softmax {
  float top = kNoScore, total = 0;
};

// Takes a later stretch into `whole`, and then merges their weighted sums of values.
struct Merge {
  float kept, added;

  __device__ Merge(Softmax& whole, Softmax stretch) {
    const float top = fmaxf(whole.top, stretch.top);
    kept = exp2Fast(whole.top - top), added = exp2Fast(stretch.top - top);
    whole = {top, (*this)(whole.total, stretch.total)};
  }

  __device__ float operator()(float earlier, float later) const { return fmaf(earlier, kept, later * added); }
};

struct Attend {
  HeadLayout heads;
  // `logSums` may be null.
  float *y, *logSums;
  const float* qkv;
  PagedKeys keys;
  const QueryTile* tiles = nullptr;
  // With a block for each stretch: [slots, stretches], and the sums [slots, stretches, size].
  Softmax* softmaxes = nullptr;
  float* sums = nullptr;
  unsigned stretches = 1;
  bool isCausal = true;

  __device__ Span seenBy(const Chain& chain, unsigned query) const {
    const unsigned position = isCausal ? heads.positionOf(chain, query) : chain.count - 1;
    return {heads.firstSeen(position), position + 1};
  }
};

template <unsigned kSize>
struct Shared {
  static constexpr unsigned kKeys = kSize > 128 ? 16 : 64;

  Vectors<kSize, kBlockRows> queries;
  Pairs<kSize, kKeys> keys[2];
};

template <class Combine>
__device__ __forceinline__ float acrossRow(float value, Combine combine) {
  value = combine(value, __shfl_xor_sync(kWholeWarp, value, 1));
  return combine(value, __shfl_xor_sync(kWholeWarp, value, 2));
}

// Turns one of the lane's two rows of dots into weights. `softmax.total` is this lane's share.
template <unsigned kTiles, unsigned kUnits>
__device__ __forceinline__ void weigh(float (&dots)[kTiles][4], float (&sums)[kUnits][4], Softmax& softmax,
                                      unsigned half, unsigned firstKey, Span seen, float scale) {
  float top = softmax.top, total = 0;
#pragma unroll
  for (unsigned i = 0; i < 2 * kTiles; i++) {
    float& score = dots[i / 2][2 * half + i % 2];
    score = seen.has(firstKey + columnOf(i / 2, i)) ? score * scale : -INFINITY;
    top = fmaxf(top, score);
  }
  top = acrossRow(top, Max{});
#pragma unroll
  for (unsigned i = 0; i < 2 * kTiles; i++) {
    float& score = dots[i / 2][2 * half + i % 2];
    total += score = exp2Fast(score - top);
  }
  const float kept = exp2Fast(softmax.top - top);
  softmax = {top, fmaf(softmax.total, kept, total)};
#pragma unroll
  for (unsigned i = 0; i < 2 * kUnits; i++) sums[i / 2][2 * half + i % 2] *= kept;
}

// Between stretches the merged sums wait in y, since the registers have no room for them.
template <unsigned kUnits>
__device__ __forceinline__ void endStretch(const Attend& p, size_t slot, float (&sums)[kUnits][4], unsigned half,
                                           Softmax& whole, Softmax stretch, bool isFirst, bool isLast) {
  const unsigned size = p.heads.size;
  if (p.softmaxes) {
    const size_t at = slot * p.stretches + blockIdx.x % p.stretches;
    if (lane() % 4 == 0) p.softmaxes[at] = stretch;
    return storeRow(p.sums + at * size, sums, half, size);
  }
  const Merge merge(whole, stretch);
  const float factor = isLast ? 1 / whole.total : 1;
  forOwnFeatures(sums, half, size, [&](unsigned pair, float& a, float& b) {
    const float2 earlier = isFirst ? float2{} : reinterpret_cast<const float2*>(p.y + slot * size)[pair];
    a = merge(earlier.x, a) * factor, b = merge(earlier.y, b) * factor;
  });
  storeRow(p.y + slot * size, sums, half, size);
  if (isLast && p.logSums && lane() % 4 == 0) p.logSums[slot] = whole.top / kLog2E + logf(whole.total);
}

template <unsigned kSize>
__global__ void __launch_bounds__(kAttentionThreads) attendKernel(Attend p) {
  constexpr unsigned kKeys = Shared<kSize>::kKeys, kUnits = kSize / kUnit;
  auto& shared = *reinterpret_cast<Shared<kSize>*>(dynamicShared());
  const HeadLayout& heads = p.heads;
  const QueryTile tile = p.tiles[blockIdx.x / p.stretches / heads.keys];
  const unsigned head = blockIdx.x / p.stretches % heads.keys, last = tile.first + tile.count - 1;
  unsigned begin = p.seenBy(tile.chain, tile.first).first / kKeys * kKeys, end = p.seenBy(tile.chain, last).end;
  if (p.softmaxes) {
    const unsigned first = blockIdx.x % p.stretches * kStretch;
    begin = larger(begin, first), end = smaller(end, first + kStretch);
    if (begin >= end) return;
  }

  const unsigned liveRows = roundUp(tile.count, 16);
  for (unsigned i = threadIdx.x; i < liveRows * kUnits; i += kAttentionThreads) {
    const float* query = p.qkv + heads.queryAt(tile.chain, head, smaller(tile.first + i / kUnits, last));
    shared.queries[i / kUnits][i % kUnits] = toBf16(floatsAt(query, i % kUnits, heads.size));
  }
  const Span seen[] = {p.seenBy(tile.chain, tile.first + ownRow(0)), p.seenBy(tile.chain, tile.first + ownRow(1))};
  float sums[kUnits][4] = {};
  Softmax stretches[2], wholes[2];
  const auto pairAt = [&](unsigned position) { return p.keys.at(tile.chain.table, head, position); };
  sweep(shared.keys, begin, end, heads.units, pairAt, [&](unsigned first, const Pairs<kSize, kKeys>& keys) {
    if (warp() * 16 >= liveRows) return;
    float dots[kKeys / 8][4] = {};
    addDots<kSize, kKeys>(dots, shared.queries, keys.parts[0]);
#pragma unroll
    for (unsigned half = 0; half < 2; half++) {
      weigh(dots, sums, stretches[half], half, first, seen[half], heads.scale * kLog2E);
    }
    addWeighted<kSize, kKeys>(sums, dots, keys.parts[1]);

    const bool isFirst = first / kStretch == begin / kStretch, isLast = first + kKeys >= end;
    if (!isLast && (first + kKeys) % kStretch != 0) return;
#pragma unroll
    for (unsigned half = 0; half < 2; half++) {
      const Softmax stretch{stretches[half].top, acrossRow(stretches[half].total, Sum{})};
      const size_t slot = heads.slotOf(tile.chain, head, tile.first + ownRow(half));
      if (ownRow(half) < tile.count) endStretch(p, slot, sums, half, wholes[half], stretch, isFirst, isLast);
      stretches[half] = {};
    }
#pragma unroll
    for (unsigned i = 0; i < 4 * kUnits; i++) sums[i / 4][i % 4] = 0;
  });
}

template <unsigned kSize>
void launchAttend(const Call& call, const Attend& p, size_t tiles) {
  launch(call, {tiles * p.heads.keys * p.stretches, kAttentionThreads, sizeof(Shared<kSize>)}, attendKernel<kSize>, p);
}

void attend(const Call& call, Attend p, const std::vector<QueryTile>& tiles) {
  p.tiles = call.upload(tiles);
  withPaddedSize(p.heads.size, [&](auto size) { launchAttend<decltype(size)::value>(call, p, tiles.size()); });
}

// Of a new token: its position, and where its sequence starts in the list of pages.
struct Place {
  uint32_t position, table;
};

void mergeStretches(const Call& call, Attend p, const Place* places, size_t tokens) {
  forEach(call, tokens * p.heads.queries * p.heads.size, [=] __device__(size_t i) {
    const size_t slot = i / p.heads.size;
    const unsigned position = places[slot / p.heads.queries].position;
    Softmax whole;
    float sum = 0;
    for (unsigned stretch = p.heads.firstSeen(position) / kStretch; stretch <= position / kStretch; stretch++) {
      const size_t at = slot * p.stretches + stretch;
      sum = Merge(whole, p.softmaxes[at])(sum, p.sums[at * p.heads.size + i % p.heads.size]);
    }
    p.y[i] = sum * (1 / whole.total);
  });
}

// Unit `i` of the pairs [tokens, key heads].
__device__ uint4 roundedKeyUnit(const float* qkv, const HeadLayout& heads, size_t i) {
  const size_t pair = i / (2 * heads.units);
  const float* vector = qkv + heads.pairAt(pair / heads.keys, pair % heads.keys, i / heads.units % 2);
  return toBf16(floatsAt(vector, i % heads.units, heads.size));
}

}  // namespace

PagedKeys roundKeys(Call& call, const float* qkv, HeadLayout heads, size_t tokens, const std::vector<uint32_t>& paths) {
  const size_t rowUnits = heads.keys * 2 * heads.units;
  uint4* pairs = call.borrow<uint4>(tokens * rowUnits);
  forEach(call, tokens * rowUnits, [=] __device__(size_t i) { pairs[i] = roundedKeyUnit(qkv, heads, i); });
  std::vector<uint4*> pages(paths.size());
  for (size_t i = 0; i < paths.size(); i++) pages[i] = pairs + paths[i] * rowUnits;
  return {call.upload(pages), 0, 2 * heads.units};
}

size_t tokenWords(const Heads& heads) { return heads.keys * roundUp(heads.size, kUnit); }

void fullAttention(Workers& workers, float* y, const float* qkv, Attention heads, size_t tokens) {
  Call call(workers);
  std::vector<uint32_t> rows(tokens);
  std::iota(rows.begin(), rows.end(), 0);
  Attend p{HeadLayout(heads), y, nullptr, qkv, roundKeys(call, qkv, HeadLayout(heads), tokens, rows)};
  p.isCausal = false;
  attend(call, p, queryTilesOf({{0, 0, unsigned(tokens), 0}}, p.heads.group));
}

void attention(Workers& workers, float* y, float* logSums, const float* qkv, Attention heads, const Forest& forest) {
  Call call(workers);
  const ForestChains cut(forest);
  const Attend p{HeadLayout(heads), y, logSums, qkv, roundKeys(call, qkv, HeadLayout(heads), forest.tokens, cut.paths)};
  attend(call, p, queryTilesOf(cut.chains, p.heads.group));
}

void cachedAttention(Workers& workers, float* y, const float* qkv, Attention heads, const CachedBatch& batch) {
  std::vector<Chain> chains;
  std::vector<Place> hostPlaces;
  std::vector<float*> pages;
  for (size_t r = 0; r < batch.runCount; r++) {
    const Run run = batch.runs[r];
    if (r == 0 || batch.pages[r] != batch.pages[r - 1]) {
      chains.push_back({unsigned(run.row), unsigned(run.position), 0, unsigned(pages.size())});
    }
    Chain& chain = chains.back();
    chain.count += run.count;
    pages.insert(pages.end(), batch.pages[r] + (pages.size() - chain.table),
                 batch.pages[r] + divideUp(run.position + run.count, batch.pageTokens));
    for (size_t i = 0; i < run.count; i++) hostPlaces.push_back({uint32_t(run.position + i), chain.table});
  }
  Call call(workers);
  const unsigned pairUnits = 2 * HeadLayout(heads).units, pageBits = __builtin_ctzll(batch.pageTokens);
  Attend p{
      HeadLayout(heads), y, nullptr, qkv, {reinterpret_cast<uint4* const*>(call.upload(pages)), pageBits, pairUnits}};
  const Place* places = call.upload(hostPlaces);
  const size_t slots = batch.tokens * heads.queries;
  forEach(call, batch.tokens * heads.keys * pairUnits, [=] __device__(size_t i) {
    const Place place = places[i / pairUnits / p.heads.keys];
    p.keys.at(place.table, i / pairUnits % p.heads.keys, place.position)[i % pairUnits] =
        roundedKeyUnit(p.qkv, p.heads, i);
  });

  const std::vector<QueryTile> tiles = queryTilesOf(chains, p.heads.group);
  // Split the keys where the queries alone would leave the GPU idle.
  const bool splits = batch.longest > kStretch && tiles.size() * heads.keys < 4 * call.stream.multiprocessors &&
                      batch.tokens <= kMostSplitTokens * chains.size();
  if (splits) {
    p.stretches = divideUp(batch.longest, kStretch);
    p.softmaxes = call.borrow<Softmax>(slots * p.stretches);
    p.sums = call.borrow<float>(slots * p.stretches * heads.size);
  }
  attend(call, p, tiles);
  if (splits) mergeStretches(call, p, places, batch.tokens);
}

}  // namespace temperkit::cuda
