#include <cute/tensor.hpp>

#include "layouts.h"

int placeInProduct(Fragment fragment, int lane, int value) {
  using Traits = cute::MMA_Traits<cute::SM80_16x8x16_F32BF16BF16F32_TN>;
  if (fragment == Fragment::a) return Traits::ALayout{}(lane, value);
  return fragment == Fragment::b ? Traits::BLayout{}(lane, value) : Traits::CLayout{}(lane, value);
}

// These layouts count bits.
int placeInRows(bool isTransposed, int lane, int value) {
  if (isTransposed) return cute::Copy_Traits<cute::SM75_U16x8_LDSM_T>::DstLayout{}(lane, 16 * value) / 16;
  return cute::Copy_Traits<cute::SM75_U32x4_LDSM_N>::DstLayout{}(lane, 16 * value) / 16;
}
