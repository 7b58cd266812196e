// Products of many rows. A block takes 128 rows by 128 outputs, and a warp 64 by 32 of those. Groups of inputs come
// through shared memory ahead of their use, each value in the place of the lane that will read it.
#include "product.h"

namespace temperkit::cuda {
namespace {

constexpr unsigned kRows = static_cast<unsigned>(Height::many), kDown = 4, kAcross = 4;
constexpr unsigned kWarps = kThreads / kWarp, kWarpsAcross = kWideOutputs / (kAcross * kTileOutputs);
// Blocks go through this many patches by all outputs at a time, whose rows then stay in the cache.
constexpr unsigned kBand = 8;
static_assert(kRows / kTileRows == kWarps && kRows == kWarps / kWarpsAcross * kDown * kTileRows);

template <class Format>
struct Stage {
  uint4 fragments[kRows / kTileRows][kGroupSteps][kWarp];
  typename Format::Piece pieces[kWideOutputs / kTileOutputs][Format::kPieces][kWarp];
};

// As many as fit the shared memory of every GPU.
template <class Format>
constexpr unsigned kStagesOf = kIsF32<Format> ? 2 : 3;

template <class Format>
__device__ __forceinline__ void fetch(Stage<Format>& stage, const ProductOf<Format>& p, const Patch& patch,
                                      unsigned firstOutput, unsigned group) {
  const uint4* rows = p.fragments + ((patch.tile + warp()) * p.w.groups + group) * kGroupSteps * kWarp + lane();
#pragma unroll
  for (unsigned step = 0; step < kGroupSteps; step++) {
    copyAsync(&stage.fragments[warp()][step][lane()], rows + step * kWarp);
  }
#pragma unroll
  for (unsigned i = 0; i < kWideOutputs / kTileOutputs / kWarps; i++) {
    const unsigned tile = i * kWarps + warp();
    const auto* from = p.w.pieceAt(p.ownRow(patch, firstOutput + tile * kTileOutputs), group, lane() % 4);
#pragma unroll
    for (unsigned piece = 0; piece < Format::kPieces; piece++) {
      copyAsync(&stage.pieces[tile][piece][lane()], from + piece * kGroupLanes);
    }
  }
}

// Calls `visit(total, start of its row in y, output, whether it exists)`. Those that do not exist repeat the edge.
template <class Visit>
__device__ __forceinline__ void forTotals(const Product& p, const Patch& patch, unsigned firstRow, unsigned firstOutput,
                                          float (&totals)[kDown][kAcross][4], const Visit& visit) {
  size_t starts[2 * kDown];
#pragma unroll
  for (unsigned half = 0; half < 2 * kDown; half++) {
    starts[half] = p.startOf(patch, smaller(firstRow + half * 8 + lane() / 4, patch.count - 1));
  }
#pragma unroll
  for (unsigned i = 0; i < kDown * kAcross * 4; i++) {
    const unsigned half = i / (2 * kAcross), across = i / 2 % kAcross;
    const unsigned output = firstOutput + across * kTileOutputs + lane() % 4 * 2 + i % 2;
    visit(totals[half / 2][across][half % 2 * 2 + i % 2], starts[half], smaller(output, p.outputs - 1),
          firstRow + half * 8 + lane() / 4 < patch.count && output < p.outputs);
  }
}

template <class Format>
__global__ void __launch_bounds__(kThreads, 1) wideKernel(ProductOf<Format> p) {
  constexpr unsigned kStages = kStagesOf<Format>;
  auto* stages = reinterpret_cast<Stage<Format>*>(dynamicShared());
  const unsigned perBand = kBand * divideUp(p.outputs, kWideOutputs), bandStart = blockIdx.x / perBand * kBand;
  const unsigned bandPatches = smaller(kBand, p.patchCount - bandStart), inBand = blockIdx.x % perBand;
  const Patch patch = p.patchAt(bandStart + inBand % bandPatches, kRows);
  const unsigned firstOutput = inBand / bandPatches * kWideOutputs;
  if (patch.count == 0) return;
  const unsigned rowTile = warp() / kWarpsAcross * kDown, outputTile = warp() % kWarpsAcross * kAcross;
  const unsigned ownOutput = firstOutput + outputTile * kTileOutputs;
  const bool isLive = rowTile * kTileRows < patch.count && ownOutput < p.outputs;

  const auto start = [&](unsigned index) {
    if (index < patch.groups) fetch(stages[index % kStages], p, patch, firstOutput, patch.firstGroup + index);
    commitCopies();
  };
  for (unsigned index = 0; index + 1 < kStages; index++) start(index);
  const unsigned each = divideUp(patch.groups, kSegments);
  float totals[kDown][kAcross][4] = {};
  for (unsigned index = 0; index < patch.groups;) {
    float sums[kDown][kAcross][4] = {};
#pragma unroll 1
    for (const unsigned end = smaller(index + each, patch.groups); index < end; index++) {
      GroupWeights<Format, kAcross> weights;
      if constexpr (Format::kIsScaled) {
#pragma unroll
        for (unsigned i = 0; i < kAcross; i++) {
          weights.scales[i] = p.w.scalesAt(p.ownRow(patch, ownOutput + i * kTileOutputs), patch.firstGroup + index);
        }
      }
      waitForCopies<kStages - 2>();
      // Now this group has arrived, and every warp has left the stage of the one before.
      __syncthreads();
      start(index + kStages - 1);
      if (!isLive) continue;
      const Stage<Format>& stage = stages[index % kStages];
#pragma unroll
      for (unsigned i = 0; i < kAcross * Format::kPieces; i++) {
        const unsigned across = i / Format::kPieces, piece = i % Format::kPieces;
        weights.pieces[across][piece] = stage.pieces[outputTile + across][piece][lane()];
      }
#pragma unroll
      for (unsigned block = 0; block < kGroupBlocks; block++) {
        weights.addBlock(sums, block, [&](unsigned down) -> BlockFragments {
          const auto& steps = stage.fragments[rowTile + down];
          return {steps[2 * block][lane()], steps[2 * block + 1][lane()]};
        });
      }
    }
#pragma unroll
    for (unsigned i = 0; i < kDown * kAcross * 4; i++) {
      totals[i / 4 / kAcross][i / 4 % kAcross][i % 4] += sums[i / 4 / kAcross][i / 4 % kAcross][i % 4];
    }
  }
  // In passes, so that no load waits for a branch or a store.
  const auto pass = [&](const auto& visit) { forTotals(p, patch, rowTile * kTileRows, ownOutput, totals, visit); };
  if (p.addend) pass([&](float& total, size_t row, unsigned output, bool) { total += p.addend[row + output]; });
  if (p.bias) pass([&](float& total, size_t, unsigned output, bool) { total += p.bias[output]; });
  pass([&](float total, size_t row, unsigned output, bool exists) {
    if (exists) p.y[row + output] = total;
  });
}

}  // namespace

void multiplyWide(const Call& call, const Product& product, Matrix w) {
  withFormat(w.precision, [&](auto format) {
    using Format = decltype(format);
    const size_t blocks = product.patchCount * divideUp(product.outputs, kWideOutputs);
    launch(call, {blocks, kThreads, kStagesOf<Format> * sizeof(Stage<Format>)}, wideKernel<Format>,
           ProductOf<Format>{product, Packed<Format>(w)});
  });
}

}  // namespace temperkit::cuda
