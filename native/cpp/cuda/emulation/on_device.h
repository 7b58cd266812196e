#pragma once

#include <cfenv>
#include <cstddef>
#include <mutex>

namespace emulation {

// While one lives, this thread is the GPU: it alone runs, it may touch device memory, and it keeps denormal numbers.
class OnDevice {
 public:
  OnDevice();
  ~OnDevice();

  bool holds(const void* start, size_t bytes) const;

 private:
  std::lock_guard<std::mutex> lock_;
  std::fenv_t saved_;
};

void runGrid(unsigned blocks, unsigned threads, size_t sharedBytes, void (*call)(const void*, const void*),
             const void* kernel, const void* parameters);
// For a block that is about to start.
void resetShared(size_t bytes);
// Faults unless these bytes are in dynamic shared memory, and aligned to their size.
void requireShared(const void* start, size_t bytes);

// For what would be undefined on a GPU.
[[noreturn]] void fault(const char* problem);

}  // namespace emulation
