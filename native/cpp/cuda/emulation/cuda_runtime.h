// As much of CUDA as the kernels use, for a host compiler. With this folder first on the include path, the .cu files
// compile unchanged and run on one core.
//
// It is stricter than a GPU where it can be. The host faults on device memory, a kernel may not be given the host's
// heap, a shuffle needs its whole warp, and threads run in alternating order, so a missing barrier gives a wrong
// result. It says nothing of speed, nor of the limit on registers, which only nvcc checks.
#pragma once

#include <math.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// One block runs at a time.
#define __shared__ static

#define CUDART_VERSION 13000

struct dim3 {
  unsigned x;
  dim3(unsigned count = 1) : x(count) {}
};
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorInvalidConfiguration,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaDeviceAttr { cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrMultiProcessorCount };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
constexpr unsigned cudaStreamNonBlocking = 1;
using cudaStream_t = struct EmulatedStream*;
using cudaGraph_t = struct EmulatedGraph*;
using cudaGraphExec_t = struct EmulatedExecutable*;
using cudaGraphNode_t = struct EmulatedNode*;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
  int major, minor;
};

struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};

const char* cudaGetErrorString(cudaError_t);
cudaError_t cudaGetLastError();
cudaError_t cudaDriverGetVersion(int*);
// There is one device, unless CUDA_VISIBLE_DEVICES is empty. TEMPERKIT_EMULATED_MB is its memory, by default 4096.
cudaError_t cudaGetDeviceCount(int*);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int device);
cudaError_t cudaDeviceGetAttribute(int*, cudaDeviceAttr, int device);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamDestroy(cudaStream_t);
cudaError_t cudaMalloc(void**, size_t bytes);
cudaError_t cudaFree(void*);
cudaError_t cudaMallocHost(void**, size_t bytes);
cudaError_t cudaFreeHost(void*);
// Pinned memory that it reads must not change until the stream has been waited for.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t);

// Only a kernel that has been through cudaFuncSetAttribute can be launched, since that is where its type is seen.
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t);
// Only chains: each node depends on the one before it.
cudaError_t cudaGraphCreate(cudaGraph_t*, unsigned flags);
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaKernelNodeParams*);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t*, cudaGraph_t, unsigned long long flags);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t, cudaGraphNode_t, const cudaKernelNodeParams*);
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t);
cudaError_t cudaGraphDestroy(cudaGraph_t);

namespace emulation {

struct KernelType {
  size_t parameterBytes;
  void (*call)(const void* kernel, const void* parameters);
  void (*check)(void* parameters);
};

cudaError_t declareKernel(const void* kernel, KernelType, size_t mostSharedBytes);
void refuseHostPointers(const void* bytes, size_t count);
void waitForBlock();
// Waits for the warp, and then calls `work` once, with what each of its 32 lanes gave as `own`.
void acrossLanes(void* own, void (*work)(void* const* lanes));
// Waits for the warp, and gives what the lane `partner` offered.
uint64_t exchange(uint64_t offered, unsigned partner);

template <class To, class From>
To bitsOf(From value) {
  To bits{};
  std::memcpy(&bits, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return bits;
}

}  // namespace emulation

inline void __syncthreads() { emulation::waitForBlock(); }
inline void __syncwarp() { emulation::exchange(0, 0); }
inline float __uint_as_float(unsigned bits) { return emulation::bitsOf<float>(bits); }
inline unsigned __float_as_uint(float value) { return emulation::bitsOf<unsigned>(value); }
inline unsigned atomicAdd(unsigned* counter, unsigned more) { return (*counter += more) - more; }

template <class T>
T __ldg(const T* from) {
  return *from;
}

template <class T>
T __shfl_sync(unsigned, T value, unsigned lane) {
  return emulation::bitsOf<T>(emulation::exchange(emulation::bitsOf<uint64_t>(value), lane % 32));
}

template <class T>
T __shfl_xor_sync(unsigned lanes, T value, unsigned mask) {
  return __shfl_sync(lanes, value, threadIdx.x ^ mask);
}

template <class Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters), cudaFuncAttribute, int bytes) {
  static_assert(sizeof(Parameters) <= 4096, "a kernel's parameters take at most 4 KB");
  const auto call = [](const void* address, const void* parameters) {
    reinterpret_cast<void (*)(Parameters)>(const_cast<void*>(address))(*static_cast<const Parameters*>(parameters));
  };
  const auto check = [](void* parameters) {
    // Padding may hold most of a stale pointer.
    __builtin_clear_padding(static_cast<Parameters*>(parameters));
    emulation::refuseHostPointers(parameters, sizeof(Parameters));
  };
  return emulation::declareKernel(reinterpret_cast<const void*>(kernel), {sizeof(Parameters), call, check}, bytes);
}
