// Checks every CUDA kernel against the CPU's, and times it. It needs no Node.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>

#include "../cuda/gpu.h"
#include "rig.h"

namespace temperkit::check {

void Rig::baseline(size_t rows, size_t columns, size_t inputs) {
  if (!timer_) return;
  // The halves of random floats will do, as their speed is all that is read.
  const float *x = input(rows * inputs / 2), *weights = input(columns * inputs / 2);
  float* y = zeros(rows * columns);
  baselineSeconds = timer_([&] { cuda::plainBf16Product(device, y, x, weights, rows, columns, inputs); });
}

namespace {

constexpr const char* kUsage = "Usage: temperkit-cuda-check [--only TEXT] [--no-timing] [--shrink N]\n";

struct Options {
  std::string only;
  // 0 leaves the timed shapes out.
  size_t shrink = 1;
};

// The mean of calls that are queued back to back for about a tenth of a second.
double secondsOf(Device& gpu, const std::function<void()>& kernel) {
  using Clock = std::chrono::steady_clock;
  for (size_t calls = 1;; calls *= 4) {
    cuda::finish(gpu);
    const auto start = Clock::now();
    for (size_t i = 0; i < calls; i++) kernel();
    cuda::finish(gpu);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (calls > 1 && seconds > 0.04) return seconds / static_cast<double>(calls);
  }
}

// `limits` is what the GPU can do in a second.
void printTiming(const Case& test, const Rig& rig, const Gap& gap, const Cost& limits) {
  const double memory = rig.cost.bytes / limits.bytes, arithmetic = rig.cost.operations / limits.operations;
  std::printf("%-28s %-24s %8.1e %10.1f %5.0f%% of %-10s", test.kernel.c_str(), test.shape.c_str(), gap.share,
              rig.seconds * 1e6, 100 * std::max(memory, arithmetic) / rig.seconds,
              memory >= arithmetic ? "bandwidth" : "f32 cores");
  if (rig.baselineSeconds > 0)
    std::printf(" %10.1f %6.2f", rig.baselineSeconds * 1e6, rig.baselineSeconds / rig.seconds);
  std::printf("\n");
}

struct Tally {
  size_t cases = 0, failures = 0;
};

void runCases(Tally& tally, Device& gpu, Device& cpu, const std::string& only, size_t large, const Cost& limits) {
  const Rig::Timer timer = [&](const std::function<void()>& kernel) { return secondsOf(gpu, kernel); };
  for (const Case& test : allCases(large)) {
    if (test.kernel.find(only) == std::string::npos) continue;
    Rig ours(gpu, large ? timer : nullptr), theirs(cpu, nullptr);
    test.run(theirs);
    test.run(ours);
    const Gap gap = largestGap(ours.outputs, theirs.outputs);
    if (large) printTiming(test, ours, gap, limits);
    tally.cases++;
    if (gap.share <= test.tolerance && !ours.outputs.empty()) continue;
    tally.failures++;
    std::printf("FAILED %s [%s]: %s is off by %.1e of its largest value, and %.1e is allowed\n", test.kernel.c_str(),
                test.shape.c_str(), gap.output.c_str(), gap.share, test.tolerance);
  }
}

int run(const Options& options) {
  const cuda::Gpu found = cuda::describeGpu();
  const auto gpu = cuda::openGpu();
  const auto cpu = openCpu(*supportedKernels()[0], std::clamp(std::thread::hardware_concurrency(), 1u, 16u));
  const FlushDenormals flush;
  std::printf("%s, sm_%d, against the CPU's %s kernels\n", found.name.c_str(), found.architecture, cpu->kernels->isa);
  Tally tally;
  runCases(tally, *gpu, *cpu, options.only, 0, {});
  if (options.shrink > 0) {
    Cost limits{found.bytesPerSecond, 0};
    const size_t rounds = 4096 / options.shrink / options.shrink + 1;
    const double seconds =
        secondsOf(*gpu, [&] { limits.operations = gpu->kernels->probeArithmetic(*gpu->workers, rounds); });
    limits.operations /= seconds;
    std::printf("Memory is rated at %.0f GB/s, and the f32 cores measure %.0f GFLOP/s. Tensor cores can pass that.\n\n",
                limits.bytes / 1e9, limits.operations / 1e9);
    std::printf("%-28s %-24s %8s %10s %-20s %10s %6s\n", "kernel", "shape", "error", "us", "  share", "cuBLAS us",
                "ratio");
    runCases(tally, *gpu, *cpu, options.only, options.shrink, limits);
  }
  std::printf("%zu of %zu cases match.\n", tally.cases - tally.failures, tally.cases);
  return tally.failures > 0 || tally.cases == 0;
}

bool parse(Options& options, int count, char** arguments) {
  for (int i = 1; i < count; i++) {
    const std::string flag = arguments[i];
    if (flag == "--no-timing") {
      options.shrink = 0;
    } else if (flag == "--only" && i + 1 < count) {
      options.only = arguments[++i];
    } else if (flag == "--shrink" && i + 1 < count) {
      options.shrink = std::strtoul(arguments[++i], nullptr, 10);
      if (options.shrink < 1 || options.shrink > 64 || (options.shrink & (options.shrink - 1))) return false;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace
}  // namespace temperkit::check

int main(int count, char** arguments) {
  using namespace temperkit::check;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Options options;
  if (!parse(options, count, arguments)) return std::fprintf(stderr, "%sN is a power of two up to 64.\n", kUsage), 2;
  try {
    return run(options);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "temperkit-cuda-check: %s.\n", error.what());
    return 1;
  }
}
