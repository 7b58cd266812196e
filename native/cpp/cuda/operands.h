// Rounds a product's factors to bf16, into the layouts that the tensor cores read.
//
// Each takes a source, whose `unitAt(row, unit)` gives zeros beyond the end of a row.
#pragma once

#include "product.h"

namespace temperkit::cuda {

struct FloatRows {
  const float* data;
  unsigned rows, width;

  __device__ Unit unitAt(unsigned row, unsigned unit) const {
    return row < rows ? floatsAt(data + size_t{row} * width, unit, width) : Unit{};
  }
};

// As `Product::fragments`, for a multiple of 16 rows.
template <class Source>
const uint4* fragmentsOf(Call& call, size_t rows, size_t width, Source source) {
  const size_t blocks = divideUp(width, kGroup) * kGroupBlocks, count = rows / kTileRows * blocks * kWarp;
  uint4* fragments = call.borrow<uint4>(2 * count);
  forEach(call, count, [=] __device__(size_t i) {
    const unsigned row = i / kWarp / blocks * kTileRows + i % kWarp / 4,
                   unit = i / kWarp % blocks * kGroupLanes + i % 4;
    const auto [first, second] = fragmentsFrom(toBf16(source.unitAt(row, unit)), toBf16(source.unitAt(row + 8, unit)));
    fragments[i / kWarp * kWarp + i] = first;
    fragments[i / kWarp * kWarp + i + kWarp] = second;
  });
  return fragments;
}

inline Matrix borrowBf16(Call& call, size_t rows, size_t width) {
  uint4* units = call.borrow<uint4>(rows * divideUp(width, kGroup) * kGroupUnits);
  return {reinterpret_cast<float*>(units), Precision::bf16, rows, width};
}

template <class Source>
Matrix matrixOf(Call& call, size_t rows, size_t width, Source source) {
  const Matrix matrix = borrowBf16(call, rows, width);
  const Packed<Bf16> to(matrix);
  const size_t units = to.groups * kGroupUnits;
  forEach(call, rows * units, [=] __device__(size_t i) { to.pieces[i] = toBf16(source.unitAt(i / units, i % units)); });
  return matrix;
}

// The source stacks `count` matrices of [rows, width]. This stacks their transposes. A thread turns an 8 × 8 square.
template <class Source>
Matrix transposesOf(Call& call, size_t count, size_t rows, size_t width, Source source) {
  const Matrix matrix = borrowBf16(call, count * width, rows);
  const Packed<Bf16> to(matrix);
  const size_t across = divideUp(width, kUnit), blocks = to.groups * kGroupBlocks;
  forEach(call, count * blocks * across * kGroupLanes, [=] __device__(size_t i) {
    const size_t strip = i / kGroupLanes / across, which = strip / blocks;
    const unsigned unit = i / kGroupLanes % across, turned = strip % blocks * kGroupLanes + i % kGroupLanes;
    Unit square[kUnit];
#pragma unroll
    for (unsigned row = 0; row < kUnit; row++) {
      square[row] = turned * kUnit + row < rows ? source.unitAt(which * rows + turned * kUnit + row, unit) : Unit{};
    }
#pragma unroll
    for (unsigned column = 0; column < kUnit; column++) {
      Unit line;
#pragma unroll
      for (unsigned row = 0; row < kUnit; row++) line.values[row] = square[row].values[column];
      if (unit * kUnit + column < width) *to.pieceAt(which * width + unit * kUnit + column, 0, turned) = toBf16(line);
    }
  });
  return matrix;
}

}  // namespace temperkit::cuda
