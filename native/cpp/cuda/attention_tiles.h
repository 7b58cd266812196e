// What attention's forward and backward kernels share. A block is four warps with 16 rows each, and sweeps over tiles
// of the other side through shared memory.
//
// Vectors lie in pairs, in bf16: a key and then its value, or a query and then the gradient of its output. Each is
// padded to whole units.
#pragma once

#include <type_traits>

#include "../gpu_kernels.h"
#include "chains.h"
#include "units.h"

namespace temperkit::cuda {

constexpr unsigned kAttentionThreads = kBlockRows / 16 * kWarp;
constexpr float kLog2E = 1.44269504f;

// `Attention`, in the sizes of a register.
struct HeadLayout {
  unsigned queries, keys, group, size, units, stride, window;
  float scale;

  explicit HeadLayout(const Attention& heads)
      : queries(heads.queries),
        keys(heads.keys),
        group(heads.group()),
        size(heads.size),
        units(divideUp(heads.size, kUnit)),
        stride(heads.stride()),
        window(std::min<size_t>(heads.window, 1 << 30)),
        scale(heads.scale) {}

  __device__ unsigned firstSeen(unsigned position) const { return position < window ? 0 : position + 1 - window; }
  __device__ unsigned positionOf(const Chain& chain, unsigned query) const { return chain.position + query / group; }
  // Among the rows of y, which are [tokens, queries].
  __device__ size_t slotOf(const Chain& chain, unsigned head, unsigned query) const {
    return size_t{chain.row + query / group} * queries + head * group + query % group;
  }
  // Both are places in qkv. Part 0 is the key, and part 1 the value.
  __device__ size_t queryAt(const Chain& chain, unsigned head, unsigned query) const {
    return size_t{chain.row + query / group} * stride + (head * group + query % group) * size;
  }
  __device__ size_t pairAt(size_t row, unsigned head, unsigned part) const {
    return row * stride + (queries + part * keys + head) * size;
  }
};

// Calls `use` with the size that the kernels pad a head to, as a constant.
template <class Use>
void withPaddedSize(size_t size, const Use& use) {
  if (size <= 64) return use(std::integral_constant<unsigned, 64>{});
  if (size <= 128) return use(std::integral_constant<unsigned, 128>{});
  use(std::integral_constant<unsigned, kMostGpuHeadSize>{});
}

// Keys and values in pages of pairs [key heads, tokens]. A forest's pages have one token.
struct PagedKeys {
  uint4* const* pages;
  unsigned pageBits, pairUnits;

  __device__ uint4* at(unsigned table, unsigned head, unsigned position) const {
    const unsigned page = position >> pageBits;
    return pages[table + page] + (((head - page) << pageBits) + position) * pairUnits;
  }
};

// Rounds those of `tokens` rows. Each entry of `paths` is then a page.
PagedKeys roundKeys(Call&, const float* qkv, HeadLayout, size_t tokens, const std::vector<uint32_t>& paths);

// Rows in shared memory. One more unit each keeps eight rows in different banks.
template <unsigned kSize, unsigned kRows>
using Vectors = uint4[kRows][kSize / kUnit + 1];

template <unsigned kSize, unsigned kRows>
struct Pairs {
  Vectors<kSize, kRows> parts[2];

  // Starts to copy `pairAt(0)` to `pairAt(count - 1)`, and fills the rest with zeros. Eight threads take a row.
  template <class PairAt>
  __device__ __forceinline__ void fetch(unsigned count, unsigned units, const PairAt& pairAt) {
    constexpr unsigned kEach = 8, kAtOnce = kAttentionThreads / kEach;
    const uint4* pairs[kRows / kAtOnce];
#pragma unroll
    for (unsigned turn = 0; turn < kRows / kAtOnce; turn++) {
      pairs[turn] = pairAt(smaller(turn * kAtOnce + threadIdx.x / kEach, count - 1));
    }
#pragma unroll
    for (unsigned turn = 0; turn < kRows / kAtOnce; turn++) {
      const unsigned row = turn * kAtOnce + threadIdx.x / kEach;
#pragma unroll
      for (unsigned i = 0; i < 2 * kSize / kUnit / kEach; i++) {
        const unsigned unit = i / 2 * kEach + threadIdx.x % kEach;
        copyAsync(&parts[i % 2][row][unit], pairs[turn] + (unit < units ? i % 2 * units + unit : 0),
                  row < count && unit < units);
      }
    }
  }
};

// Calls `visit(first, pairs)` for each tile from `begin` to `end`, which is past it, while the next one loads.
template <unsigned kSize, unsigned kRows, class PairAt, class Visit>
__device__ __forceinline__ void sweep(Pairs<kSize, kRows> (&buffers)[2], unsigned begin, unsigned end, unsigned units,
                                      const PairAt& pairAt, const Visit& visit) {
  const auto start = [&](unsigned first, unsigned buffer) {
    if (first < end) buffers[buffer].fetch(end - first, units, [&](unsigned row) { return pairAt(first + row); });
    commitCopies();
  };
  start(begin, 0);
#pragma unroll 1
  for (unsigned first = begin, buffer = 0; first < end; first += kRows, buffer ^= 1) {
    waitForCopies<0>();
    // Now this tile has arrived, and every warp has left the other buffer.
    __syncthreads();
    start(first + kRows, buffer ^ 1);
    visit(first, buffers[buffer]);
  }
  __syncthreads();
}

__device__ __forceinline__ const uint16_t* halvesAt(const uint4& unit) {
  return reinterpret_cast<const uint16_t*>(&unit);
}

// A fragment's value i of a tile of 8 columns is in this lane's row `i / 2`, and in this column.
__device__ __forceinline__ unsigned columnOf(unsigned tile, unsigned i) { return tile * 8 + lane() % 4 * 2 + i % 2; }
// Of the block's rows.
__device__ __forceinline__ unsigned ownRow(unsigned half) { return warp() * 16 + half * 8 + lane() / 4; }

// dots [16, kRows] += the warp's own rows · each of `others`
template <unsigned kSize, unsigned kRows>
__device__ __forceinline__ void addDots(float (&dots)[kRows / 8][4], const Vectors<kSize, kBlockRows>& own,
                                        const Vectors<kSize, kRows>& others) {
  // In full, the loads that the compiler would bring forward do not fit the registers.
#pragma unroll 4
  for (unsigned unit = 0; unit < kSize / kUnit; unit += 2) {
    const uint4 a = loadMatrices(halvesAt(own[warp() * 16 + lane() % 16][unit + lane() / 16]));
#pragma unroll
    for (unsigned tile = 0; tile < kRows / 8; tile += 2) {
      const uint4 b = loadMatrices(halvesAt(others[(tile + lane() / 16) * 8 + lane() % 8][unit + lane() / 8 % 2]));
      multiplyAdd(dots[tile], a, b.x, b.y);
      multiplyAdd(dots[tile + 1], a, b.z, b.w);
    }
  }
}

// sums [16, 8 × kUnits] += weights [16, kRows], rounded to bf16, × the features of `others` from `firstUnit` on
template <unsigned kSize, unsigned kRows, unsigned kUnits>
__device__ __forceinline__ void addWeighted(float (&sums)[kUnits][4], const float (&weights)[kRows / 8][4],
                                            const Vectors<kSize, kRows>& others, unsigned firstUnit = 0) {
#pragma unroll
  for (unsigned tile = 0; tile < kRows / 8; tile += 2) {
    const float *left = weights[tile], *right = weights[tile + 1];
    const uint4 a = toBf16({{left[0], left[1], left[2], left[3], right[0], right[1], right[2], right[3]}});
#pragma unroll
    for (unsigned unit = 0; unit < kUnits; unit += 2) {
      const uint4 b = loadMatricesTransposed(halvesAt(others[tile * 8 + lane() % 16][firstUnit + unit + lane() / 16]));
      multiplyAdd(sums[unit], a, b.x, b.y);
      multiplyAdd(sums[unit + 1], a, b.z, b.w);
    }
  }
}

// Calls `visit(pair, value, next value)` for this lane's pairs of features in one of its two rows.
template <unsigned kUnits, class Visit>
__device__ __forceinline__ void forOwnFeatures(float (&sums)[kUnits][4], unsigned half, unsigned size,
                                               const Visit& visit, unsigned firstUnit = 0) {
#pragma unroll
  for (unsigned unit = 0; unit < kUnits; unit++) {
    const unsigned feature = columnOf(firstUnit + unit, 0);
    if (feature < size) visit(feature / 2, sums[unit][2 * half], sums[unit][2 * half + 1]);
  }
}

template <unsigned kUnits>
__device__ __forceinline__ void storeRow(float* to, float (&sums)[kUnits][4], unsigned half, unsigned size,
                                         unsigned firstUnit = 0) {
  const auto store = [&](unsigned pair, float a, float b) { reinterpret_cast<float2*>(to)[pair] = {a, b}; };
  forOwnFeatures(sums, half, size, store, firstUnit);
}

// The indices from `first` to below `end`, which is not before it.
struct Span {
  unsigned first, end;

  __device__ bool has(unsigned index) const { return index - first < end - first; }
};

}  // namespace temperkit::cuda
