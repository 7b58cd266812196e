// In a fragment, lane l has row l / 4, and the columns 2 (l % 4) and the next. CUTLASS agrees: see check/layouts.
#include "instructions.h"

#include "on_device.h"

namespace temperkit::cuda {
namespace {

constexpr unsigned kLanes = 32;

struct MatrixLoad {
  const uint16_t* row;
  uint32_t loaded[4];
};

template <bool kTransposes>
uint4 load(const uint16_t* row) {
  emulation::requireShared(row, 16);
  MatrixLoad own{row, {}};
  emulation::acrossLanes(&own, [](void* const* lanes) {
    const auto of = [&](unsigned lane) -> MatrixLoad& { return *static_cast<MatrixLoad*>(lanes[lane]); };
    for (unsigned matrix = 0; matrix < 4; matrix++) {
      const auto at = [&](unsigned line, unsigned column) -> uint32_t {
        return kTransposes ? of(8 * matrix + column).row[line] : of(8 * matrix + line).row[column];
      };
      for (unsigned lane = 0; lane < kLanes; lane++) {
        of(lane).loaded[matrix] = at(lane / 4, lane % 4 * 2) | at(lane / 4, lane % 4 * 2 + 1) << 16;
      }
    }
  });
  return {own.loaded[0], own.loaded[1], own.loaded[2], own.loaded[3]};
}

struct Product {
  float* sums;
  uint32_t a[4], b[2];
};

float towardsZero(double exact) {
  const float nearest = static_cast<float>(exact);
  return __uint_as_float(__float_as_uint(nearest) - (fabs(nearest) > fabs(exact)));
}

void multiplyFragments(void* const* lanes) {
  double a[16][16], b[16][8], sums[16][8] = {};
  for (unsigned lane = 0; lane < kLanes; lane++) {
    const Product& own = *static_cast<Product*>(lanes[lane]);
    for (unsigned half = 0; half < 2; half++) {
      const auto valueIn = [&](uint32_t pair) { return __uint_as_float(pair >> 16 * half << 16); };
      const unsigned k = lane % 4 * 2 + half;
      for (unsigned i = 0; i < 4; i++) a[lane / 4 + i % 2 * 8][k + i / 2 * 8] = valueIn(own.a[i]);
      for (unsigned i = 0; i < 2; i++) b[k + i * 8][lane / 4] = valueIn(own.b[i]);
    }
  }
  for (unsigned row = 0; row < 16; row++) {
    for (unsigned k = 0; k < 16; k++) {
      for (unsigned column = 0; column < 8; column++) sums[row][column] += a[row][k] * b[k][column];
    }
  }
  for (unsigned lane = 0; lane < kLanes; lane++) {
    float* own = static_cast<Product*>(lanes[lane])->sums;
    for (unsigned i = 0; i < 4; i++) own[i] = towardsZero(own[i] + sums[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2]);
  }
}

}  // namespace

uint4 loadMatrices(const uint16_t* row) { return load<false>(row); }
uint4 loadMatricesTransposed(const uint16_t* row) { return load<true>(row); }

void multiplyAdd(float (&sums)[4], uint4 a, uint32_t b0, uint32_t b1) {
  Product own{sums, {a.x, a.y, a.z, a.w}, {b0, b1}};
  emulation::acrossLanes(&own, multiplyFragments);
}

}  // namespace temperkit::cuda
