// A block takes 8 outputs and splits the inputs between its threads, 8 at a time. So a warp reads whole lines of the
// weights, and each value of x that is loaded serves 8 products.
#include "streaming.h"

namespace temperkit::cuda {
namespace {

constexpr size_t kOutputs = 8, kUnitsPerThread = 4;
// MXFP4's values are decoded 2^126 too small. This much of that is made up on x, so that no product underflows.
constexpr float kInputFactor = 0x1p64f;

// Eight consecutive values, still to be multiplied by `scale`.
struct Unit {
  float values[kWordCodes], scale;
};

__device__ Unit floatsAt(const float* from, size_t unit, float factor = 1) {
  const float4 a = reinterpret_cast<const float4*>(from)[2 * unit];
  const float4 b = reinterpret_cast<const float4*>(from)[2 * unit + 1];
  return {
      {a.x * factor, a.y * factor, a.z * factor, a.w * factor, b.x * factor, b.y * factor, b.z * factor, b.w * factor},
      1};
}

template <Precision kPrecision>
__device__ Unit weightsAt(const Matrix& w, size_t unit) {
  Unit result{{}, 1};
  if constexpr (kPrecision == Precision::f32) {
    result = floatsAt(w.data, unit);
  } else if constexpr (kPrecision == Precision::bf16) {
    const uint4 loaded = reinterpret_cast<const uint4*>(w.data)[unit];
    const uint32_t pairs[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (unsigned i = 0; i < kWordCodes; i++) result.values[i] = fromBf16(pairs[i / 2] >> 16 * (i % 2));
  } else {
    const uint32_t word = codesOf(w)[unit];
    result.scale = scaleOf(scalesOf(w)[unit / (kBlock / kWordCodes)]);
#pragma unroll
    for (unsigned i = 0; i < kWordCodes; i++) result.values[i] = tinyValueOf(word, i);
  }
  return result;
}

template <Precision kPrecision, size_t kRows>
__global__ void __launch_bounds__(kThreads) streamKernel(StreamedProduct p) {
  constexpr bool kIsTiny = kPrecision == Precision::mxfp4;
  __shared__ float parts[kThreads / kWarp][kRows * kOutputs];
  // Neighbouring blocks take the same outputs, so all but one find the weights in the cache.
  const size_t index = blockIdx.x % p.patchCount, firstOutput = blockIdx.x / p.patchCount * kOutputs;
  const Patch patch = p.patches ? p.patches[index] : Patch{0, index * kRows, least(kRows, p.rows - index * kRows)};
  const auto slotOf = [&](size_t row) -> size_t { return p.slots ? p.slots[patch.first + row] : patch.first + row; };
  const size_t units = p.w.inputs / kWordCodes;

  // Beyond the edges the last row and the last output are repeated, so the loop has no branch.
  const float* x[kRows];
#pragma unroll
  for (size_t row = 0; row < kRows; row++) x[row] = p.x + slotOf(least(row, patch.count - 1)) / p.sharing * p.w.inputs;
  float sums[kRows][kOutputs] = {};
  for (size_t unit = threadIdx.x; unit < units; unit += blockDim.x) {
    Unit inputs[kRows];
#pragma unroll
    for (size_t row = 0; row < kRows; row++) inputs[row] = floatsAt(x[row], unit, kIsTiny ? kInputFactor : 1);
#pragma unroll
    for (size_t o = 0; o < kOutputs; o++) {
      const size_t output = patch.origin + least(firstOutput + o, p.outputs - 1);
      const Unit weights = weightsAt<kPrecision>(p.w, output * units + unit);
#pragma unroll
      for (size_t row = 0; row < kRows; row++) {
        float sum = 0;
#pragma unroll
        for (size_t i = 0; i < kWordCodes; i++) sum += inputs[row].values[i] * weights.values[i];
        sums[row][o] += sum * weights.scale;
      }
    }
  }

#pragma unroll
  for (size_t i = 0; i < kRows * kOutputs; i++) {
    if (i / kOutputs >= patch.count) continue;
    const float sum = acrossWarp(sums[i / kOutputs][i % kOutputs]);
    if (lane() == 0) parts[threadIdx.x / kWarp][i] = sum;
  }
  __syncthreads();
  static_assert(kRows * kOutputs <= kWarp, "one warp writes all the results");
  const size_t row = threadIdx.x / kOutputs, output = firstOutput + threadIdx.x % kOutputs;
  if (row >= patch.count || output >= p.outputs) return;
  float sum = 0;
  for (unsigned warp = 0; warp < blockDim.x / kWarp; warp++) sum += parts[warp][threadIdx.x];
  if (kIsTiny) sum *= kTinyFactor / kInputFactor;
  const size_t at = slotOf(row) * p.outputs + output;
  p.y[at] = sum + (p.addend ? p.addend[at] : 0) + (p.bias ? p.bias[output] : 0);
}

template <size_t kRows>
auto kernelFor(Precision precision) -> void (*)(StreamedProduct) {
  if (precision == Precision::f32) return streamKernel<Precision::f32, kRows>;
  if (precision == Precision::bf16) return streamKernel<Precision::bf16, kRows>;
  return streamKernel<Precision::mxfp4, kRows>;
}

}  // namespace

void streamProduct(const Call& call, const StreamedProduct& p, size_t widest) {
  const auto kernel = widest == 1 ? kernelFor<1>(p.w.precision) : kernelFor<kStreamedRows>(p.w.precision);
  const unsigned threads = threadsFor(p.w.inputs / kWordCodes / kUnitsPerThread);
  launch(call, p.patchCount * divideUp(p.outputs, kOutputs), threads, kernel, p);
}

}  // namespace temperkit::cuda
