// Kimi Delta Attention: the layouts and the kernels of one instruction set.
#pragma once

#include "shapes.h"
#include "workers.h"

namespace temperkit {

constexpr size_t kMostTaps = 16;

// A token's row of `qkvb` is its queries, keys and values before the convolution, then a write strength for each head.
// A head's state is a matrix [key, value], then a ring of the convolution's last inputs.
// A cache page holds 16 tokens' rows of `qkvb`, each followed by its row of `forget`.
struct DeltaShape {
  size_t heads, size, taps;

  constexpr size_t width() const { return heads * size; }
  constexpr size_t stride() const { return 3 * width() + heads; }
  constexpr size_t padded() const { return roundUp(size, kLine); }
  constexpr size_t matrixWords() const { return padded() * padded(); }
  constexpr size_t tapWords() const { return taps * 3 * padded(); }
  constexpr size_t headWords() const { return matrixWords() + tapWords(); }
  constexpr size_t stateWords() const { return heads * headWords(); }
  constexpr size_t pageRowWords() const { return stride() + width(); }
  constexpr size_t pageWords() const { return kPageTokens * pageRowWords(); }
};

struct DeltaLayer : DeltaShape {
  // The least log of a decay, which is then floor × sigmoid(rate × forget). At 0 it is −rate × softplus(forget).
  float floor;
  // Of the output's norm.
  float epsilon;
  // [3 × width, taps], [heads], [size]
  const float *convolution, *logRates, *gain;
};

// `forget` and `gate` are [tokens, width].
template <class Float>
struct DeltaRows {
  Float *qkvb, *forget, *gate;
};

// Each is added into, or null.
struct DeltaWeightGrads {
  float *convolution, *logRates, *gain;
};

// A forest, and where a token's state waits for those of its children that do not come right after it.
struct DeltaForest : Forest {
  // For each token, below `slotCount`, or -1.
  const int32_t* slots;
  size_t slotCount, largestTree;

  constexpr size_t firstRow(size_t tree) const { return tree < treeCount ? runs[trees[tree]].row : tokens; }
};

// Where to keep a page's inputs, and the state after its last token. Either may be null.
struct DeltaPage {
  float *inputs, *checkpoint;
};

// `from` (null for zeros) is the state at `position`. The first page has `replayed` tokens after that, and then come
// `count` new ones from `row` on. `to`, which may be `from`, gets the state after them all.
struct DeltaFeed {
  size_t position, replayed, row, count;
  const float* from;
  float* to;
  const DeltaPage* pages;
};

struct DeltaKernels {
  // saved [tokens, heads, 2, size] is each token's prediction error and its output before the norm.
  void (*forward)(Workers&, float* y, float* saved, DeltaRows<const float>, const DeltaLayer&, const DeltaForest&);
  void (*backward)(Workers&, DeltaRows<float>, DeltaWeightGrads, const float* dy, const float* saved,
                   DeltaRows<const float>, const DeltaLayer&, const DeltaForest&);
  // Bit for bit the same as `forward`.
  void (*cached)(Workers&, float* y, DeltaRows<const float>, const DeltaLayer&, const DeltaFeed*, size_t feeds);
};

}  // namespace temperkit
