// The CUDA device, as code that knows nothing of CUDA sees it.
#pragma once

#include <string>

#include "../device.h"

namespace temperkit::cuda {

struct Gpu {
  std::string name;
  // As in sm_90.
  int architecture;
  size_t memoryBytes;
  // What the memory's clock and bus allow.
  double bytesPerSecond;
};

// Both take the first GPU that CUDA_VISIBLE_DEVICES leaves, and throw the reason if there is none that can be used.
Gpu describeGpu();
std::unique_ptr<Device> openGpu();

// Kernels return before they have run. This waits for them.
void finish(Device&);

// The baseline for benchmarks: y [rows, outputs] = x Wᵀ by cuBLAS alone, with `x` and `weights` in bf16.
void plainBf16Product(Device&, float* y, const void* x, const void* weights, size_t rows, size_t outputs,
                      size_t inputs);

}  // namespace temperkit::cuda
