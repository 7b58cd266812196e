// A unit is eight consecutive values of a row. In bf16 that is the widest load, and a lane's share of a block of 32.
#pragma once

#include "launch.h"

namespace temperkit::cuda {

constexpr unsigned kUnit = 8;

struct Unit {
  float values[kUnit];
};

// Zeros beyond the row's width. A row whose width is a multiple of 4 starts at a multiple of 16 bytes.
__device__ __forceinline__ Unit floatsAt(const float* row, unsigned unit, unsigned width) {
  if (width % 4 == 0 && (unit + 1) * kUnit <= width) {
    const float4 a = reinterpret_cast<const float4*>(row)[2 * unit];
    const float4 b = reinterpret_cast<const float4*>(row)[2 * unit + 1];
    return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
  }
  Unit result;
#pragma unroll
  for (unsigned i = 0; i < kUnit; i++) result.values[i] = unit * kUnit + i < width ? row[unit * kUnit + i] : 0;
  return result;
}

__device__ __forceinline__ uint4 toBf16(const Unit& unit) {
  const float* v = unit.values;
  return {packBf16(v[0], v[1]), packBf16(v[2], v[3]), packBf16(v[4], v[5]), packBf16(v[6], v[7])};
}

__device__ __forceinline__ float lowOf(uint32_t pair) { return __uint_as_float(pair << 16); }
__device__ __forceinline__ float highOf(uint32_t pair) { return __uint_as_float(pair & 0xffff0000u); }

__device__ __forceinline__ Unit toFloats(uint4 p) {
  return {{lowOf(p.x), highOf(p.x), lowOf(p.y), highOf(p.y), lowOf(p.z), highOf(p.z), lowOf(p.w), highOf(p.w)}};
}

}  // namespace temperkit::cuda
