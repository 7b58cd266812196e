// The small matrix product that attention and adapters are made of. Its right operand may be in pages of 16 tokens.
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

// An ordinary row-major matrix.
struct Strided {
  const float* data;
  size_t stride;
  const float* at(size_t depth, size_t column) const { return data + depth * stride + column; }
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

constexpr size_t kProductRows = 6;

struct PlainProducts {
  static INLINE Vec add(Vec a, Vec b, Vec sums) { return fma(a, b, sums); }
};

// Runs each chain from `begin` to `end` of the depth. It starts at what `out` holds if it `continues`.
template <class Products, size_t Rows, size_t Vectors, class Right>
__attribute__((noinline)) void productTile(float* out, size_t outStride, bool continues, Coefficients left,
                                           const Right& right, size_t column, size_t begin, size_t end) {
  Vec sums[Rows][Vectors] = {};
  if (continues) {
    UNROLL for (size_t r = 0; r < Rows; r++) {
      UNROLL for (size_t v = 0; v < Vectors; v++) sums[r][v] = load(out + r * outStride + v * kLanes);
    }
  }
  for (size_t start = begin; start < end; start += kPageTokens) {
    const float* blocks[Vectors];
    UNROLL for (size_t v = 0; v < Vectors; v++) blocks[v] = right.at(start, column + v * kLanes);
    const size_t count = least(kPageTokens, end - start);
    _Pragma("GCC unroll 1") for (size_t i = 0; i < count; i++) {
      Vec values[Vectors];
      UNROLL for (size_t v = 0; v < Vectors; v++) values[v] = load(blocks[v] + i * right.stride);
      UNROLL for (size_t r = 0; r < Rows; r++) {
        const Vec factor = (Vec)splatWord(left.data + r * left.rowStride + (start + i) * left.depthStride);
        UNROLL for (size_t v = 0; v < Vectors; v++) sums[r][v] = Products::add(factor, values[v], sums[r][v]);
      }
    }
  }
  UNROLL for (size_t r = 0; r < Rows; r++) {
    UNROLL for (size_t v = 0; v < Vectors; v++) store(out + r * outStride + v * kLanes, sums[r][v]);
  }
}

// out [rows, columns] = or += left [rows, depth] × right [depth, columns]. Writes whole vectors, so pad `out`'s rows.
template <class Products = PlainProducts, class Right>
void pagedProduct(float* out, size_t outStride, bool accumulate, Coefficients left, const Right& right, size_t rows,
                  size_t columns, size_t depth) {
  constexpr size_t kVectors = kAccumulators / kProductRows;
  // So much of `right` stays in the first-level cache while the rows pass.
  const size_t stretch = columns > 2 * kLine && rows > kProductRows ? 8 * kPageTokens : depth;
  for (size_t begin = 0; begin < depth; begin += stretch) {
    for (size_t column = 0; column < columns; column += kVectors * kLanes) {
      for (size_t row = 0; row < rows; row += kProductRows) {
        const Coefficients tile{left.data + row * left.rowStride, left.rowStride, left.depthStride};
        withConstant<kProductRows>(rows - row, [&](auto height) {
          withConstant<kVectors>(divideUp(columns - column, kLanes), [&](auto width) {
            productTile<Products, decltype(height)::value, decltype(width)::value>(
                out + row * outStride + column, outStride, accumulate || begin > 0, tile, right, column, begin,
                least(depth, begin + stretch));
          });
        });
      }
    }
  }
}

}  // namespace temperkit::ISA
