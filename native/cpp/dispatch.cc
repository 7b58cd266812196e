#include <vector>

#include "compound.h"

#if defined(__aarch64__) && defined(__linux__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace temperkit {

namespace avx512 {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace neon {
extern const Kernels kernels;
}
namespace baseline {
extern const Kernels kernels;
}

extern const CompoundKernels hostCompoundKernels;
const CompoundKernels hostCompoundKernels = {expertLinear, expertLinearInputGrad, expertLinearWeightGrad, muon,
                                             sampleWithin};

static std::vector<const Kernels*> detect() {
  std::vector<const Kernels*> found;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni")) {
    found.push_back(&avx512::kernels);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) found.push_back(&avx2::kernels);
#elif defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) found.push_back(&neon::kernels);
#elif defined(__aarch64__) && defined(__APPLE__)
  found.push_back(&neon::kernels);
#endif
  found.push_back(&baseline::kernels);
  found.push_back(nullptr);
  return found;
}

const Kernels* const* supportedKernels() {
  static const std::vector<const Kernels*> found = detect();
  return found.data();
}

}  // namespace temperkit
