// How kernels are launched: a thread, a warp or a block for each item of work, and sums across each of those.
//
// No kernel adds floats atomically. Every sum has one order, so a call gives the same bits each time.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../shapes.h"
#include "instructions.h"
#include "stream.h"

namespace temperkit::cuda {

constexpr unsigned kWarp = 32, kWholeWarp = 0xffffffffu, kThreads = 256, kMostThreads = 1024;
// Several times what the largest GPU runs at once. A block takes further items in turn.
constexpr size_t kMostBlocks = 8192;

__device__ inline size_t least(size_t a, size_t b) { return a < b ? a : b; }
__device__ inline unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }
__device__ inline unsigned larger(unsigned a, unsigned b) { return a > b ? a : b; }
__device__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }
__device__ inline unsigned lane() { return threadIdx.x % kWarp; }
__device__ inline unsigned warp() { return threadIdx.x / kWarp; }

// `filler` gives what can be combined with the values without changing the result, given one of them.
struct Sum {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
  template <class T>
  __device__ static T filler(T) {
    return 0;
  }
};
struct Max {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a > b ? a : b;
  }
  template <class T>
  __device__ static T filler(T value) {
    return value;
  }
};

// Every lane must call it, and every lane gets the result.
template <class T, class Combine = Sum>
__device__ T acrossWarp(T value, Combine combine = {}) {
#pragma unroll
  for (int step = kWarp / 2; step > 0; step /= 2) value = combine(value, __shfl_xor_sync(kWholeWarp, value, step));
  return value;
}

// The same for a block. It is no barrier that other memory may rely on.
template <class T, class Combine = Sum>
__device__ T acrossBlock(T value, Combine combine = {}) {
  __shared__ T parts[kWarp];
  value = acrossWarp(value, combine);
  if (blockDim.x == kWarp) return value;
  if (lane() == 0) parts[warp()] = value;
  __syncthreads();
  value = lane() < blockDim.x / kWarp ? parts[lane()] : Combine::filler(parts[0]);
  __syncthreads();
  return acrossWarp(value, combine);
}

// The sum of the whole numbers of the block's threads before this one.
template <class T>
__device__ T sumBefore(T value) {
  __shared__ T parts[kWarp];
  T upToOwn = value;
#pragma unroll
  for (unsigned step = 1; step < kWarp; step *= 2) {
    const T earlier = __shfl_sync(kWholeWarp, upToOwn, (lane() - step) % kWarp);
    if (lane() >= step) upToOwn += earlier;
  }
  if (lane() == kWarp - 1) parts[warp()] = upToOwn;
  __syncthreads();
  const T earlierWarps = acrossWarp(lane() < warp() ? parts[lane()] : T{0});
  __syncthreads();
  return earlierWarps + upToOwn - value;
}

// Of two vectors, by a warp.
__device__ inline float warpDot(const float* a, const float* b, size_t count) {
  float sum = 0;
  for (size_t i = lane(); i < count; i += kWarp) sum += a[i] * b[i];
  return acrossWarp(sum);
}

template <class Body>
struct Items {
  size_t count;
  Body body;
};

template <unsigned kThreadsEach, class Body>
__global__ void __launch_bounds__(kThreads) itemKernel(Items<Body> items) {
  const size_t perBlock = blockDim.x / kThreadsEach, step = gridDim.x * perBlock;
  for (size_t item = blockIdx.x * perBlock + threadIdx.x / kThreadsEach; item < items.count; item += step) {
    items.body(item);
  }
}

template <unsigned kMost, class Body>
__global__ void __launch_bounds__(kMost, 1) blockKernel(Items<Body> items) {
  for (size_t item = blockIdx.x; item < items.count; item += gridDim.x) {
    items.body(item);
    // The next item reuses shared memory.
    __syncthreads();
  }
}

// A kernel has one parameter, and always the same shared memory.
template <class Parameters>
void launch(const Call& call, Grid grid, void (*kernel)(Parameters), const Parameters& parameters) {
  if (grid.blocks == 0) return;
  const auto* address = reinterpret_cast<const void*>(kernel);
  if (call.stream.meets(address)) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(grid.sharedBytes)),
          "loading a kernel");
  }
  call.stream.launch(address, grid, &parameters, sizeof parameters);
}

// The whole warps, up to `most` threads, that give each of `count` things a thread.
inline unsigned threadsFor(size_t count, unsigned most = kThreads) {
  return static_cast<unsigned>(std::clamp<size_t>(roundUp(count, kWarp), kWarp, most));
}

template <class Body>
void forEach(const Call& call, size_t count, Body body) {
  const Grid grid{std::min(divideUp(count, kThreads), kMostBlocks), threadsFor(count)};
  launch(call, grid, itemKernel<1, Body>, Items<Body>{count, body});
}

template <class Body>
void forEachWarp(const Call& call, size_t count, Body body) {
  const Grid grid{std::min(divideUp(count * kWarp, kThreads), kMostBlocks), threadsFor(count * kWarp)};
  launch(call, grid, itemKernel<kWarp, Body>, Items<Body>{count, body});
}

// `blockIdx.x` stays below `mostBlocks`, so a block can have scratch memory of its own.
template <unsigned kMost = kThreads, class Body>
void forEachBlock(const Call& call, size_t count, unsigned threads, Body body, size_t mostBlocks = kMostBlocks) {
  launch(call, {std::min(count, mostBlocks), threads}, blockKernel<kMost, Body>, Items<Body>{count, body});
}

// sums[stripe, column] = Σ term(row, column) over each stripe of rows, or += with `adds`. A block takes 32 columns.
template <class Term>
void sumStripes(const Call& call, float* sums, bool adds, size_t rows, size_t columns, size_t stripeRows, Term term) {
  const size_t across = divideUp(columns, kWarp);
  const unsigned threads = threadsFor(std::min(rows, stripeRows) / 4 * kWarp);
  forEachBlock(call, divideUp(rows, stripeRows) * across, threads, [=] __device__(size_t item) {
    __shared__ float byWarp[kThreads / kWarp][kWarp];
    const size_t stripe = item / across, column = item % across * kWarp + lane(), warps = blockDim.x / kWarp;
    const size_t end = column < columns ? least(rows, (stripe + 1) * stripeRows) : 0;
    float sum = 0;
    for (size_t row = stripe * stripeRows + warp(); row < end; row += warps) sum += term(row, column);
    byWarp[warp()][lane()] = sum;
    __syncthreads();
    if (warp() > 0 || column >= columns) return;
    for (unsigned other = 1; other < warps; other++) sum += byWarp[other][lane()];
    sums[stripe * columns + column] = adds ? sums[column] + sum : sum;
  });
}

struct StoredRows {
  const float* values;
  size_t width;

  __device__ float operator()(size_t row, size_t column) const { return values[row * width + column]; }
};

// out[column] += Σ term(row, column), unless `out` is null.
template <class Term>
void addColumnSums(Call& call, float* out, size_t rows, size_t columns, Term term) {
  constexpr size_t kStripeRows = 128;
  if (!out || rows == 0) return;
  const size_t stripes = divideUp(rows, kStripeRows);
  float* partial = call.borrow<float>(stripes * columns);
  sumStripes(call, partial, false, rows, columns, kStripeRows, term);
  sumStripes(call, out, true, stripes, columns, stripes, StoredRows{partial, columns});
}

// Σ term(i), on the host. It waits for the stream.
template <class Term>
double sumOnHost(Call& call, size_t count, Term term) {
  constexpr size_t kMostShares = 1024;
  const size_t shares = std::min(divideUp(count, kThreads), kMostShares);
  double* partial = call.borrow<double>(shares);
  forEachBlock(call, shares, threadsFor(count), [=] __device__(size_t share) {
    float sum = 0;
    for (size_t i = share * blockDim.x + threadIdx.x; i < count; i += shares * blockDim.x) sum += term(i);
    const double total = acrossBlock<double>(sum);
    if (threadIdx.x == 0) partial[share] = total;
  });
  std::vector<double> sums(shares);
  call.read(sums.data(), partial, shares * sizeof(double));
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace temperkit::cuda
