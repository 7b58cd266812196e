// The experts' products. A whole layer is one launch, which reads each slot's row where it lies and the weights packed.
#include "groups.h"
#include "streaming.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// A block computes a square of this side, and each of its threads kCells × kCells of that.
constexpr size_t kSide = 64, kCells = 4, kSpread = kSide / kCells, kDepthStep = 16;
static_assert(kSpread * kSpread == kThreads, "a block's threads cover the square");

// Loads kDepthStep × kSide values of `at(line, depth)`. Neighbouring threads take what lies together in memory.
template <bool kAlongDepth, class At>
__device__ void stage(float (&to)[kDepthStep][kSide + 1], size_t lines, size_t first, size_t depth, const At& at) {
  for (size_t i = threadIdx.x; i < kDepthStep * kSide; i += kThreads) {
    const size_t line = kAlongDepth ? i / kDepthStep : i % kSide, step = kAlongDepth ? i % kDepthStep : i / kSide;
    to[step][line] = line < lines && first + step < depth ? at(line, first + step) : 0;
  }
}

// Calls `store(row, column, Σ a(row, k) b(column, k))` for the first kSide of `rows` and of `columns`.
template <bool kAAlongDepth, bool kBAlongDepth, class A, class B, class Store>
__device__ void square(size_t rows, size_t columns, size_t depth, const A& a, const B& b, const Store& store) {
  __shared__ float left[kDepthStep][kSide + 1], right[kDepthStep][kSide + 1];
  const size_t row = threadIdx.x / kSpread, column = threadIdx.x % kSpread;
  float sums[kCells][kCells] = {};
  for (size_t first = 0; first < depth; first += kDepthStep) {
    stage<kAAlongDepth>(left, rows, first, depth, a);
    stage<kBAlongDepth>(right, columns, first, depth, b);
    __syncthreads();
#pragma unroll
    for (size_t step = 0; step < kDepthStep; step++) {
#pragma unroll
      for (size_t i = 0; i < kCells * kCells; i++) {
        const size_t r = i / kCells, c = i % kCells;
        sums[r][c] += left[step][row + r * kSpread] * right[step][column + c * kSpread];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (size_t i = 0; i < kCells * kCells; i++) {
    const size_t r = row + i / kCells * kSpread, c = column + i % kCells * kSpread;
    if (r < rows && c < columns) store(r, c, sums[i / kCells][i % kCells]);
  }
}

// The slots by expert, cut into patches of at most `most`, on the device.
struct Patches {
  const Patch* all;
  const uint32_t* slots;
  size_t count, widest = 0;

  Patches(Call& call, const Groups& groups, size_t outputs, size_t most) {
    std::vector<Patch> cut;
    for (const Group& group : groups.all) {
      for (size_t done = 0; done < group.count; done += most) {
        cut.push_back({group.id * outputs, group.first + done, std::min(most, group.count - done)});
        widest = std::max(widest, cut.back().count);
      }
    }
    all = call.upload(cut);
    slots = call.upload(groups.order);
    count = cut.size();
  }
};

}  // namespace

void expertLinear(const Kernels&, Workers& workers, float* y, const float* x, Matrix w, const Assignment& a,
                  const float* addend) {
  Call call(workers);
  const size_t outputs = w.outputs / a.experts, inputs = w.inputs, sharing = a.sharing;
  const Groups groups(a.choices, a.slots);
  if (canStream(w) && a.slots <= 2 * kStreamedRows * groups.all.size()) {
    const Patches few(call, groups, outputs, kStreamedRows);
    return streamProduct(call, {y, x, addend, nullptr, w, outputs, a.slots, few.all, few.slots, few.count, sharing},
                         few.widest);
  }
  const Patches patches(call, groups, outputs, kSide);
  const size_t across = divideUp(outputs, kSide);
  forEachBlock(call, patches.count * across, kThreads, [=] __device__(size_t item) {
    const Patch patch = patches.all[item / across];
    const uint32_t* slots = patches.slots + patch.first;
    const size_t first = item % across * kSide;
    square<true, true>(
        patch.count, outputs - first, inputs,
        [&](size_t row, size_t k) { return x[slots[row] / sharing * inputs + k]; },
        [&](size_t column, size_t k) { return weightAt(w, (patch.origin + first + column) * inputs + k); },
        [&](size_t row, size_t column, float sum) {
          const size_t at = slots[row] * outputs + first + column;
          y[at] = addend ? sum + addend[at] : sum;
        });
  });
}

void expertLinearInputGrad(const Kernels& kernels, Workers& workers, float* dx, const float* dy, Matrix w,
                           const Assignment& a) {
  Call call(workers);
  const size_t outputs = w.outputs / a.experts, inputs = w.inputs, across = divideUp(inputs, kSide);
  const Patches patches(call, Groups(a.choices, a.slots), outputs, kSide);
  float* bySlot = a.sharing > 1 ? call.borrow<float>(a.slots * inputs) : dx;
  forEachBlock(call, patches.count * across, kThreads, [=] __device__(size_t item) {
    const Patch patch = patches.all[item / across];
    const uint32_t* slots = patches.slots + patch.first;
    const size_t first = item % across * kSide;
    square<true, false>(
        patch.count, inputs - first, outputs, [&](size_t row, size_t k) { return dy[slots[row] * outputs + k]; },
        [&](size_t column, size_t k) { return weightAt(w, (patch.origin + k) * inputs + first + column); },
        [&](size_t row, size_t column, float sum) { bySlot[slots[row] * inputs + first + column] = sum; });
  });
  if (a.sharing == 1) return;
  kernels.routing->combine(workers, dx, bySlot, nullptr, nullptr, a.slots / a.sharing, a.sharing, inputs);
}

void expertLinearWeightGrad(const Kernels&, Workers& workers, float* dw, const float* dy, const float* x,
                            size_t allOutputs, size_t inputs, const Assignment& a) {
  Call call(workers);
  const size_t outputs = allOutputs / a.experts, sharing = a.sharing;
  const size_t down = divideUp(outputs, kSide), across = divideUp(inputs, kSide);
  // An expert's slots stay together, so that its sums have one order.
  const Patches patches(call, Groups(a.choices, a.slots), outputs, a.slots);
  forEachBlock(call, patches.count * down * across, kThreads, [=] __device__(size_t item) {
    const Patch patch = patches.all[item / (down * across)];
    const uint32_t* slots = patches.slots + patch.first;
    const size_t output = item / across % down * kSide, input = item % across * kSide;
    square<false, false>(
        outputs - output, inputs - input, patch.count,
        [&](size_t row, size_t k) { return dy[slots[k] * outputs + output + row]; },
        [&](size_t column, size_t k) { return x[slots[k] / sharing * inputs + input + column]; },
        [&](size_t row, size_t column, float sum) {
          dw[(patch.origin + output + row) * inputs + input + column] += sum;
        });
  });
}

}  // namespace temperkit::cuda
