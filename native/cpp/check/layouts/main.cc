// Holds the emulated tensor-core instructions to CUTLASS's description of the real ones: `npm run test:cutlass`.
#include <cstdio>
#include <random>

#include "../../cuda/emulation/instructions.h"
#include "../../cuda/emulation/on_device.h"
#include "layouts.h"

namespace {

using namespace temperkit::cuda;

// Small whole numbers, so that every sum is exact. All are column-major.
float a[16 * 16], b[8 * 16], sums[16 * 8];
int compared = 0, wrong = 0;

void compare(float emulated, float expected) { compared++, wrong += emulated != expected; }

void checkProduct(int lane) {
  const auto pair = [&](Fragment fragment, const float* matrix, int word) {
    return packBf16(matrix[placeInProduct(fragment, lane, 2 * word)],
                    matrix[placeInProduct(fragment, lane, 2 * word + 1)]);
  };
  float own[4];
  for (int i = 0; i < 4; i++) own[i] = sums[placeInProduct(Fragment::sums, lane, i)];
  multiplyAdd(own, {pair(Fragment::a, a, 0), pair(Fragment::a, a, 1), pair(Fragment::a, a, 2), pair(Fragment::a, a, 3)},
              pair(Fragment::b, b, 0), pair(Fragment::b, b, 1));
  for (int i = 0; i < 4; i++) {
    const int place = placeInProduct(Fragment::sums, lane, i);
    float expected = sums[place];
    for (int k = 0; k < 16; k++) expected += a[16 * k + place % 16] * b[8 * k + place / 16];
    compare(own[i], expected);
  }
}

void checkLoads(int lane) {
  // The rows lie backwards, so that each lane's address counts.
  uint16_t* row = reinterpret_cast<uint16_t*>(dynamicShared() + 31 - lane);
  for (int i = 0; i < 8; i++) row[i] = 8 * lane + i;
  for (const bool isTransposed : {false, true}) {
    const uint4 loaded = isTransposed ? loadMatricesTransposed(row) : loadMatrices(row);
    const uint32_t words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
    for (int i = 0; i < 8; i++) compare(words[i / 2] >> 16 * (i % 2) & 0xffff, placeInRows(isTransposed, lane, i));
  }
}

}  // namespace

int main() {
  std::mt19937 random(1);
  const auto fill = [&](auto& values) {
    for (float& value : values) value = static_cast<int>(random() % 201) - 100;
  };
  fill(a), fill(b), fill(sums);
  const auto warp = [](const void*, const void*) { checkProduct(threadIdx.x), checkLoads(threadIdx.x); };
  emulation::runGrid(1, 32, 32 * sizeof(uint4), warp, nullptr, nullptr);
  std::printf("%d of %d values are where CUTLASS has them.\n", compared - wrong, compared);
  return wrong > 0 || compared == 0;
}
