// Attention's backward pass. It recomputes the softmax from the saved log-normalisers, a tile of keys at a time, so
// that what it works on stays in the cache at any length.
//
// A task is one key head of some of a tree's runs, and sums its own share of the keys' and values' gradients. The
// shares are then added in order, so the result does not depend on the number of threads.
#pragma once

#include "attention.h"
#include "pairs.h"

namespace temperkit::ISA {

template <class Products>
struct AttentionGrad {
  static constexpr bool kPaired = std::is_same_v<Products, PairProducts>;
  // The steps of a product's depth in one word.
  static constexpr size_t kEach = kPaired ? 2 : 1;
  static constexpr size_t kKeys = 128, kQueries = 96, kMostQueries = 5 * kQueries, kStride = scoreStride(kKeys);

  float* dqkv;
  // [parts, keys, tokens, 2, size]
  float* shares;
  size_t parts;
  const float *dy, *y, *logSums, *qkv;
  Attention heads;
  const Forest& forest;

  size_t pathFloats() const { return roundUp(forest.longest, kLine); }
  size_t scratchFloats() const {
    return pathFloats() + kMostQueries * (4 * heads.padded() + 2) + 5 * kKeys * heads.padded() + 3 * kQueries * kStride;
  }
  float* share(size_t part, size_t head, size_t row) const {
    return shares + ((part * heads.keys + head) * forest.tokens + row) * 2 * heads.size;
  }

  // For `count` of a run's queries, from `first` on. They go token by token through the key head's group.
  void addQueries(size_t part, size_t head, Run run, const Path& path, size_t first, size_t count,
                  float* unused) const {
    const size_t size = heads.size, padded = heads.padded(), group = heads.group();
    const auto carve = [&](size_t floats) { return (unused += floats) - floats; };
    float *queries = carve(count * padded), *dOut = carve(count * padded), *dQueries = carve(count * padded);
    float *normalizers = carve(kMostQueries), *means = carve(kMostQueries);
    float *gathered = carve(3 * kKeys * padded), *dKeys = carve(kKeys * padded), *dValues = carve(kKeys * padded);
    float *weights = carve(kQueries * kStride), *dScores = carve(kQueries * kStride);
    const auto rowOf = [&](size_t q) { return run.row + (first + q) / group; };
    const auto headOf = [&](size_t q) { return head * group + (first + q) % group; };
    const auto visibleTo = [&](size_t q) { return run.position + (first + q) / group + 1; };
    for (size_t q = 0; q < count; q++) {
      const size_t slot = rowOf(q) * heads.queries + headOf(q);
      copyScaled(queries + q * padded, qkv + rowOf(q) * heads.stride() + headOf(q) * size, heads.scale, size);
      copyScaled(dOut + q * padded, dy + slot * size, 1.0f, size);
      normalizers[q] = logSums[slot];
      means[q] = dot(dy + slot * size, y + slot * size, size);
    }

    // What the products read of dOut across its features, and of the queries down their rows. dOut itself is read down.
    const float *dOutAcross = dOut, *queriesDown = queries;
    if constexpr (kPaired) {
      float *across = carve(count * padded / 2), *down = carve(divideUp(count, 2) * padded);
      pairRows<1>(across, dOut, count * size / kLine, kLine, kLine);
      pairRows<1>(dOut, dOut, count, size, size);
      pairRows<1>(down, queries, count, size, size);
      dOutAcross = across, queriesDown = down;
    }
    float* dScoresAcross = kPaired ? carve(kQueries * kStride) : dScores;

    for (size_t start = 0; start < visibleTo(count - 1); start += kKeys) {
      const Path tile = path.stretch(start, kKeys);
      const float *keys = qkv + heads.keyOffset(head), *values = qkv + heads.valueOffset(head);
      float *valuePages = gathered + kKeys * padded, *keyRows = valuePages + kKeys * padded;
      const TokenColumns<Consecutive> keyColumns{tile.gatherColumns(gathered, keys, heads)};
      const TokenColumns<Consecutive> valueColumns{tile.gatherColumns(valuePages, values, heads)};
      tile.gatherRows(keyRows, keys, heads);
      if constexpr (kPaired) {
        pairRows<kLine>(keyRows, keyRows, tile.length, size, size);
        for (size_t token = 0; token < tile.length; token += kPageTokens) {
          pairRows<kLine>(valuePages + token * size, valuePages + token * size, size, kPageTokens, kPageTokens);
        }
      }
      // The shares are far away in memory, and are added to once the tile is done.
      for (size_t token = 0; token < tile.length; token++) {
        for (size_t i = 0; i < 2 * size; i += kLine) __builtin_prefetch(share(part, head, tile.rows[token]) + i, 1, 2);
      }
      std::memset(dKeys, 0, 2 * kKeys * padded * sizeof(float));
      const size_t unseeing = remaining(remaining(start, run.position) * group, first);
      for (size_t from = unseeing - unseeing % kEach; from < count; from += kQueries) {
        const size_t rows = least(kQueries, count - from), seen = least(kKeys, visibleTo(from + rows - 1) - start);
        const size_t width = kPaired ? roundUp(seen, 2 * kLine) : seen, down = from / kEach * padded;
        pagedProduct(weights, kStride, false, {queries + from * padded, padded, 1}, keyColumns, rows, seen, size);
        for (size_t q = 0; q < rows; q++) {
          hide(weights + q * kStride, least(seen, remaining(heads.firstSeen(visibleTo(from + q) - 1), start)));
        }
        pagedProduct<Products>(dScores, kStride, false, {dOutAcross + down, padded / kEach, 1}, valueColumns, rows,
                               seen, size / kEach);
        // Two queries by two vectors of keys at a time, if they are to be paired both ways.
        for (size_t q = 0; q < rows; q += kEach) {
          size_t visible[kEach];
          Vec normalizer[kEach], mean[kEach];
          UNROLL for (size_t r = 0; r < kEach; r++) {
            const size_t query = from + least(q + r, rows - 1);
            visible[r] = q + r < rows ? remaining(visibleTo(query), start) : 0;
            normalizer[r] = splat(normalizers[query]), mean[r] = splat(means[query]);
          }
          for (size_t i = 0; i < width; i += kEach * kLanes) {
            Vec weight[kEach][kEach], dScore[kEach][kEach];
            UNROLL for (size_t r = 0; r < kEach; r++) {
              UNROLL for (size_t v = 0; v < kEach; v++) {
                const size_t key = i + v * kLanes, at = (q + r) * kStride + key, kept = remaining(visible[r], key);
                const Vec softmax = exp(load(weights + at) - normalizer[r]);
                weight[r][v] = keep(softmax, kept, 0);
                dScore[r][v] = keep(softmax * (load(dScores + at) - mean[r]), kept, 0);
              }
            }
            const size_t at = q / kEach * kStride + i;
            if constexpr (kPaired) {
              UNROLL for (size_t n = 0; n < 2; n++) {
                storePairs(weights + at + n * kLanes, weight[0][n], weight[1][n]);
                storePairs(dScores + at + n * kLanes, dScore[0][n], dScore[1][n]);
                storePairs(dScoresAcross + (q + n) * kStride + i / 2, dScore[n][0], dScore[n][1]);
              }
            } else {
              store(weights + at, weight[0][0]), store(dScores + at, dScore[0][0]);
            }
          }
        }
        const size_t depth = divideUp(rows, kEach);
        pagedProduct<Products>(dQueries + from * padded, padded, start > 0, {dScoresAcross, kStride, 1},
                               Strided{keyRows, padded}, rows, size, width / kEach);
        pagedProduct<Products>(dKeys, padded, true, {dScores, 1, kStride}, Strided{queriesDown + down, padded}, seen,
                               size, depth);
        pagedProduct<Products>(dValues, padded, true, {weights, 1, kStride}, Strided{dOut + down, padded}, seen, size,
                               depth);
      }
      for (size_t token = 0; token < tile.length; token++) {
        addInto(share(part, head, tile.rows[token]), dKeys + token * padded, size);
        addInto(share(part, head, tile.rows[token]) + size, dValues + token * padded, size);
      }
    }
    for (size_t q = 0; q < count; q++) {
      copyScaled(dqkv + rowOf(q) * heads.stride() + headOf(q) * size, dQueries + q * padded, heads.scale, size);
    }
  }

  void addPart(size_t tree, size_t part, size_t head, float* scratch) const {
    const size_t begin = forest.trees[tree], end = forest.trees[tree + 1], firstRow = forest.runs[begin].row;
    const size_t rows = forest.runs[end - 1].row + forest.runs[end - 1].count - firstRow;
    std::memset(share(part, head, firstRow), 0, rows * 2 * heads.size * sizeof(float));
    for (size_t index = begin + part; index < end; index += parts) {
      const Run run = withinWindow(forest.runs[index], heads);
      const Path path(scratch, forest, run);
      for (size_t first = 0, all = run.count * heads.group(); first < all; first += kMostQueries) {
        addQueries(part, head, run, path, first, least(kMostQueries, all - first), scratch + pathFloats());
      }
    }
  }

  void sumShares(size_t row) const {
    float* out = dqkv + row * heads.stride();
    std::memset(out + heads.keyOffset(0), 0, 2 * heads.keys * heads.size * sizeof(float));
    for (size_t part = 0; part < parts; part++) {
      for (size_t head = 0; head < heads.keys; head++) {
        addInto(out + heads.keyOffset(head), share(part, head, row), heads.size);
        addInto(out + heads.valueOffset(head), share(part, head, row) + heads.size, heads.size);
      }
    }
  }
};

template <class Products>
void attentionGrad(Workers& workers, float* dqkv, const float* dy, const float* y, const float* logSums,
                   const float* qkv, Attention heads, const Forest& forest) {
  if (forest.tokens == 0) return;
  constexpr size_t kEnoughTasks = 12;
  const size_t parts = divideUp(kEnoughTasks, forest.treeCount * heads.keys);
  const size_t shareFloats = parts * heads.keys * 2 * heads.size;
  const AttentionGrad<Products> grad{
      dqkv, workers.shared(forest.tokens * shareFloats), parts, dy, y, logSums, qkv, heads, forest};
  workers.reserve(grad.scratchFloats());
  // Later parts see more keys, and go first.
  workers.run(forest.treeCount * heads.keys * parts, forest.tokens * forest.longest * heads.stride(),
              [&](size_t task, float* scratch) {
                grad.addPart(task / parts / heads.keys, parts - 1 - task % parts, task / parts % heads.keys, scratch);
              });
  forRanges(workers, forest.tokens, shareFloats, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) grad.sumShares(row);
  });
}

}  // namespace temperkit::ISA
