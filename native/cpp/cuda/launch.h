// How kernels are launched: a thread, a warp or a block for each item of work, and sums across each of those.
//
// No kernel adds floats atomically. Every sum has one order, so a call gives the same bits each time.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../shapes.h"
#include "stream.h"

namespace temperkit::cuda {

constexpr unsigned kWarp = 32, kWholeWarp = 0xffffffffu, kThreads = 256;
// Several times what the largest GPU runs at once. A block takes further items in turn.
constexpr size_t kMostBlocks = 8192;

__device__ inline size_t least(size_t a, size_t b) { return a < b ? a : b; }
__device__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }
__device__ inline unsigned lane() { return threadIdx.x % kWarp; }

struct Sum {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};
struct Max {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a > b ? a : b;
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
  if (lane() == 0) parts[threadIdx.x / kWarp] = value;
  __syncthreads();
  value = parts[0];
  for (unsigned warp = 1; warp < blockDim.x / kWarp; warp++) value = combine(value, parts[warp]);
  __syncthreads();
  return value;
}

// Of two vectors, by a warp.
__device__ inline float warpDot(const float* a, const float* b, size_t count) {
  float sum = 0;
  for (size_t i = lane(); i < count; i += kWarp) sum += a[i] * b[i];
  return acrossWarp(sum);
}

template <class Body>
__global__ void __launch_bounds__(kThreads) itemKernel(size_t count, unsigned threadsEach, Body body) {
  const size_t perBlock = blockDim.x / threadsEach, step = gridDim.x * perBlock;
  for (size_t item = blockIdx.x * perBlock + threadIdx.x / threadsEach; item < count; item += step) body(item);
}

template <class Body>
__global__ void __launch_bounds__(kThreads) blockKernel(size_t count, Body body) {
  for (size_t item = blockIdx.x; item < count; item += gridDim.x) {
    body(item);
    // The next item reuses shared memory.
    __syncthreads();
  }
}

template <class... Parameters, class... Arguments>
void launch(const Call& call, size_t blocks, unsigned threads, void (*kernel)(Parameters...), Arguments... arguments) {
  if (blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(threads);
  config.stream = call.stream.queue;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

// The whole warps, up to a block's, that give each of `count` things a thread.
inline unsigned threadsFor(size_t count) {
  return static_cast<unsigned>(std::clamp<size_t>(roundUp(count, kWarp), kWarp, kThreads));
}

template <class Body>
void forEach(const Call& call, size_t count, Body body) {
  launch(call, std::min(divideUp(count, kThreads), kMostBlocks), threadsFor(count), itemKernel<Body>, count, 1u, body);
}

template <class Body>
void forEachWarp(const Call& call, size_t count, Body body) {
  const size_t blocks = std::min(divideUp(count * kWarp, kThreads), kMostBlocks);
  launch(call, blocks, threadsFor(count * kWarp), itemKernel<Body>, count, kWarp, body);
}

// `blockIdx.x` stays below `mostBlocks`, so a block can have scratch memory of its own.
template <class Body>
void forEachBlock(const Call& call, size_t count, unsigned threads, Body body, size_t mostBlocks = kMostBlocks) {
  launch(call, std::min(count, mostBlocks), threads, blockKernel<Body>, count, body);
}

// out[column] += Σ term(row, column), unless `out` is null.
template <class Term>
void addColumnSums(Call& call, float* out, size_t rows, size_t columns, Term term) {
  if (!out) return;
  const size_t each = static_cast<size_t>(std::sqrt(rows)) + 1, shares = divideUp(rows, each);
  float* partial = call.borrow<float>(shares * columns);
  forEach(call, shares * columns, [=] __device__(size_t i) {
    const size_t first = i / columns * each;
    float sum = 0;
    for (size_t row = first; row < least(rows, first + each); row++) sum += term(row, i % columns);
    partial[i] = sum;
  });
  forEach(call, columns, [=] __device__(size_t column) {
    float sum = 0;
    for (size_t share = 0; share < shares; share++) sum += partial[share * columns + column];
    out[column] += sum;
  });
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
