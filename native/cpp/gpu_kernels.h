// What only a GPU has.
#pragma once

#include "kernels.h"

namespace temperkit {

// Of attention, and of Kimi Delta Attention.
constexpr unsigned kMostGpuHeadSize = 256;

struct GpuKernels {
  // Its layouts are its own, and its cache is in 16 bits.
  size_t (*matrixWords)(const Matrix&);
  size_t (*tokenWords)(const Heads&);
  // y [rows, columns] = a bᵀ, with neither rounded to bf16
  void (*productInF32)(Workers&, float* y, const float* a, const float* b, size_t rows, size_t columns, size_t depth);
  // Between these, calls are recorded and then run as one graph (see cuda/stream.h).
  void (*beginStep)(Workers&);
  void (*endStep)(Workers&);
};

inline size_t wordsOf(const Kernels& kernels, const Matrix& w) {
  return kernels.gpu ? kernels.gpu->matrixWords(w) : w.words();
}

inline size_t pageWordsOf(const Kernels& kernels, const Heads& heads, size_t pageTokens) {
  return kernels.gpu ? pageTokens * kernels.gpu->tokenWords(heads) : heads.pageWords();
}

}  // namespace temperkit
