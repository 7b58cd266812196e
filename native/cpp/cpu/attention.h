// Causal grouped-query attention, for the trainer over a forest of tokens and for the sampler over a paged cache.
//
// The trainer gathers a sequence's keys and values into pages, and then both run `attend`. A query's softmax is taken
// whole, not online, and keys outside its window add exact zeros, so its result does not depend on its neighbours.
#pragma once

#include "paged_product.h"

namespace temperkit::ISA {

// How many queries have their scores in memory at once.
constexpr size_t kQueryBlock = 48;

// An odd number of lines, so that the rows of a block fall in different cache sets.
constexpr size_t scoreStride(size_t context) { return (divideUp(context, kLine) | 1) * kLine; }
constexpr size_t attendFloats(Heads heads, size_t longest) {
  return kQueryBlock * (heads.padded() + scoreStride(longest));
}

// Only distances matter, so a run may count from the first page that it sees.
constexpr Run withinWindow(Run run, Attention heads) {
  return {run.row, run.count, run.position - heads.skipped(run.position)};
}

INLINE void hide(float* scores, size_t count) {
  for (size_t i = 0; i < count; i++) scores[i] = -INFINITY;
}

// Attends from the queries of `run` that share key head `head`. `logSums` may be null. Each sees the keys up to its
// own, or if `all` is not 0, that many.
template <class Pages>
void attend(float* y, float* logSums, const float* qkv, Attention heads, size_t head, Run run, Pages keys, Pages values,
            float* scratch, size_t all = 0) {
  const size_t group = heads.group(), padded = heads.padded();
  const size_t stride = scoreStride(most(all, run.position + run.count));
  float *vectors = scratch, *scores = scratch + kQueryBlock * padded;
  for (size_t first = 0; first < run.count * group; first += kQueryBlock) {
    const size_t queries = least(kQueryBlock, run.count * group - first);
    const size_t context = most(all, run.position + (first + queries - 1) / group + 1);
    size_t slots[kQueryBlock];
    float totals[kQueryBlock];
    for (size_t q = 0; q < queries; q++) {
      const size_t row = run.row + (first + q) / group, queryHead = head * group + (first + q) % group;
      slots[q] = row * heads.queries + queryHead;
      copyScaled(vectors + q * padded, qkv + row * heads.stride() + queryHead * heads.size, heads.scale, heads.size);
    }
    pagedProduct(scores, stride, false, {vectors, padded, 1}, TokenColumns<Pages>{keys}, queries, context, heads.size);
    for (size_t q = 0; q < queries; q++) {
      float* line = scores + q * stride;
      const size_t visible = most(all, run.position + (first + q) / group + 1);
      hide(line, heads.firstSeen(visible - 1));
      Vec tops = splat(-INFINITY), sum{};
      for (size_t i = 0; i < visible; i += kLanes) tops = max(keep(load(line + i), visible - i, -INFINITY), tops);
      const float top = maxOf(tops);
      for (size_t i = 0; i < context; i += kLanes) {
        const Vec weights = keep(exp(load(line + i) - top), remaining(visible, i), 0);
        store(line + i, weights);
        sum += weights;
      }
      totals[q] = sumOf(sum);
      if (logSums) logSums[slots[q]] = top + __builtin_logf(totals[q]);
    }
    pagedProduct(vectors, padded, false, {scores, stride, 1}, TokenRows<Pages>{values, padded}, queries, heads.size,
                 context);
    for (size_t q = 0; q < queries; q++) {
      copyScaled(y + slots[q] * heads.size, vectors + q * padded, 1 / totals[q], heads.size);
    }
  }
}

// The rows of a run's sequence, from where its positions count to the run's last token.
struct Path {
  const int32_t* rows;
  size_t length;

  Path(float* scratch, const Forest& forest, Run run) : length(run.position + run.count) {
    int32_t* list = reinterpret_cast<int32_t*>(scratch);
    int32_t row = static_cast<int32_t>(run.row + run.count - 1);
    for (size_t i = length; i-- > 0; row = forest.parents[row]) list[i] = row;
    rows = list;
  }

  // The first `tokens` rows.
  Path(float* scratch, size_t tokens) : length(tokens) {
    int32_t* list = reinterpret_cast<int32_t*>(scratch);
    for (size_t i = 0; i < length; i++) list[i] = static_cast<int32_t>(i);
    rows = list;
  }

  // Up to `count` of its tokens, from `first` on.
  Path stretch(size_t first, size_t count) const {
    Path part = *this;
    part.rows += first;
    part.length = least(count, length - first);
    return part;
  }

  // Copies one head of each token, which starts at `source` in row 0, into pages of [16 tokens, features].
  Consecutive gatherRows(float* pages, const float* source, Heads heads) const {
    for (size_t token = 0; token < length; token++) {
      for (size_t i = 0; i < heads.size; i += kLanes) {
        store(pages + token * heads.padded() + i, load(source + rows[token] * heads.stride() + i, heads.size - i));
      }
    }
    return {pages, heads.halfPageWords()};
  }

  // The same into pages of [features, 16 tokens]. The last token fills up the last page.
  Consecutive gatherColumns(float* pages, const float* source, Heads heads) const {
    for (size_t token = 0; token < length; token += kLanes) {
      float* page = pages + token / kPageTokens * heads.halfPageWords() + token % kPageTokens;
      for (size_t i = 0; i < heads.size; i += kLanes) {
        Vec square[kLanes];
        UNROLL for (size_t t = 0; t < kLanes; t++) {
          square[t] = load(source + rows[least(token + t, length - 1)] * heads.stride() + i, heads.size - i);
        }
        transpose(square);
        UNROLL for (size_t f = 0; f < kLanes; f++) store(page + (i + f) * kPageTokens, square[f]);
      }
    }
    return {pages, heads.halfPageWords()};
  }
};

inline void attention(Workers& workers, float* y, float* logSums, const float* qkv, Attention heads,
                      const Forest& forest) {
  const size_t longest = roundUp(forest.longest, kPageTokens), gathered = longest * heads.padded();
  workers.reserve(longest + 2 * gathered + attendFloats(heads, longest));
  workers.run(forest.runCount * heads.keys, forest.tokens * longest * heads.stride(), [&](size_t task, float* scratch) {
    // Later runs see more keys, so every thread's share takes some of each kind.
    const Run run = withinWindow(forest.runs[forest.runCount - 1 - task % forest.runCount], heads);
    const size_t head = task / forest.runCount;
    const Path path(scratch, forest, run);
    float* pages = scratch + longest;
    attend(y, logSums, qkv, heads, head, run, path.gatherColumns(pages, qkv + heads.keyOffset(head), heads),
           path.gatherRows(pages + gathered, qkv + heads.valueOffset(head), heads), pages + 2 * gathered);
  });
}

inline void appendToPages(float* const* table, const float* qkv, Heads heads, size_t head, Run run) {
  for (size_t token = 0; token < run.count; token++) {
    const size_t position = run.position + token, slot = position % kPageTokens;
    float* page = table[position / kPageTokens] + head * 2 * heads.halfPageWords();
    const float* row = qkv + (run.row + token) * heads.stride();
    for (size_t i = 0; i < heads.size; i++) page[i * kPageTokens + slot] = row[heads.keyOffset(head) + i];
    copyScaled(page + heads.halfPageWords() + slot * heads.padded(), row + heads.valueOffset(head), 1.0f, heads.size);
  }
}

inline void cachedAttention(Workers& workers, float* y, const float* qkv, Attention heads, const CachedBatch& batch) {
  const size_t tasks = batch.runCount * heads.keys, work = batch.tokens * batch.longest * heads.stride() * 2;
  const auto append = [&](size_t task, float*) {
    appendToPages(batch.pages[task / heads.keys], qkv, heads, task % heads.keys, batch.runs[task / heads.keys]);
  };
  workers.reserve(attendFloats(heads, batch.longest));
  if (batch.chained) workers.run(tasks, work, append);
  workers.run(tasks, work, [&](size_t task, float* scratch) {
    const size_t run = task / heads.keys, head = task % heads.keys, keys = head * 2 * heads.halfPageWords();
    if (!batch.chained) append(task, scratch);
    float* const* pages = batch.pages[run] + heads.skipped(batch.runs[run].position) / kPageTokens;
    attend(y, nullptr, qkv, heads, head, withinWindow(batch.runs[run], heads), Scattered{pages, keys},
           Scattered{pages, keys + heads.halfPageWords()}, scratch);
  });
}

}  // namespace temperkit::ISA
