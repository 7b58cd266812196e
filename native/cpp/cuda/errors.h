// Each throws unless the status is success.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <string>

#include "../arena.h"

namespace temperkit::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Reading the error clears it, unless the GPU has failed for good.
  (void)cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(std::string("out of GPU memory while ") + doing);
  throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

inline void check(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(std::string("out of GPU memory while ") + doing);
  throw std::runtime_error(std::string("cuBLAS failed while ") + doing + ": " + cublasGetStatusString(status));
}

}  // namespace temperkit::cuda
