// The device and its memory. Work runs at once.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "counts.h"
#include "cuda_runtime.h"
#include "on_device.h"

// AddressSanitizer's, where that is linked.
extern "C" __attribute__((weak, visibility("default"))) int __sanitizer_get_ownership(const volatile void*);

struct EmulatedStream {
  // The pinned memory that a GPU might still be reading, and what it held.
  std::vector<std::pair<const void*, std::string>> reading;
};

namespace emulation {

Counts counts;

namespace {

std::mutex mutex;
using Ranges = std::map<const char*, size_t>;
Ranges allocations, pinned;

bool isWithin(const Ranges& ranges, const void* start, size_t bytes) {
  auto found = ranges.upper_bound(static_cast<const char*>(start));
  if (found == ranges.begin()) return false;
  --found;
  return static_cast<const char*>(start) + bytes <= found->first + found->second;
}

size_t capacity() {
  const char* megabytes = std::getenv("TEMPERKIT_EMULATED_MB");
  return (megabytes ? std::strtoull(megabytes, nullptr, 10) : 4096) << 20;
}

void protectAll(int access) {
  for (const auto& [start, bytes] : allocations) {
    if (mprotect(const_cast<char*>(start), bytes, access) != 0) fault("mprotect failed");
  }
}

}  // namespace

OnDevice::OnDevice() : lock_(mutex) {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
  protectAll(PROT_READ | PROT_WRITE);
}

OnDevice::~OnDevice() {
  protectAll(PROT_NONE);
  std::fesetenv(&saved_);
}

bool OnDevice::holds(const void* start, size_t bytes) const { return isWithin(allocations, start, bytes); }

void fault(const char* problem) {
  std::fprintf(stderr, "The emulated GPU faulted: %s.\n", problem);
  std::abort();
}

// It finds a pointer to the start of a live block, such as a vector's data.
void refuseHostPointers(const void* bytes, size_t count) {
  for (size_t at = 0; __sanitizer_get_ownership && at + sizeof(void*) <= count; at += sizeof(void*)) {
    const void* word;
    std::memcpy(&word, static_cast<const char*>(bytes) + at, sizeof word);
    if (word && __sanitizer_get_ownership(word)) fault("a kernel was given a pointer into the host's heap");
  }
}

}  // namespace emulation

using emulation::counts;
using emulation::OnDevice;

const char* cudaGetErrorString(cudaError_t status) {
  constexpr const char* kNames[] = {"no error",  "a bad value",   "a bad launch",
                                    "no memory", "an old driver", "no device"};
  return kNames[status];
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = !visible || *visible;
  return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* gpu, int) {
  *gpu = {"Host emulation", emulation::capacity(), 8, 0};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  *value = which == cudaDevAttrMemoryClockRate ? 1000000 : which == cudaDevAttrMultiProcessorCount ? 4 : 64;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return *stream = new EmulatedStream, cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (!stream) return cudaErrorInvalidValue;
  counts.syncs++;
  for (const auto& [start, held] : stream->reading) {
    if (std::memcmp(start, held.data(), held.size()) != 0) emulation::fault("pinned memory changed during its copy");
  }
  return stream->reading.clear(), cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return delete stream, cudaSuccess; }

cudaError_t cudaMalloc(void** start, size_t bytes) {
  const OnDevice device;
  counts.allocations++;
  size_t total = bytes;
  for (const auto& allocation : emulation::allocations) total += allocation.second;
  if (total > emulation::capacity()) return cudaErrorMemoryAllocation;
  void* mapping = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return cudaErrorMemoryAllocation;
  // Changing the protection then walks few pages.
  madvise(mapping, bytes, MADV_HUGEPAGE);
  emulation::allocations.emplace(static_cast<char*>(mapping), bytes);
  *start = mapping;
  return cudaSuccess;
}

cudaError_t cudaFree(void* start) {
  const OnDevice device;
  const auto found = emulation::allocations.find(static_cast<char*>(start));
  if (found == emulation::allocations.end()) return cudaErrorInvalidValue;
  munmap(start, found->second);
  emulation::allocations.erase(found);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** start, size_t bytes) {
  const OnDevice device;
  counts.allocations++;
  *start = std::malloc(bytes);
  return emulation::pinned.emplace(static_cast<char*>(*start), bytes), cudaSuccess;
}

cudaError_t cudaFreeHost(void* start) {
  const OnDevice device;
  return emulation::pinned.erase(static_cast<char*>(start)) ? (std::free(start), cudaSuccess) : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  // Tables of pointers are short, and looking through weights would be slow.
  constexpr size_t kMostSearchedBytes = 1024;
  if (bytes == 0) return cudaSuccess;
  const OnDevice device;
  const bool isRightWay = device.holds(to, bytes) == (kind != cudaMemcpyDeviceToHost) &&
                          device.holds(from, bytes) == (kind != cudaMemcpyHostToDevice);
  if (!stream || !isRightWay) return cudaErrorInvalidValue;
  if (kind == cudaMemcpyHostToDevice && bytes <= kMostSearchedBytes) emulation::refuseHostPointers(from, bytes);
  if (kind != cudaMemcpyHostToDevice) {
    (kind == cudaMemcpyDeviceToHost ? counts.downloads : counts.deviceCopies)++;
  } else if (emulation::isWithin(emulation::pinned, from, bytes)) {
    counts.pinnedUploads++;
    stream->reading.emplace_back(from, std::string(static_cast<const char*>(from), bytes));
  } else {
    counts.pageableUploads++;
  }
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  const OnDevice device;
  if (!stream || !device.holds(to, bytes)) return cudaErrorInvalidValue;
  counts.deviceCopies++;
  std::memset(to, byte, bytes);
  return cudaSuccess;
}
