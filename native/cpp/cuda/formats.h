// How a GPU holds a Matrix: row-major, with no panels, in no more memory than the CPU's layout takes.
//
// MXFP4 is as in a file: all the codes, eight to a word with the first lowest, and then a scale byte for each block.
#pragma once

#include "launch.h"

namespace temperkit::cuda {

constexpr size_t kWordCodes = 8;
// `tinyValueOf` is this much too small.
constexpr float kTinyFactor = 0x1p126f;

__host__ __device__ inline uint16_t* halvesOf(const Matrix& w) { return reinterpret_cast<uint16_t*>(w.data); }
__host__ __device__ inline uint32_t* codesOf(const Matrix& w) { return reinterpret_cast<uint32_t*>(w.data); }
__host__ __device__ inline uint8_t* scalesOf(const Matrix& w) {
  return reinterpret_cast<uint8_t*>(codesOf(w) + w.outputs * w.inputs / kWordCodes);
}

__device__ inline float fromBf16(uint32_t bits) { return __uint_as_float(bits << 16); }

// To nearest, ties to even.
__device__ inline uint16_t toBf16(float value) {
  const uint32_t bits = __float_as_uint(value);
  return value == value ? static_cast<uint16_t>((bits + 0x7fffu + (bits >> 16 & 1u)) >> 16) : 0x7fc0;
}

// One product puts a code's sign on top of an f32, and its other bits where the exponent ends. No table is read.
__device__ inline float tinyValueOf(uint32_t word, unsigned place) {
  return __uint_as_float((word >> 4 * place & 0xfu) * (1u << 28 | 1u << 22) & 0x81c00000u);
}

// As on the CPU, byte 0 reads as zero and byte 255 as infinity.
__device__ inline float scaleOf(uint32_t byte) { return __uint_as_float(byte << 23); }

__device__ inline float valueOf(uint32_t word, unsigned place, uint32_t scale) {
  return tinyValueOf(word, place) * kTinyFactor * scaleOf(scale);
}

// `index` is output × inputs + input.
__device__ inline float weightAt(const Matrix& w, size_t index) {
  if (w.precision == Precision::f32) return w.data[index];
  if (w.precision == Precision::bf16) return fromBf16(halvesOf(w)[index]);
  return valueOf(codesOf(w)[index / kWordCodes], index % kWordCodes, scalesOf(w)[index / kBlock]);
}

}  // namespace temperkit::cuda
