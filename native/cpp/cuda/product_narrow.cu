// Products of up to some dozens of rows, as in decoding. They wait on memory, so the weights go straight to registers,
// still packed. A block takes a few outputs, and each of its warps one segment of their inputs.
#include "product.h"

namespace temperkit::cuda {
namespace {

static_assert(kSegments * kWarp == kThreads);

template <Height kHeight>
constexpr unsigned kAcrossOf = kHeight == Height::few ? 2 : 4;

template <class Format, Height kHeight>
__global__ void __launch_bounds__(kThreads, kHeight == Height::few ? 2 : 1) narrowKernel(ProductOf<Format> p) {
  constexpr unsigned kRows = static_cast<unsigned>(kHeight), kDown = divideUp(kRows, kTileRows);
  constexpr unsigned kAcross = kAcrossOf<kHeight>, kOutputs = kAcross * kTileOutputs;
  // Groups whose loads are all in flight before the first is used.
  constexpr unsigned kAhead = (kHeight == Height::few ? 4 : 2) / (kIsF32<Format> ? 2 : 1);
  __shared__ float bySegment[kSegments][kRows][kOutputs + 1];
  // Neighbouring blocks take the same outputs, so all but one find a dense matrix's weights in the cache.
  const Patch patch = p.patchAt(blockIdx.x % p.patchCount, kRows);
  const unsigned firstOutput = blockIdx.x / p.patchCount * kOutputs, line = lane() / 4, share = lane() % 4;
  if (patch.count == 0) return;

  const unsigned each = divideUp(patch.groups, kSegments);
  const unsigned end = patch.firstGroup + smaller(patch.groups, (warp() + 1) * each);
  const auto* x =
      reinterpret_cast<const float4*>(p.x) + size_t{(patch.first + line) / p.sharing} * (p.x ? p.inputs / 4 : 0);
  float sums[kDown][kAcross][4] = {};
  for (unsigned first = patch.firstGroup + warp() * each; first < end; first += kAhead) {
    GroupWeights<Format, kAcross> weights[kAhead];
#pragma unroll
    for (unsigned ahead = 0; ahead < kAhead; ahead++) {
      const unsigned group = smaller(first + ahead, end - 1);
#pragma unroll
      for (unsigned across = 0; across < kAcross; across++) {
        const unsigned row = p.ownRow(patch, firstOutput + across * kTileOutputs);
        if constexpr (Format::kIsScaled) weights[ahead].scales[across] = p.w.scalesAt(row, group);
#pragma unroll
        for (unsigned piece = 0; piece < Format::kPieces; piece++) {
          weights[ahead].pieces[across][piece] = __ldg(p.w.pieceAt(row, group, share) + piece * kGroupLanes);
        }
      }
    }
#pragma unroll
    for (unsigned i = 0; i < kAhead * kGroupBlocks; i++) {
      const unsigned ahead = i / kGroupBlocks, block = first * kGroupBlocks + i;
      // Past the end it adds zeros. With a branch here, the compiler would put each load after it.
      const bool isInside = first + ahead < end;
      weights[ahead].addBlock(sums, i % kGroupBlocks, [&]([[maybe_unused]] unsigned down) -> BlockFragments {
        if constexpr (kHeight == Height::few) {
          const unsigned unit = block * kGroupLanes + share;
          const bool isLive = isInside && line < patch.count && unit * kUnit < p.inputs;
          const float4 a = isLive ? __ldg(x + 2 * unit) : float4{}, b = isLive ? __ldg(x + 2 * unit + 1) : float4{};
          return fragmentsFrom(toBf16({{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}}), {});
        } else {
          const uint4* from =
              p.fragments + ((patch.tile + down) * p.w.groups * kGroupBlocks + block) * 2 * kWarp + lane();
          return {isInside ? __ldg(from) : uint4{}, isInside ? __ldg(from + kWarp) : uint4{}};
        }
      });
    }
  }

#pragma unroll
  for (unsigned i = 0; i < kDown * kAcross * 4; i++) {
    const unsigned down = i / (kAcross * 4), across = i / 4 % kAcross, top = down * kTileRows + i / 2 % 2 * 8;
    if (top < kRows)
      bySegment[warp()][top + line][across * kTileOutputs + share * 2 + i % 2] = sums[down][across][i % 4];
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < patch.count * kOutputs; i += blockDim.x) {
    const unsigned row = i / kOutputs, output = firstOutput + i % kOutputs;
    float total = 0;
#pragma unroll
    for (unsigned segment = 0; segment < kSegments; segment++) total += bySegment[segment][row][i % kOutputs];
    const size_t start = p.startOf(patch, row);
    if (output < p.outputs) p.y[start + output] = p.finished(total, start, output);
  }
}

template <Height kHeight, class Format>
void launchNarrow(const Call& call, const ProductOf<Format>& p) {
  const size_t across = divideUp(p.outputs, kAcrossOf<kHeight> * kTileOutputs);
  launch(call, {p.patchCount * across, kThreads}, narrowKernel<Format, kHeight>, p);
}

}  // namespace

void multiplyNarrow(const Call& call, const Product& product, Matrix w, Height height) {
  withFormat(w.precision, [&](auto format) {
    const ProductOf<decltype(format)> p{product, Packed<decltype(format)>(w)};
    height == Height::few ? launchNarrow<Height::few>(call, p) : launchNarrow<Height::some>(call, p);
  });
}

}  // namespace temperkit::cuda
