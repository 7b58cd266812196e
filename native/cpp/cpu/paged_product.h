// The small matrix product that attention is made of, with its right operand in pages of 16 tokens.
//
// As in linear.h, each output is one chain of fused multiply-adds in order, whatever the tiling.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

// A strided view, so that a matrix and its transpose are the same type.
struct Coefficients {
  const float* data;
  size_t rowStride, depthStride;
};

// Right operands give the address of element (depth, column) for a depth that is a multiple of 16.

// Pages of [features, 16 tokens]: the columns are tokens, as for scores.
template <class Pages>
struct TokenColumns {
  Pages page;
  static constexpr size_t stride = kPageTokens;
  const float* at(size_t depth, size_t column) const {
    return page(column / kPageTokens) + depth * stride + column % kPageTokens;
  }
};

// Pages of [16 tokens, features]: the depth runs over tokens, as for weighted sums.
template <class Pages>
struct TokenRows {
  Pages page;
  size_t stride;
  const float* at(size_t depth, size_t column) const { return page(depth / kPageTokens) + column; }
};

// Pages that lie one after another.
struct Consecutive {
  const float* data;
  size_t words;
  const float* operator()(size_t index) const { return data + index * words; }
};

// Pages of a sequence's cache.
struct Scattered {
  float* const* table;
  size_t offset;
  const float* operator()(size_t index) const { return table[index] + offset; }
};

template <size_t Rows, size_t Vectors, class Right>
__attribute__((noinline)) void productTile(float* out, size_t outStride, bool accumulate, Coefficients left,
                                           const Right& right, size_t column, size_t depth) {
  Vec sums[Rows][Vectors] = {};
  for (size_t start = 0; start < depth; start += kPageTokens) {
    const float* blocks[Vectors];
    UNROLL for (size_t v = 0; v < Vectors; v++) blocks[v] = right.at(start, column + v * kLanes);
    const size_t count = least(kPageTokens, depth - start);
    _Pragma("GCC unroll 1") for (size_t i = 0; i < count; i++) {
      Vec values[Vectors];
      UNROLL for (size_t v = 0; v < Vectors; v++) values[v] = load(blocks[v] + i * right.stride);
      UNROLL for (size_t r = 0; r < Rows; r++) {
        const Vec factor = splat(left.data[r * left.rowStride + (start + i) * left.depthStride]);
        UNROLL for (size_t v = 0; v < Vectors; v++) sums[r][v] = fma(factor, values[v], sums[r][v]);
      }
    }
  }
  UNROLL for (size_t r = 0; r < Rows; r++) {
    UNROLL for (size_t v = 0; v < Vectors; v++) {
      float* to = out + r * outStride + column + v * kLanes;
      store(to, accumulate ? load(to) + sums[r][v] : sums[r][v]);
    }
  }
}

// out [rows, columns] = or += left [rows, depth] × right [depth, columns]. Writes whole vectors, so pad `out`'s rows.
template <class Right>
void pagedProduct(float* out, size_t outStride, bool accumulate, Coefficients left, const Right& right, size_t rows,
                  size_t columns, size_t depth) {
  constexpr size_t kRows = 6, kVectors = kAccumulators / kRows;
  for (size_t column = 0; column < columns; column += kVectors * kLanes) {
    for (size_t row = 0; row < rows; row += kRows) {
      const Coefficients tile{left.data + row * left.rowStride, left.rowStride, left.depthStride};
      withConstant<kRows>(rows - row, [&](auto height) {
        withConstant<kVectors>(divideUp(columns - column, kLanes), [&](auto width) {
          productTile<decltype(height)::value, decltype(width)::value>(out + row * outStride, outStride, accumulate,
                                                                       tile, right, column, depth);
        });
      });
    }
  }
}

}  // namespace temperkit::ISA
