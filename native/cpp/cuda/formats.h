// How a GPU holds a Matrix. A row is whole groups of 64 inputs, padded with zeros, and the scales of all rows follow
// the codes.
//
// Four lanes share a group: lane t has unit t of each of its two blocks. Codes lie so that a lane loads those at once,
// as its `pieces`. Their `levels` are values that bf16 holds exactly, before the block's scale.
#pragma once

#include <stdexcept>
#include <type_traits>

#include "units.h"

namespace temperkit::cuda {

constexpr unsigned kGroup = 64, kGroupLanes = 4, kGroupBlocks = kGroup / kBlock, kGroupUnits = kGroup / kUnit;

// Adding minus zero changes nothing.
__device__ __forceinline__ uint32_t multiplyBf16Pairs(uint32_t a, uint32_t b) {
  return fmaBf16Pairs(a, b, 0x80008000u);
}

// A product reads each value as two terms in bf16, its rounding and the rest. One alone would lose a small update that
// has been merged into weights in bf16.
struct F32 {
  using Piece = float4;
  using Scales = uint32_t;
  static constexpr unsigned kPieces = 4;
  static constexpr bool kIsScaled = false;

  __device__ static Unit unitOf(float4 a, float4 b) { return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}}; }
  __device__ static uint4 term(Unit unit, unsigned which) {
    const Unit first = toFloats(toBf16(unit));
#pragma unroll
    for (unsigned i = 0; i < kUnit; i++) unit.values[i] -= which == 0 ? 0 : first.values[i];
    return toBf16(unit);
  }
};

template <class Format>
constexpr bool kIsF32 = std::is_same_v<Format, F32>;

// So a row is in its plain order, as cuBLAS needs it.
struct Bf16 {
  using Piece = uint4;
  using Scales = uint32_t;
  static constexpr unsigned kPieces = 2;
  static constexpr bool kIsScaled = false;
};

// `Scales` holds those of a group, and `scale` gives one in bf16.
struct ScaledInBf16 {
  using Scales = uint32_t;
  static constexpr unsigned kPieces = 1;
  static constexpr bool kIsScaled = true;

  __device__ static uint32_t scale(Scales scales, unsigned block) { return scales >> 16 * block & 0xffffu; }
};

// A byte is its level + 128.
struct Int8 : ScaledInBf16 {
  using Piece = uint4;

  __device__ static uint32_t pairOf(uint32_t bytes) {
    const auto level = [](uint32_t byte) { return __uint_as_float(0x4b000000u | (byte & 0xffu)) - (0x1p23f + 128); };
    return packBf16(level(bytes), level(bytes >> 8));
  }
  __device__ static uint4 levels(const Piece (&pieces)[kPieces], unsigned block) {
    const uint32_t first = block == 0 ? pieces[0].x : pieces[0].z, second = block == 0 ? pieces[0].y : pieces[0].w;
    return {pairOf(first), pairOf(first >> 16), pairOf(second), pairOf(second >> 16)};
  }
};

// In 4 bits a unit is a word, with its even values in the low half. One mask then gives a pair.
__host__ __device__ constexpr unsigned nibbleShift(unsigned place) { return place / 2 * 4 + place % 2 * 16; }

template <class Format>
struct FourBits {
  using Piece = uint2;

  __device__ static uint4 levels(const Piece (&pieces)[1], unsigned block) {
    const uint32_t word = block == 0 ? pieces[0].x : pieces[0].y;
    const auto pair = [&](unsigned place) { return Format::pairOf(word >> nibbleShift(place) & 0x000f000fu); };
    return {pair(0), pair(2), pair(4), pair(6)};
  }
};

// A code is its level + 8. Under the exponent of 128 it reads as 128 + code, from which 136 is taken.
struct Int4 : ScaledInBf16, FourBits<Int4> {
  __device__ static uint32_t pairOf(uint32_t codes) {
    return fmaBf16Pairs(codes | 0x43004300u, 0x3f803f80u, 0xc308c308u);
  }
};

// MXFP4, which `fp4` is too.
struct Fp4 : FourBits<Fp4> {
  using Scales = uint16_t;
  static constexpr unsigned kPieces = 1;
  static constexpr bool kIsScaled = true;

  // One product puts a code's sign on top, and its other bits where the exponent ends. That is 2^126 too small.
  __device__ static uint32_t pairOf(uint32_t codes) {
    return multiplyBf16Pairs(codes * (1u << 12 | 1u << 6) & 0x81c081c0u, 0x7e807e80u);
  }
  // As on the CPU, byte 0 reads as zero and byte 255 as infinity.
  __device__ static uint32_t scale(Scales scales, unsigned block) { return (scales >> 8 * block & 0xffu) << 7; }
};

template <class Use>
auto withFormat(Precision precision, const Use& use) {
  if (precision == Precision::f32) return use(F32{});
  if (precision == Precision::bf16) return use(Bf16{});
  if (precision == Precision::int8) return use(Int8{});
  if (precision == Precision::int4) return use(Int4{});
  if (precision == Precision::mxfp4 || precision == Precision::fp4) return use(Fp4{});
  throw std::logic_error("the tensor cores have no product in this precision");
}

template <class Format>
struct Packed {
  using Piece = typename Format::Piece;
  using Scales = typename Format::Scales;
  static constexpr unsigned kGroupPieces = kGroupLanes * Format::kPieces;

  Piece* pieces;
  Scales* scales;
  // Of a row.
  size_t groups;

  explicit Packed(const Matrix& w)
      : pieces(reinterpret_cast<Piece*>(w.data)), scales(nullptr), groups(divideUp(w.inputs, kGroup)) {
    if (w.data) scales = reinterpret_cast<Scales*>(pieces + w.outputs * groups * kGroupPieces);
  }

  size_t rowBytes() const { return groups * (kGroupPieces * sizeof(Piece) + Format::kIsScaled * sizeof(Scales)); }

  // The first of a lane's pieces. Its next is kGroupLanes on.
  __device__ Piece* pieceAt(size_t row, size_t group, unsigned share) const {
    return pieces + (row * groups + group) * kGroupPieces + share;
  }

  // The first piece of a unit that has no scale.
  __device__ Piece* plainAt(size_t row, unsigned unit) const {
    const unsigned block = unit / kGroupLanes % kGroupBlocks;
    return pieceAt(row, unit / kGroupUnits, unit % kGroupLanes) + block * kGroupPieces / kGroupBlocks;
  }

  __device__ Scales scalesAt(size_t row, size_t group) const { return scales[row * groups + group]; }

  __device__ Unit unitAt(size_t row, unsigned unit) const {
    if constexpr (kIsF32<Format>) {
      return F32::unitOf(plainAt(row, unit)[0], plainAt(row, unit)[kGroupLanes]);
    } else if constexpr (!Format::kIsScaled) {
      return toFloats(*plainAt(row, unit));
    } else {
      const unsigned group = unit / kGroupUnits, block = unit / kGroupLanes % kGroupBlocks;
      const Piece own[] = {*pieceAt(row, group, unit % kGroupLanes)};
      Unit result = toFloats(Format::levels(own, block));
#pragma unroll
      for (float& value : result.values) value *= lowOf(Format::scale(scalesAt(row, group), block));
      return result;
    }
  }
};

}  // namespace temperkit::cuda
