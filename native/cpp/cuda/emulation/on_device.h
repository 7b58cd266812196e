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

// For what would be undefined on a GPU.
[[noreturn]] void fault(const char* problem);

}  // namespace emulation
