// Loops that do nothing but multiply or read, against which the real kernels are measured. Each waits for its end.
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {

double probeArithmetic(Workers& workers, size_t rounds) {
  constexpr size_t kChains = 8, kCount = size_t{1} << 20;
  Call call(workers);
  float* out = call.borrow<float>(kCount);
  forEach(call, kCount, [=] __device__(size_t item) {
    const float factor = 1 / static_cast<float>(item + 2);
    float chains[kChains] = {0, 1, 2, 3, 4, 5, 6, 7}, total = 0;
#pragma unroll 16
    for (unsigned round = 0; round < static_cast<unsigned>(rounds); round++) {
      for (float& chain : chains) chain = fmaf(chain, factor, factor);
    }
    for (const float chain : chains) total += chain;
    out[item] = total;
  });
  call.stream.wait();
  return 2.0 * kChains * kCount * static_cast<double>(rounds);
}

void probeBandwidth(Workers& workers, const float* x, size_t count, size_t) {
  Call call(workers);
  sumOnHost(call, count / 4, [=] __device__(size_t i) -> float {
    const float4 values = reinterpret_cast<const float4*>(x)[i];
    return values.x + values.y + values.z + values.w;
  });
}

}  // namespace temperkit::cuda
