// Checks the kernels of one build against another's: `temperkit-across write | other/temperkit-across compare`.
#include <algorithm>
#include <cstdio>

#include "rig.h"

namespace temperkit::check {

void Rig::baseline(size_t, size_t, size_t) {}

namespace {

// Two processors differ only in their order of summation.
constexpr double kLoosest = 1e-4;

bool matches(const Case& test, const std::vector<Output>& ours) {
  std::vector<Output> theirs = ours;
  for (Output& output : theirs) {
    const size_t count = output.values.size();
    if (std::fread(output.values.data(), sizeof(double), count, stdin) != count) return false;
  }
  const Gap gap = largestGap(ours, theirs);
  if (gap.share <= std::min(test.tolerance, kLoosest)) return !ours.empty();
  std::printf("FAILED %s [%s]: %s is off by %.1e of its largest value\n", test.kernel.c_str(), test.shape.c_str(),
              gap.output.c_str(), gap.share);
  return false;
}

int run(bool writes) {
  const auto cpu = openCpu(*supportedKernels()[0], 2);
  const FlushDenormals flush;
  size_t cases = 0, matching = 0;
  for (const size_t large : {0, 64}) {
    Cases all{large, allCases(large)};
    if (!large) addCpuCases(all);
    for (const Case& test : all.all) {
      Rig rig(*cpu, nullptr);
      test.run(rig);
      cases++;
      if (!writes) {
        matching += matches(test, rig.outputs);
        continue;
      }
      for (const Output& output : rig.outputs) {
        std::fwrite(output.values.data(), sizeof(double), output.values.size(), stdout);
      }
    }
  }
  if (writes) return 0;
  std::printf("%s: %zu of %zu cases match.\n", cpu->kernels->isa, matching, cases);
  return matching != cases;
}

}  // namespace
}  // namespace temperkit::check

int main(int count, char** arguments) {
  const std::string mode = count == 2 ? arguments[1] : "";
  if (mode == "write" || mode == "compare") return temperkit::check::run(mode == "write");
  std::fprintf(stderr, "Usage: temperkit-across write|compare\n");
  return 2;
}
