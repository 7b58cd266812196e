// As much of CUDA as the kernels use, for a host compiler. With this folder first on the include path, the .cu files
// compile unchanged and run on one core, under the sanitizers.
//
// It is stricter than a GPU where it can be. The host faults on device memory, a kernel may not be given the host's
// heap, a shuffle needs its whole warp, and threads run in alternating order, so a missing barrier gives a wrong
// result. It says nothing of speed, nor of the limits on registers and shared memory, which only nvcc checks.
#pragma once

#include <math.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#define __global__
#define __device__
#define __host__
#define __launch_bounds__(threads)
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
enum cudaDeviceAttr { cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth };
constexpr unsigned cudaStreamNonBlocking = 1;
using cudaStream_t = struct EmulatedStream*;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
  int major, minor;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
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
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t);
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t);

namespace emulation {

void refuseHostPointers(const void* bytes, size_t count);
cudaError_t launch(const cudaLaunchConfig_t&, void (*thread)(const void*), const void* closure);
void waitForBlock();
// Waits for the warp, and gives what the lane `laneMask` away offered.
uint64_t exchange(uint64_t offered, int laneMask);

// Padding may hold most of a stale pointer.
template <class T>
void checkArgument(T value) {
  __builtin_clear_padding(&value);
  refuseHostPointers(&value, sizeof value);
}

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

template <class T>
T __shfl_xor_sync(unsigned, T value, int laneMask) {
  return emulation::bitsOf<T>(emulation::exchange(emulation::bitsOf<uint64_t>(value), laneMask));
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel's parameters take at most 4 KB");
  (emulation::checkArgument(arguments), ...);
  const auto thread = [&] { kernel(arguments...); };
  return emulation::launch(*config, [](const void* closure) { (*static_cast<decltype(&thread)>(closure))(); }, &thread);
}
