// Kernels that only move values. Sizes count floats, and the arguments are trusted, as in kernels.h.
#pragma once

#include "unrolled.h"

namespace temperkit {

// The columns of `source` (or null for zeros) from `from` on are those of the joined row from `to` on.
struct Piece {
  float* source;
  size_t stride, from, to, count;
};

// Rows put together from stretches of other rows. The pieces are in order, and cover the width.
struct Join {
  size_t rows, width;
  const Piece* pieces;
  size_t count;
};

struct MemoryKernels {
  void (*write)(Workers&, float* to, const float* host, size_t count);
  void (*read)(Workers&, float* host, const float* from, size_t count);
  void (*zero)(Workers&, float* out, size_t count);
  void (*copy)(Workers&, float* out, const float* x, size_t count);
  // out[i] = x[ids[i]]
  void (*gatherRows)(Workers&, float* out, const float* x, const int32_t* ids, size_t count, size_t width);
  // Copies row i of x to `targets[i]`. That list is the host's.
  void (*scatterRows)(Workers&, float* const* targets, const float* x, size_t count, size_t width);
  void (*joinColumns)(Workers&, float* y, const Join&);
  // Adds into the pieces' sources.
  void (*joinColumnsGrad)(Workers&, const float* dy, const Join&);
  // Exchanges the queries of `later` with those of their anchors in `qkv`.
  void (*swapQueries)(Workers&, float* qkv, float* later, Heads, Anchors);
};

}  // namespace temperkit
