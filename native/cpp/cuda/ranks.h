// Orders candidates by a value, for choosing experts and tokens.
#pragma once

#include "launch.h"

namespace temperkit::cuda {

// A value and its index as one number, which is larger for a better candidate. Ties go to the lower index, and a NaN
// has a place like any other, so the candidates are always distinct. None is 0.
using Rank = unsigned long long;

__device__ inline Rank rankOf(float value, size_t index) {
  const uint32_t bits = __float_as_uint(value + 0.0f);
  return Rank{bits >> 31 ? ~bits : bits | 0x80000000u} << 32 | static_cast<uint32_t>(~index);
}
__device__ inline size_t indexOf(Rank rank) { return static_cast<uint32_t>(~rank); }

}  // namespace temperkit::cuda
