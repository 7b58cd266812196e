// The PTX instructions of sm_80 that the kernels use by name. The emulation has its own of each.
//
// A fragment is a matrix spread over a warp: of each 8 × 8 square, lane l holds row l / 4, and the columns 2 (l % 4)
// and the next. A word holds two bf16 values, the first in its low half.
#pragma once

#ifndef __CUDACC__
#include "emulation/instructions.h"
#else

#include <cuda_runtime.h>

#include <cstdint>

namespace temperkit::cuda {

__device__ __forceinline__ uint4* dynamicShared() {
  extern __shared__ uint4 memory[];
  return memory;
}

__device__ __forceinline__ uint32_t sharedAddress(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Starts a copy of 8 or 16 bytes. Unless `isRead`, it writes zeros.
template <class Piece>
__device__ __forceinline__ void copyAsync(Piece* shared, const Piece* global, bool isRead = true) {
  const uint32_t to = sharedAddress(shared), bytes = isRead ? sizeof(Piece) : 0;
  const size_t from = __cvta_generic_to_global(global);
  if constexpr (sizeof(Piece) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
  } else {
    static_assert(sizeof(Piece) == 8);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(from), "r"(bytes));
  }
}

// Makes a group of the copies that this thread has started since the last.
__device__ __forceinline__ void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for this thread's groups, except the latest few. Other threads see them after a barrier.
template <unsigned kPendingGroups>
__device__ __forceinline__ void waitForCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPendingGroups) : "memory");
}

// Four squares from shared memory. Lane l gives row l % 8 of square l / 8.
__device__ __forceinline__ uint4 loadMatrices(const uint16_t* row) {
  uint4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
               : "r"(sharedAddress(row))
               : "memory");
  return m;
}

__device__ __forceinline__ uint4 loadMatricesTransposed(const uint16_t* row) {
  uint4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
               : "r"(sharedAddress(row))
               : "memory");
  return m;
}

// sums [16, 8] += a [16, 16] bᵀ, where b is [8, 16]. The squares of `a` go down and then across, those of `b` across,
// and `sums` has two values of the upper square and then two of the lower.
__device__ __forceinline__ void multiplyAdd(float (&sums)[4], uint4 a, uint32_t b0, uint32_t b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// To nearest, ties to even.
__device__ __forceinline__ uint32_t packBf16(float low, float high) {
  uint32_t pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// a × b + c in each half. It reads denormal numbers.
__device__ __forceinline__ uint32_t fmaBf16Pairs(uint32_t a, uint32_t b, uint32_t c) {
  uint32_t pair;
  asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(pair) : "r"(a), "r"(b), "r"(c));
  return pair;
}

// Exact at 0 and at minus infinity.
__device__ __forceinline__ float exp2Fast(float x) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
}

}  // namespace temperkit::cuda

#endif
