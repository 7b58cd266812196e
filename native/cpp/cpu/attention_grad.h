// Attention's backward pass. It recomputes the softmax from the saved log-normalisers.
//
// A task is one query head of one tree, and sums its own share of the keys' and values' gradients. The shares are then
// added in order, so the result does not depend on the number of threads.
#pragma once

#include "attention.h"

namespace temperkit::ISA {

struct AttentionGrad {
  static constexpr size_t kBlock = 48;

  float* dqkv;
  // [queries, tokens, 2, size]
  float* shares;
  const float *dy, *y, *logSums, *qkv;
  Heads heads;
  const Forest& forest;

  size_t longest() const { return roundUp(forest.longest, kPageTokens); }
  size_t scratchFloats() const {
    return longest() * (1 + 5 * heads.padded()) + kBlock * (3 * heads.padded() + 2 * scoreStride(longest()));
  }
  float* share(size_t head, size_t row) const { return shares + (head * forest.tokens + row) * 2 * heads.size; }

  void addRun(size_t head, Run run, float* scratch) const {
    const Path path(scratch, forest, run);
    const size_t size = heads.size, padded = heads.padded(), stride = scoreStride(path.length);
    float* unused = scratch + longest();
    const auto carve = [&](size_t floats) { return (unused += floats) - floats; };
    const size_t gathered = roundUp(path.length, kPageTokens) * padded;
    const float *keys = qkv + heads.keyOffset(head / heads.group()),
                *values = qkv + heads.valueOffset(head / heads.group());
    const TokenColumns<Consecutive> keyColumns{path.gatherColumns(carve(gathered), keys, heads)};
    const TokenColumns<Consecutive> valueColumns{path.gatherColumns(carve(gathered), values, heads)};
    const TokenRows<Consecutive> keyRows{path.gatherRows(carve(gathered), keys, heads), padded};
    float *dKeys = carve(2 * gathered), *dValues = dKeys + gathered;
    float *queries = carve(kBlock * padded), *dOut = carve(kBlock * padded), *dQueries = carve(kBlock * padded);
    float *weights = carve(kBlock * stride), *dScores = carve(kBlock * stride);
    const TokenRows<Consecutive> queryRows{{queries, heads.halfPageWords()}, padded};
    const TokenRows<Consecutive> dOutRows{{dOut, heads.halfPageWords()}, padded};
    std::memset(dKeys, 0, 2 * gathered * sizeof(float));

    for (size_t first = 0; first < run.count; first += kBlock) {
      const size_t count = least(kBlock, run.count - first), context = run.position + first + count;
      const auto slot = [&](size_t q) { return (run.row + first + q) * heads.queries + head; };
      const auto queryAt = [&](size_t q) { return (run.row + first + q) * heads.stride() + head * size; };
      for (size_t q = 0; q < count; q++) {
        copyScaled(queries + q * padded, qkv + queryAt(q), queryScale(heads), size);
        copyScaled(dOut + q * padded, dy + slot(q) * size, 1.0f, size);
      }
      pagedProduct(weights, stride, false, {queries, padded, 1}, keyColumns, count, context, size);
      pagedProduct(dScores, stride, false, {dOut, padded, 1}, valueColumns, count, context, size);
      for (size_t q = 0; q < count; q++) {
        const size_t visible = run.position + first + q + 1;
        const float logSum = logSums[slot(q)], mean = dot(dOut + q * padded, y + slot(q) * size, size);
        for (size_t i = 0, at = q * stride; i < context; i += kLanes, at += kLanes) {
          const Vec weight = keep(exp(load(weights + at) - logSum), remaining(visible, i), 0);
          store(weights + at, weight);
          store(dScores + at, weight * (load(dScores + at) - mean));
        }
      }
      pagedProduct(dQueries, padded, false, {dScores, stride, 1}, keyRows, count, size, context);
      pagedProduct(dKeys, padded, true, {dScores, 1, stride}, queryRows, context, size, count);
      pagedProduct(dValues, padded, true, {weights, 1, stride}, dOutRows, context, size, count);
      for (size_t q = 0; q < count; q++) copyScaled(dqkv + queryAt(q), dQueries + q * padded, queryScale(heads), size);
    }

    // No earlier run saw this run's tokens, so their shares start here.
    std::memset(share(head, run.row), 0, run.count * 2 * size * sizeof(float));
    for (size_t token = 0; token < path.length; token++) {
      addInto(share(head, path.rows[token]), dKeys + token * padded, size);
      addInto(share(head, path.rows[token]) + size, dValues + token * padded, size);
    }
  }

  void sumShares(size_t row) const {
    float* out = dqkv + row * heads.stride();
    std::memset(out + heads.keyOffset(0), 0, 2 * heads.keys * heads.size * sizeof(float));
    for (size_t head = 0; head < heads.queries; head++) {
      addInto(out + heads.keyOffset(head / heads.group()), share(head, row), heads.size);
      addInto(out + heads.valueOffset(head / heads.group()), share(head, row) + heads.size, heads.size);
    }
  }
};

inline void attentionGrad(Workers& workers, float* dqkv, const float* dy, const float* y, const float* logSums,
                          const float* qkv, Heads heads, const Forest& forest) {
  const size_t shareFloats = heads.queries * 2 * heads.size;
  const AttentionGrad grad{dqkv, workers.shared(forest.tokens * shareFloats), dy, y, logSums, qkv, heads, forest};
  workers.reserve(grad.scratchFloats());
  workers.run(forest.treeCount * heads.queries, forest.tokens * forest.longest * shareFloats,
              [&](size_t task, float* scratch) {
                const size_t tree = task / heads.queries;
                for (size_t run = forest.trees[tree]; run < forest.trees[tree + 1]; run++) {
                  grad.addRun(task % heads.queries, forest.runs[run], scratch);
                }
              });
  forRanges(workers, forest.tokens, shareFloats, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) grad.sumShares(row);
  });
}

}  // namespace temperkit::ISA
