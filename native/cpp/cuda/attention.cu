// Causal grouped-query attention, over a forest of tokens and over a paged cache. Both run `attend`.
//
// A block takes one query, and its keys a stretch at a time: first a thread for each key, then one for each feature.
// The softmax is online, so no score outlives its stretch.
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

constexpr unsigned kStretch = 128;

// By one thread. The features of `b` are `step` apart.
__device__ float dot(const float* a, const float* b, size_t count, size_t step = 1) {
  float sum = 0;
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i * step];
  return sum;
}

// A thread's part in a stretch: `weight` times a vector, or with no vector nothing.
struct Term {
  float weight;
  const float* vector;
};

// out = kept × out + the terms of the first `count` threads. With `kept` 0, `out` is not read.
__device__ void addTerms(float* out, float kept, size_t size, size_t count, Term own) {
  __shared__ Term terms[kStretch];
  terms[threadIdx.x] = own;
  __syncthreads();
  for (size_t i = threadIdx.x; i < size; i += kStretch) {
    float sum = kept == 0 ? 0 : out[i] * kept;
    for (size_t k = 0; k < least(count, kStretch); k++) {
      if (terms[k].vector) sum += terms[k].weight * terms[k].vector[i];
    }
    out[i] = sum;
  }
  __syncthreads();
}

struct KeyAndValue {
  const float *key, *value;
};

// Gives the log of the softmax's normaliser. A key's features are `keyStep` apart.
template <class TokenAt>
__device__ float attend(float* y, const float* query, const Attention& heads, size_t tokens, size_t keyStep,
                        const TokenAt& tokenAt) {
  float top = -INFINITY, total = 0;
  for (size_t first = heads.firstSeen(tokens - 1); first < tokens; first += kStretch) {
    const bool isSeen = first + threadIdx.x < tokens;
    const KeyAndValue own = isSeen ? tokenAt(first + threadIdx.x) : KeyAndValue{};
    const float score = isSeen ? dot(query, own.key, heads.size, keyStep) * heads.scale : -INFINITY;
    const float raised = fmaxf(top, acrossBlock(score, Max{})), kept = expf(top - raised),
                weight = expf(score - raised);
    top = raised;
    total = total * kept + acrossBlock(weight);
    addTerms(y, kept, heads.size, tokens - first, {weight, own.value});
  }
  for (size_t i = threadIdx.x; i < heads.size; i += kStretch) y[i] /= total;
  return top + logf(total);
}

// For each token of a forest, the rows from its root to itself. A token shares its parent's list where it can.
class Paths {
 public:
  struct Path {
    uint32_t start, length, treeEnd;
  };

  Paths(Call& call, const Forest& forest) {
    std::vector<Path> paths(forest.tokens);
    std::vector<uint32_t> rows;
    for (size_t row = 0; row < forest.tokens; row++) {
      const int32_t parent = forest.parents[row];
      Path path = parent < 0 ? Path{0, 0, 0} : paths[parent];
      if (path.start + path.length != rows.size()) {
        for (size_t i = 0; i < path.length; i++) rows.push_back(rows[path.start + i]);
        path.start = static_cast<uint32_t>(rows.size() - path.length);
      }
      rows.push_back(static_cast<uint32_t>(row));
      paths[row] = {path.start, path.length + 1, 0};
    }
    for (size_t row = forest.tokens, end = row; row-- > 0;) {
      paths[row].treeEnd = static_cast<uint32_t>(end);
      if (forest.parents[row] < 0) end = row;
    }
    paths_ = call.upload(paths);
    rows_ = call.upload(rows);
  }

  __device__ Path operator[](size_t row) const { return paths_[row]; }
  __device__ size_t ancestor(size_t row, size_t position) const { return rows_[paths_[row].start + position]; }
  __device__ bool sees(size_t row, size_t other) const {
    return paths_[other].length <= paths_[row].length && ancestor(row, paths_[other].length - 1) == other;
  }

 private:
  const Path* paths_;
  const uint32_t* rows_;
};

__device__ const float* queryAt(const float* qkv, const Heads& heads, size_t slot) {
  return qkv + slot / heads.queries * heads.stride() + slot % heads.queries * heads.size;
}

__device__ KeyAndValue tokenIn(const float* qkv, const Heads& heads, size_t row, size_t head) {
  return {qkv + row * heads.stride() + heads.keyOffset(head), qkv + row * heads.stride() + heads.valueOffset(head)};
}

// What the backward pass needs of one query and one key.
struct Pairs {
  const float *dy, *logSums, *means, *qkv;
  Attention heads;

  // Gives the key's weight, and the gradient of query · key.
  __device__ float2 operator()(size_t slot, KeyAndValue token) const {
    const float score = dot(queryAt(qkv, heads, slot), token.key, heads.size) * heads.scale;
    const float weight = expf(score - logSums[slot]);
    return {weight, weight * (dot(dy + slot * heads.size, token.value, heads.size) - means[slot]) * heads.scale};
  }
};

// A new token: its position, and where its sequence's pages start in the list of all.
struct Place {
  uint32_t position, table;
};

__device__ float* headPage(float* const* pages, const Heads& heads, size_t position, size_t head) {
  return pages[position / kPageTokens] + head * 2 * heads.halfPageWords();
}

}  // namespace

void fullAttention(Workers& workers, float* y, const float* qkv, Attention heads, size_t tokens) {
  Call call(workers);
  forEachBlock(call, tokens * heads.queries, kStretch, [=] __device__(size_t slot) {
    const size_t head = slot % heads.queries / heads.group();
    attend(y + slot * heads.size, queryAt(qkv, heads, slot), heads, tokens, 1,
           [&](size_t row) { return tokenIn(qkv, heads, row, head); });
  });
}

void attention(Workers& workers, float* y, float* logSums, const float* qkv, Attention heads, const Forest& forest) {
  Call call(workers);
  const Paths paths(call, forest);
  forEachBlock(call, forest.tokens * heads.queries, kStretch, [=] __device__(size_t slot) {
    const size_t row = slot / heads.queries, head = slot % heads.queries / heads.group();
    const float logSum =
        attend(y + slot * heads.size, queryAt(qkv, heads, slot), heads, paths[row].length, 1,
               [&](size_t position) { return tokenIn(qkv, heads, paths.ancestor(row, position), head); });
    if (threadIdx.x == 0) logSums[slot] = logSum;
  });
}

// One pass by queries and one by keys, so that nothing is added from two blocks.
void attentionGrad(Workers& workers, float* dqkv, const float* dy, const float* y, const float* logSums,
                   const float* qkv, Attention heads, const Forest& forest) {
  Call call(workers);
  const Paths paths(call, forest);
  const size_t size = heads.size, slots = forest.tokens * heads.queries;
  float* means = call.borrow<float>(slots);
  forEachWarp(call, slots, [=] __device__(size_t slot) {
    const float mean = warpDot(dy + slot * size, y + slot * size, size);
    if (lane() == 0) means[slot] = mean;
  });
  const Pairs pairs{dy, logSums, means, qkv, heads};

  forEachBlock(call, slots, kStretch, [=] __device__(size_t slot) {
    const size_t row = slot / heads.queries, head = slot % heads.queries / heads.group(), tokens = paths[row].length;
    const size_t start = heads.firstSeen(tokens - 1);
    for (size_t first = start; first < tokens; first += kStretch) {
      Term term{};
      if (first + threadIdx.x < tokens) {
        const KeyAndValue token = tokenIn(qkv, heads, paths.ancestor(row, first + threadIdx.x), head);
        term = {pairs(slot, token).y, token.key};
      }
      addTerms(dqkv + (queryAt(qkv, heads, slot) - qkv), first > start, size, tokens - first, term);
    }
  });

  forEachBlock(call, forest.tokens * heads.keys, kStretch, [=] __device__(size_t item) {
    const size_t row = item / heads.keys, head = item % heads.keys, group = heads.group();
    const size_t queries = (paths[row].treeEnd - row) * group;
    const KeyAndValue token = tokenIn(qkv, heads, row, head);
    for (size_t first = 0; first < queries; first += kStretch) {
      const size_t index = first + threadIdx.x, later = row + index / group;
      Term forKey{}, forValue{};
      if (index < queries && paths.sees(later, row) && paths[later].length - paths[row].length < heads.window) {
        const size_t slot = later * heads.queries + head * group + index % group;
        const float2 pair = pairs(slot, token);
        forKey = {pair.y, queryAt(qkv, heads, slot)};
        forValue = {pair.x, dy + slot * size};
      }
      addTerms(dqkv + (token.key - qkv), first > 0, size, queries - first, forKey);
      addTerms(dqkv + (token.value - qkv), first > 0, size, queries - first, forValue);
    }
  });
}

void cachedAttention(Workers& workers, float* y, const float* qkv, Attention heads, const CachedBatch& batch) {
  std::vector<Place> hostPlaces;
  std::vector<float*> hostPages;
  for (size_t r = 0, table = 0; r < batch.runCount; r++) {
    const Run run = batch.runs[r];
    if (r > 0 && batch.pages[r] != batch.pages[r - 1]) table = hostPages.size();
    const size_t needed = divideUp(run.position + run.count, kPageTokens);
    hostPages.insert(hostPages.end(), batch.pages[r] + (hostPages.size() - table), batch.pages[r] + needed);
    for (size_t i = 0; i < run.count; i++) hostPlaces.push_back({uint32_t(run.position + i), uint32_t(table)});
  }
  Call call(workers);
  const Place* places = call.upload(hostPlaces);
  float* const* pages = call.upload(hostPages);

  forEach(call, batch.tokens * heads.keys * heads.size, [=] __device__(size_t item) {
    const size_t i = item % heads.size, head = item / heads.size % heads.keys, row = item / heads.size / heads.keys;
    const size_t slot = places[row].position % kPageTokens;
    const KeyAndValue token = tokenIn(qkv, heads, row, head);
    float* page = headPage(pages + places[row].table, heads, places[row].position, head);
    page[i * kPageTokens + slot] = token.key[i];
    page[heads.halfPageWords() + slot * heads.padded() + i] = token.value[i];
  });
  forEachBlock(call, batch.tokens * heads.queries, kStretch, [=] __device__(size_t slot) {
    const Place place = places[slot / heads.queries];
    const size_t head = slot % heads.queries / heads.group();
    attend(y + slot * heads.size, queryAt(qkv, heads, slot), heads, place.position + 1, kPageTokens,
           [&](size_t position) {
             const float* page = headPage(pages + place.table, heads, position, head);
             const size_t within = position % kPageTokens;
             return KeyAndValue{page + within, page + heads.halfPageWords() + within * heads.padded()};
           });
  });
}

}  // namespace temperkit::cuda
