#include <algorithm>
#include <vector>

#include "counts.h"
#include "cublas_v2.h"
#include "on_device.h"

struct EmulatedBlas {
  cudaStream_t stream = nullptr;
};

namespace {

// A column-major factor, as `lines` runs of `depth` values.
struct Factor {
  const void* data;
  cudaDataType type;
  int leading;
  long long stride;
  bool isAlongDepth;

  bool fits(int depth, int lines) const { return leading >= std::max(1, isAlongDepth ? depth : lines); }

  std::vector<float> read(int batch, int lines, int depth, bool isTf32) const {
    std::vector<float> values;
    for (long long line = 0; line < lines; line++) {
      for (long long k = 0; k < depth; k++) {
        const long long at = batch * stride + (isAlongDepth ? line * leading + k : k * leading + line);
        const uint32_t bits = type == CUDA_R_32F ? static_cast<const uint32_t*>(data)[at]
                                                 : uint32_t{static_cast<const uint16_t*>(data)[at]} << 16;
        // Cutting is the worst that a tensor core may do.
        values.push_back(__uint_as_float(isTf32 ? bits & 0xffffe000u : bits));
      }
    }
    return values;
  }
};

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) { return status ? "a bad value" : "no error"; }
cublasStatus_t cublasCreate(cublasHandle_t* blas) { return *blas = new EmulatedBlas, CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy(cublasHandle_t blas) { return delete blas, CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSetStream(cublasHandle_t blas, cudaStream_t stream) {
  blas->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t blas, cublasOperation_t aOperation,
                                          cublasOperation_t bOperation, int m, int n, int k, const void* alpha,
                                          const void* a, cudaDataType aType, int lda, long long strideA, const void* b,
                                          cudaDataType bType, int ldb, long long strideB, const void* beta, void* c,
                                          cudaDataType cType, int ldc, long long strideC, int count,
                                          cublasComputeType_t arithmetic, cublasGemmAlgo_t) {
  const emulation::OnDevice device;
  emulation::counts.blasCalls++;
  const Factor left{a, aType, lda, strideA, aOperation == CUBLAS_OP_T};
  const Factor right{b, bType, ldb, strideB, bOperation == CUBLAS_OP_N};
  const bool isTf32 = arithmetic == CUBLAS_COMPUTE_32F_FAST_TF32;
  const bool hasTypes = aType == bType && cType == CUDA_R_32F && (!isTf32 || aType == CUDA_R_32F);
  const bool hasShapes = m >= 0 && n >= 0 && k >= 0 && left.fits(k, m) && right.fits(k, n) && ldc >= std::max(1, m);
  const bool isOnDevice = device.holds(a, 1) && device.holds(b, 1) && device.holds(c, 1) && c != a && c != b;
  if (!blas->stream || !hasTypes || !hasShapes || !isOnDevice) return CUBLAS_STATUS_INVALID_VALUE;

  const float scale = *static_cast<const float*>(alpha), kept = *static_cast<const float*>(beta);
  for (int batch = 0; batch < count; batch++) {
    const std::vector<float> rows = left.read(batch, m, k, isTf32), columns = right.read(batch, n, k, isTf32);
    for (long long column = 0; column < n; column++) {
      for (long long row = 0; row < m; row++) {
        float sum = 0, &out = static_cast<float*>(c)[batch * strideC + column * ldc + row];
        for (long long i = 0; i < k; i++) sum += rows[row * k + i] * columns[column * k + i];
        out = scale * sum + (kept == 0 ? 0 : kept * out);
      }
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}
