// The experts' products. A whole layer is one grouped product, and its slots are sorted on the device, so the host
// never sees a choice. One that names no expert is taken for the last.
#include "operands.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// The slots by expert, in their order, cut into patches of `height`. A row here is a place in a patch.
//
// Expert e starts at the place `starts[e]`, and has the patches from starts[e] / height + e on. That leaves some of
// them empty, but needs no sum over the experts, and the host knows how many there are.
struct SortedSlots {
  uint32_t *order, *starts;
  Patch* patches;
  unsigned height, patchCount;

  __device__ unsigned firstPatchOf(unsigned expert) const { return starts[expert] / height + expert; }
  __host__ __device__ size_t rows() const { return size_t{patchCount} * height; }

  // Null for a row that is only padding. `sharing` slots in a row read one row of x.
  __device__ const float* rowOf(const float* x, unsigned row, unsigned width, unsigned sharing) const {
    const Patch& patch = patches[row / height];
    return row % height < patch.count ? x + size_t{order[patch.first + row % height] / sharing} * width : nullptr;
  }
};

SortedSlots sortSlots(Call& call, const Assignment& a, unsigned height, unsigned outputs, unsigned inputs) {
  const unsigned slots = a.slots, experts = a.experts, patchCount = slots / height + experts;
  const SortedSlots sorted{call.borrow<uint32_t>(slots), call.borrow<uint32_t>(experts + 1),
                           call.borrow<Patch>(patchCount), height, patchCount};
  const int32_t* choices = a.choices;
  forEachBlock<kMostThreads>(call, experts, threadsFor(slots / 8, kMostThreads), [=] __device__(size_t item) {
    const unsigned expert = item, each = divideUp(slots, blockDim.x), end = smaller(slots, (threadIdx.x + 1) * each);
    unsigned earlier = 0, own = 0;
    for (unsigned slot = threadIdx.x * each; slot < end; slot++) {
      const unsigned choice = smaller(choices[slot], experts - 1);
      earlier += choice < expert, own += choice == expert;
    }
    const unsigned start = acrossBlock(earlier), count = acrossBlock(own);
    unsigned place = start + sumBefore(own);
    for (unsigned slot = threadIdx.x * each; slot < end; slot++) {
      if (smaller(choices[slot], experts - 1) == expert) sorted.order[place++] = slot;
    }
    if (threadIdx.x == 0) sorted.starts[expert] = start;
    if (threadIdx.x == 0 && expert + 1 == experts) sorted.starts[experts] = slots;
    for (unsigned i = threadIdx.x; start / height + i <= (start + count) / height; i += blockDim.x) {
      const unsigned index = start / height + expert + i, done = smaller(count, i * height);
      sorted.patches[index] = {expert * outputs,
                               start + done,
                               smaller(height, count - done),
                               index * height / kTileRows,
                               0,
                               unsigned(divideUp(inputs, kGroup))};
    }
  });
  return sorted;
}

struct SortedRows {
  SortedSlots sorted;
  const float* x;
  unsigned width, sharing;

  __device__ Unit unitAt(unsigned row, unsigned unit) const {
    const float* own = sorted.rowOf(x, row, width, sharing);
    return own ? floatsAt(own, unit, width) : Unit{};
  }
};

// Their transpose.
struct SortedColumns {
  SortedRows rows;

  __device__ Unit unitAt(unsigned column, unsigned unit) const {
    Unit result;
#pragma unroll
    for (unsigned i = 0; i < kUnit; i++) {
      const float* own = rows.sorted.rowOf(rows.x, unit * kUnit + i, rows.width, rows.sharing);
      result.values[i] = own && column < rows.width ? own[column] : 0;
    }
    return result;
  }
};

template <class Format>
Matrix transposedExperts(Call& call, Matrix w, size_t experts, Format) {
  return transposesOf(call, experts, w.outputs / experts, w.inputs, Packed<Format>(w));
}

}  // namespace

void expertLinear(const Kernels&, Workers& workers, float* y, const float* x, Matrix w, const Assignment& a,
                  const float* addend) {
  Call call(workers);
  Product p{y, addend, nullptr, unsigned(a.slots), unsigned(w.outputs / a.experts), unsigned(w.inputs), 0};
  p.sharing = a.sharing, p.experts = a.experts;
  // So few slots seldom share an expert.
  if (a.slots <= a.experts && w.inputs % kUnit == 0) {
    p.x = x, p.choices = a.choices, p.patchCount = p.rows;
    return multiplyPatches(call, p, w, Height::few);
  }
  const Height height = heightFor(call, a.slots, a.experts, p.outputs);
  const SortedSlots sorted = sortSlots(call, a, static_cast<unsigned>(height), p.outputs, p.inputs);
  p.patches = sorted.patches, p.order = sorted.order, p.patchCount = sorted.patchCount;
  p.fragments = fragmentsOf(call, sorted.rows(), w.inputs, SortedRows{sorted, x, p.inputs, p.sharing});
  multiplyPatches(call, p, w, height);
}

// This sums over the outputs, across the blocks that share a scale. So the weights are widened as they are transposed.
void expertLinearInputGrad(const Kernels& kernels, Workers& workers, float* dx, const float* dy, Matrix w,
                           const Assignment& a) {
  Call call(workers);
  const Matrix turned =
      withFormat(w.precision, [&](auto format) { return transposedExperts(call, w, a.experts, format); });
  float* bySlot = a.sharing > 1 ? call.borrow<float>(a.slots * w.inputs) : dx;
  cuda::expertLinear(kernels, workers, bySlot, dy, turned, {a.choices, a.slots, a.experts, 1}, nullptr);
  if (a.sharing == 1) return;
  kernels.routing->combine(workers, dx, bySlot, nullptr, nullptr, a.slots / a.sharing, a.sharing, w.inputs);
}

// dyᵀ takes the place of the rows, and xᵀ that of the weights. Each expert sums over its own groups of slots.
void expertLinearWeightGrad(const Kernels&, Workers& workers, float* dw, const float* dy, const float* x,
                            size_t allOutputs, size_t inputs, const Assignment& a) {
  constexpr auto kRows = static_cast<unsigned>(Height::many);
  Call call(workers);
  const unsigned outputs = allOutputs / a.experts, down = divideUp(outputs, kRows);
  const SortedSlots sorted = sortSlots(call, a, kGroup, outputs, inputs);
  Patch* patches = call.borrow<Patch>(a.experts * down);
  forEach(call, a.experts * down, [=] __device__(size_t i) {
    const unsigned expert = i / down, first = i % down * kRows;
    const unsigned groups = divideUp(sorted.starts[expert + 1] - sorted.starts[expert], kGroup);
    patches[i] = {0,
                  expert * outputs + first,
                  groups > 0 ? smaller(kRows, outputs - first) : 0,
                  first / kTileRows,
                  sorted.firstPatchOf(expert),
                  groups};
  });
  Product p{
      dw, dw, nullptr, unsigned(allOutputs), unsigned(inputs), unsigned(sorted.rows()), unsigned(a.experts * down)};
  p.patches = patches;
  p.fragments = fragmentsOf(call, down * kRows, sorted.rows(), SortedColumns{{sorted, dy, outputs, 1}});
  const SortedRows read{sorted, x, unsigned(inputs), unsigned(a.sharing)};
  multiplyWide(call, p, transposesOf(call, 1, sorted.rows(), inputs, read));
}

}  // namespace temperkit::cuda
