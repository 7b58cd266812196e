// Products of a few rows, as in decoding. They wait on memory, so each weight is read once, still packed.
#pragma once

#include "formats.h"

namespace temperkit::cuda {

constexpr size_t kStreamedRows = 4;

// `count` rows from `first` on, and the row of the weights that their outputs start at.
struct Patch {
  size_t origin, first, count;
};

// y [slots, outputs] = x Wᵀ + addend (or null) + bias (or null). All pointers are the device's.
struct StreamedProduct {
  float* y;
  const float *x, *addend, *bias;
  Matrix w;
  size_t outputs, rows;
  // With experts, each patch's rows are places in `slots`, and `sharing` slots read one row of x. Otherwise both are
  // null.
  const Patch* patches;
  const uint32_t* slots;
  size_t patchCount, sharing;
};

inline bool canStream(const Matrix& w) { return w.inputs % kWordCodes == 0; }

// No patch has more than `widest` rows, which is at most kStreamedRows.
void streamProduct(const Call&, const StreamedProduct&, size_t widest);

}  // namespace temperkit::cuda
