// Products on the tensor cores, of a dense matrix or of a stack of experts, with both factors in bf16.
//
// Every kernel has one order of summation, so a row gets the same bits in any batch. The inputs are cut into eight
// segments of whole groups. Each segment is summed from zero, a block at a time, and the segments are added in order.
// A few rows give each segment a warp, which keeps the memory busy. Many rows walk through them in turn.
#pragma once

#include "formats.h"

namespace temperkit::cuda {

constexpr unsigned kSegments = 8;
// The rows and the outputs of one instruction.
constexpr unsigned kTileRows = 16, kTileOutputs = 8;
// A tile of rows by a group of inputs is this many instructions, and has a fragment for each.
constexpr unsigned kGroupSteps = 2 * kGroupBlocks;

// The most rows of a block, for each kernel. `few` reads x itself, and the others read its fragments.
enum class Height : unsigned { few = 8, some = 32, many = 128 };
constexpr unsigned kWideOutputs = 128;

// Some rows, and what they are multiplied by.
struct Patch {
  // The row of the weights that is output 0.
  unsigned origin;
  // Its rows of y, or places in `order`. It may have none.
  unsigned first, count;
  // Its first tile of fragments, and the inputs that are summed over.
  unsigned tile, firstGroup, groups;
};

// y [rows, outputs] = x Wᵀ + addend (or null) + bias (or null). All pointers are the device's.
struct Product {
  float* y;
  const float *addend, *bias;
  unsigned rows, outputs, inputs, patchCount;
  // For `few`. `sharing` rows of y in a row read one row of it.
  const float* x = nullptr;
  // [tiles, groups, kGroupSteps, lanes]
  const uint4* fragments = nullptr;
  // With `choices`, each row is a patch, of that expert. With neither that nor `patches`, the rows are cut evenly.
  const int32_t* choices = nullptr;
  const Patch* patches = nullptr;
  const uint32_t* order = nullptr;
  unsigned sharing = 1, experts = 1;

  __device__ Patch patchAt(unsigned index, unsigned height) const {
    const unsigned groups = divideUp(inputs, kGroup), first = index * height;
    if (patches) return patches[index];
    if (choices) return {smaller(choices[index], experts - 1) * outputs, index, 1, 0, 0, groups};
    return {0, first, smaller(height, rows - first), first / kTileRows, 0, groups};
  }

  __device__ size_t startOf(const Patch& patch, unsigned row) const {
    return size_t{order ? order[patch.first + row] : patch.first + row} * outputs;
  }

  __device__ float finished(float sum, size_t start, unsigned output) const {
    return sum + (addend ? addend[start + output] : 0) + (bias ? bias[output] : 0);
  }
};

template <class Format>
struct ProductOf : Product {
  Packed<Format> w;

  // The row of the weights that this lane loads, of the tile of outputs from `first` on. Beyond the edge the last
  // output is repeated, so that no loop has a branch.
  __device__ unsigned ownRow(const Patch& patch, unsigned first) const {
    return patch.origin + smaller(first + lane() / 4, outputs - 1);
  }
};

// For `matrices` of `outputs` each, which share the rows about evenly. Wide blocks must be enough to fill the GPU.
inline Height heightFor(const Call& call, size_t rows, size_t matrices, size_t outputs) {
  constexpr auto kMany = static_cast<size_t>(Height::many);
  const size_t blocks = divideUp(rows, kMany) * divideUp(outputs, kWideOutputs);
  return 2 * rows > matrices * kMany && 2 * blocks >= call.stream.multiprocessors ? Height::many : Height::some;
}

void multiplyNarrow(const Call&, const Product&, Matrix, Height);
void multiplyWide(const Call&, const Product&, Matrix);

inline void multiplyPatches(const Call& call, const Product& product, Matrix w, Height height) {
  height == Height::many ? multiplyWide(call, product, w) : multiplyNarrow(call, product, w, height);
}

// A lane's share of a tile of rows by a block of inputs, for its two instructions.
struct BlockFragments {
  uint4 first, second;
};

// From the lane's unit of an upper row, and of the one 8 below it.
__device__ __forceinline__ BlockFragments fragmentsFrom(uint4 upper, uint4 lower) {
  return {{upper.x, lower.x, upper.y, lower.y}, {upper.z, lower.z, upper.w, lower.w}};
}

// A lane's share of one group of inputs, for output l / 4 of each of kAcross tiles.
template <class Format, unsigned kAcross>
struct GroupWeights {
  typename Format::Piece pieces[kAcross][Format::kPieces];
  typename Format::Scales scales[kAcross];

  __device__ __forceinline__ uint4 valuesOf(unsigned across, unsigned block, [[maybe_unused]] unsigned term) const {
    if constexpr (kIsF32<Format>) {
      return F32::term(F32::unitOf(pieces[across][2 * block], pieces[across][2 * block + 1]), term);
    } else if constexpr (Format::kIsScaled) {
      const uint4 levels = Format::levels(pieces[across], block);
      const uint32_t scale = Format::scale(scales[across], block) * 0x10001u;
      const auto scaled = [&](uint32_t pair) { return multiplyBf16Pairs(pair, scale); };
      return {scaled(levels.x), scaled(levels.y), scaled(levels.z), scaled(levels.w)};
    } else {
      return pieces[across][block];
    }
  }

  // `fragmentsAt(down)` gives the rows.
  template <unsigned kDown, class FragmentsAt>
  __device__ __forceinline__ void addBlock(float (&sums)[kDown][kAcross][4], unsigned block,
                                           const FragmentsAt& fragmentsAt) const {
#pragma unroll
    for (unsigned term = 0; term < (kIsF32<Format> ? 2 : 1); term++) {
      uint4 values[kAcross];
#pragma unroll
      for (unsigned across = 0; across < kAcross; across++) values[across] = valuesOf(across, block, term);
#pragma unroll
      for (unsigned down = 0; down < kDown; down++) {
        const BlockFragments rows = fragmentsAt(down);
#pragma unroll
        for (unsigned i = 0; i < kAcross; i++) multiplyAdd(sums[down][i], rows.first, values[i].x, values[i].y);
#pragma unroll
        for (unsigned i = 0; i < kAcross; i++) multiplyAdd(sums[down][i], rows.second, values[i].z, values[i].w);
      }
    }
  }
};

}  // namespace temperkit::cuda
