// cuBLAS, for row-major matrices.
#pragma once

#include "stream.h"

namespace temperkit::cuda {

// Sums are always in f32. `tf32` reads f32 and keeps 10 bits of each fraction. All but `f32` run on tensor cores.
enum class Arithmetic { f32, tf32, bf16 };

struct Factor {
  const void* data;
  // Whether memory holds its transpose.
  bool isTransposed;
  // Of a row in memory, if that is padded.
  size_t stride = 0;
};

struct ProductShape {
  size_t rows, columns, depth;
  // Of products whose matrices lie one after another, with no padding.
  size_t count = 1;
};

// out [rows, columns] = a [rows, depth] b [depth, columns] + kept × out
inline void multiply(const Call& call, Arithmetic arithmetic, float* out, Factor a, Factor b, ProductShape shape,
                     float kept = 0) {
  if (shape.rows == 0 || shape.columns == 0 || shape.depth == 0) return;
  const auto rows = static_cast<int>(shape.rows), columns = static_cast<int>(shape.columns);
  const auto depth = static_cast<int>(shape.depth);
  const auto operation = [](Factor factor) { return factor.isTransposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const auto strideOf = [](Factor factor, int width) {
    return factor.stride ? static_cast<int>(factor.stride) : width;
  };
  const cudaDataType type = arithmetic == Arithmetic::bf16 ? CUDA_R_16BF : CUDA_R_32F;
  const float one = 1;
  // cuBLAS is column-major, so it is asked for outᵀ = bᵀ aᵀ.
  check(cublasGemmStridedBatchedEx(call.stream.blas(), operation(b), operation(a), columns, rows, depth, &one, b.data,
                                   type, strideOf(b, b.isTransposed ? depth : columns), 1LL * depth * columns, a.data,
                                   type, strideOf(a, a.isTransposed ? rows : depth), 1LL * rows * depth, &kept, out,
                                   CUDA_R_32F, columns, 1LL * rows * columns, static_cast<int>(shape.count),
                                   arithmetic == Arithmetic::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                                   CUBLAS_GEMM_DEFAULT),
        "multiplying matrices");
}

}  // namespace temperkit::cuda
