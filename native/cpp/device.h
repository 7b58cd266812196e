// What a kernel call needs: the kernels, their memory, and whatever runs them.
#pragma once

#include <memory>

#include "arena.h"
#include "kernels.h"

namespace temperkit {

struct Device {
  Device(const Kernels& table, MemorySource source) : kernels(&table), arena(source) {}

  const Kernels* kernels;
  Arena arena;
  // Null once the device is closed.
  std::unique_ptr<Workers> workers;
};

// `kernels` is one of `supportedKernels`.
std::unique_ptr<Device> openCpu(const Kernels& kernels, size_t threads);

}  // namespace temperkit
