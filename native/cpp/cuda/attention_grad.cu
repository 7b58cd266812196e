// Attention's gradient. One pass by queries and one by keys each compute the weights again, so that nothing is added
// from two blocks.
#include "attention_tiles.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// Of one query: the log of its softmax's normaliser in base 2, and dy · y.
struct alignas(8) Statistics {
  float logSum, mean;
};

struct Backward {
  HeadLayout heads;
  float* dqkv;
  PagedKeys keys;
  // Both are [key heads, tokens × group]. A query's pair is itself and its dy.
  uint4* queries;
  Statistics* statistics;
  size_t tokens;
  const QueryTile* queryTiles;
  const KeyTile* keyTiles;
  const Visitor* visitors;

  __device__ size_t indexOf(const Chain& chain, unsigned head, unsigned query) const {
    return (head * tokens + chain.row) * heads.group + query;
  }
  __device__ const uint4* queryPair(size_t index) const { return queries + index * 2 * heads.units; }

  // Turns query · key into the key's weight, and dy · value into the gradient of query · key.
  __device__ void differentiate(float& dot, float& dWeight, Statistics query, bool isSeen) const {
    dot = isSeen ? exp2Fast(dot * (heads.scale * kLog2E) - query.logSum) : 0;
    dWeight = dot * (dWeight - query.mean) * heads.scale;
  }
};

template <unsigned kSize>
struct Shared {
  static constexpr unsigned kOthers = kSize > 128 ? 16 : 32;

  Pairs<kSize, kBlockRows> own;
  Pairs<kSize, kOthers> others[2];
};

template <unsigned kSize>
__global__ void __launch_bounds__(kAttentionThreads) queryGradKernel(Backward p) {
  constexpr unsigned kKeys = Shared<kSize>::kOthers;
  auto& shared = *reinterpret_cast<Shared<kSize>*>(dynamicShared());
  const HeadLayout& heads = p.heads;
  const QueryTile tile = p.queryTiles[blockIdx.x / heads.keys];
  const unsigned head = blockIdx.x % heads.keys;
  const size_t index = p.indexOf(tile.chain, head, tile.first);
  shared.own.fetch(tile.count, heads.units, [&](unsigned row) { return p.queryPair(index + row); });

  const auto seenBy = [&](unsigned row) -> Span {
    const unsigned position = heads.positionOf(tile.chain, tile.first + row);
    return {heads.firstSeen(position), position + 1};
  };
  const unsigned rows[] = {smaller(ownRow(0), tile.count - 1), smaller(ownRow(1), tile.count - 1)};
  const Span seen[] = {seenBy(rows[0]), seenBy(rows[1])};
  const Statistics statistics[] = {p.statistics[index + rows[0]], p.statistics[index + rows[1]]};
  float dQueries[kSize / kUnit][4] = {};
  const auto pairAt = [&](unsigned position) { return p.keys.at(tile.chain.table, head, position); };
  const auto visit = [&](unsigned first, const Pairs<kSize, kKeys>& keys) {
    if (warp() * 16 >= tile.count) return;
    float dots[kKeys / 8][4] = {}, dDots[kKeys / 8][4] = {};
    addDots<kSize, kKeys>(dots, shared.own.parts[0], keys.parts[0]);
    addDots<kSize, kKeys>(dDots, shared.own.parts[1], keys.parts[1]);
#pragma unroll
    for (unsigned i = 0; i < kKeys / 2; i++) {
      const unsigned half = i / 2 % 2;
      p.differentiate(dots[i / 4][i % 4], dDots[i / 4][i % 4], statistics[half],
                      seen[half].has(first + columnOf(i / 4, i)));
    }
    addWeighted<kSize, kKeys>(dQueries, dDots, keys.parts[0]);
  };
  sweep(shared.others, seenBy(0).first, seenBy(tile.count - 1).end, heads.units, pairAt, visit);
#pragma unroll
  for (unsigned half = 0; half < 2; half++) {
    if (ownRow(half) >= tile.count) continue;
    storeRow(p.dqkv + heads.queryAt(tile.chain, head, tile.first + ownRow(half)), dQueries, half, heads.size);
  }
}

// The registers hold the gradients of this many features of a key and of a value. A larger head takes two blocks.
constexpr unsigned kMostFeatures = 128;

template <unsigned kSize>
__global__ void __launch_bounds__(kAttentionThreads) keyGradKernel(Backward p) {
  constexpr unsigned kQueries = Shared<kSize>::kOthers, kParts = divideUp(kSize, kMostFeatures);
  constexpr unsigned kUnits = kSize / kParts / kUnit;
  auto& shared = *reinterpret_cast<Shared<kSize>*>(dynamicShared());
  const HeadLayout& heads = p.heads;
  const KeyTile tile = p.keyTiles[blockIdx.x / kParts / heads.keys];
  const Chain& keys = tile.keys;
  const unsigned head = blockIdx.x / kParts % heads.keys, firstUnit = blockIdx.x % kParts * kUnits;
  shared.own.fetch(keys.count, heads.units,
                   [&](unsigned row) { return p.keys.at(keys.table, head, keys.position + row); });

  float dKeys[kUnits][4] = {}, dValues[kUnits][4] = {};
  for (unsigned v = 0; v < tile.visitors; v++) {
    const Visitor visitor = p.visitors[tile.firstVisitor + v];
    const Chain& chain = visitor.chain;
    if (visitor.limit <= keys.position) continue;
    const auto firstQueryAt = [&](unsigned position) {
      return smaller(larger(position, chain.position) - chain.position, chain.count) * heads.group;
    };
    const auto queriesOf = [&](unsigned row) -> Span {
      const unsigned position = keys.position + row;
      return position < visitor.limit ? Span{firstQueryAt(position), firstQueryAt(position + heads.window)} : Span{};
    };
    const Span seeing[] = {queriesOf(ownRow(0)), queriesOf(ownRow(1))};
    const unsigned end = queriesOf(smaller(keys.count, visitor.limit - keys.position) - 1).end;
    const size_t index = p.indexOf(chain, head, 0);
    const auto visit = [&](unsigned first, const Pairs<kSize, kQueries>& queries) {
      if (warp() * 16 >= keys.count) return;
      float dots[kQueries / 8][4] = {}, dDots[kQueries / 8][4] = {};
      addDots<kSize, kQueries>(dots, shared.own.parts[0], queries.parts[0]);
      addDots<kSize, kQueries>(dDots, shared.own.parts[1], queries.parts[1]);
#pragma unroll
      for (unsigned i = 0; i < kQueries / 2; i++) {
        const unsigned query = first + columnOf(i / 4, i);
        p.differentiate(dots[i / 4][i % 4], dDots[i / 4][i % 4], p.statistics[index + smaller(query, end - 1)],
                        seeing[i / 2 % 2].has(query));
      }
      addWeighted<kSize, kQueries>(dValues, dots, queries.parts[1], firstUnit);
      addWeighted<kSize, kQueries>(dKeys, dDots, queries.parts[0], firstUnit);
    };
    const auto pairAt = [&](unsigned query) { return p.queryPair(index + query); };
    sweep(shared.others, queriesOf(0).first, end, heads.units, pairAt, visit);
  }
#pragma unroll
  for (unsigned half = 0; half < 2; half++) {
    if (ownRow(half) >= keys.count) continue;
    storeRow(p.dqkv + heads.pairAt(keys.row + ownRow(half), head, 0), dKeys, half, heads.size, firstUnit);
    storeRow(p.dqkv + heads.pairAt(keys.row + ownRow(half), head, 1), dValues, half, heads.size, firstUnit);
  }
}

template <unsigned kSize>
void launchGrads(const Call& call, const Backward& p, size_t queryTiles, size_t keyTiles) {
  const size_t keyBlocks = keyTiles * p.heads.keys * divideUp(kSize, kMostFeatures);
  launch(call, {queryTiles * p.heads.keys, kAttentionThreads, sizeof(Shared<kSize>)}, queryGradKernel<kSize>, p);
  launch(call, {keyBlocks, kAttentionThreads, sizeof(Shared<kSize>)}, keyGradKernel<kSize>, p);
}

}  // namespace

void attentionGrad(Workers& workers, float* dqkv, const float* dy, const float* y, const float* logSums,
                   const float* qkv, Attention attention, const Forest& forest) {
  Call call(workers);
  const HeadLayout heads(attention);
  const ForestChains cut(forest);
  const std::vector<QueryTile> byQuery = queryTilesOf(cut.chains, heads.group);
  const KeyTiles byKey(cut);
  const size_t slots = forest.tokens * heads.queries;
  const Backward p{heads,
                   dqkv,
                   roundKeys(call, qkv, heads, forest.tokens, cut.paths),
                   call.borrow<uint4>(slots * 2 * heads.units),
                   call.borrow<Statistics>(slots),
                   forest.tokens,
                   call.upload(byQuery),
                   call.upload(byKey.tiles),
                   call.upload(byKey.visitors)};
  forEachWarp(call, slots, [=] __device__(size_t slot) {
    const Chain token{unsigned(slot / heads.queries), 0, 1, 0};
    const unsigned head = slot % heads.queries / heads.group, member = slot % heads.group;
    const size_t index = p.indexOf(token, head, member);
    // dy is rounded here as it is in dy · value, from which the mean is taken.
    float mean = 0;
    for (unsigned unit = lane(); unit < heads.units; unit += kWarp) {
      uint4* pair = p.queries + index * 2 * heads.units + unit;
      pair[0] = toBf16(floatsAt(qkv + heads.queryAt(token, head, member), unit, heads.size));
      const Unit incoming = toFloats(pair[heads.units] = toBf16(floatsAt(dy + slot * heads.size, unit, heads.size)));
      const Unit output = floatsAt(y + slot * heads.size, unit, heads.size);
#pragma unroll
      for (unsigned i = 0; i < kUnit; i++) mean = fmaf(incoming.values[i], output.values[i], mean);
    }
    mean = acrossWarp(mean);
    if (lane() == 0) p.statistics[index] = {logSums[slot] * kLog2E, mean};
  });
  withPaddedSize(heads.size,
                 [&](auto size) { launchGrads<decltype(size)::value>(call, p, byQuery.size(), byKey.tiles.size()); });
}

}  // namespace temperkit::cuda
