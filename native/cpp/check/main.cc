// Checks every CUDA kernel against the CPU's, and times it. It needs no Node.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "../cuda/gpu.h"
#include "results.h"

namespace temperkit::check {

void Rig::baseline(size_t rows, size_t columns, size_t inputs) {
  if (!timer_) return;
  // The halves of random floats will do, as their speed is all that is read.
  const float *x = rounded(rows * inputs / 2), *weights = rounded(columns * inputs / 2);
  float* y = zeros(rows * columns);
  baselineSeconds = timer_([&] { cuda::plainBf16Product(device, y, x, weights, rows, columns, inputs); });
}

namespace {

constexpr const char* kUsage =
    "Usage: temperkit-cuda-check [--only TEXT] [--no-timing | --only-timing] [--shrink N] [--json]\n"
    "N is a power of two up to 64.\n";

struct Options {
  std::string only;
  size_t shrink = 1;
  bool checksRagged = true, times = true, isJson = false;
};

// The mean of calls that are queued back to back for some hundredths of a second.
double secondsOf(Device& gpu, const std::function<void()>& kernel) {
  using Clock = std::chrono::steady_clock;
  for (size_t calls = 1;; calls *= 4) {
    cuda::finish(gpu);
    const auto start = Clock::now();
    for (size_t i = 0; i < calls; i++) kernel();
    cuda::finish(gpu);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (seconds > (calls > 1 ? 0.01 : 0.2)) return seconds / static_cast<double>(calls);
  }
}

Limits limitsOf(Device& gpu, double bytesPerSecond, size_t shrink) {
  const size_t rounds = 4096 / shrink / shrink + 1, side = 8192 / shrink;
  double operations = 0;
  const double seconds = secondsOf(gpu, [&] { operations = gpu.kernels->probeArithmetic(*gpu.workers, rounds); });
  Rig rig(gpu, [&](const std::function<void()>& kernel) { return secondsOf(gpu, kernel); });
  rig.baseline(side, side, side);
  return {bytesPerSecond, operations / seconds, 2.0 * side * side * side / rig.baselineSeconds};
}

void runCases(Results& results, Device& gpu, Device& cpu, const std::string& only, size_t large) {
  const Rig::Timer timer = [&](const std::function<void()>& kernel) { return secondsOf(gpu, kernel); };
  for (const Case& test : allCases(large)) {
    if (test.kernel.find(only) == std::string::npos) continue;
    Rig ours(gpu, large ? timer : nullptr), theirs(cpu, nullptr);
    try {
      test.run(theirs);
      test.run(ours);
      cuda::finish(gpu);
    } catch (const std::exception& error) {
      throw std::runtime_error(test.kernel + " [" + test.shape + "]: " + error.what());
    }
    results.add(test, ours, largestGap(ours.outputs, theirs.outputs));
  }
}

int run(const Options& options, const cuda::Gpu& found) {
  const auto gpu = cuda::openGpu();
  const auto cpu = openCpu(*supportedKernels()[0], std::clamp(std::thread::hardware_concurrency(), 1u, 16u));
  const FlushDenormals flush;
  Results results(options.isJson);
  if (!options.isJson) {
    std::printf("%s, sm_%d, against the CPU's %s kernels\n", found.name.c_str(), found.architecture, cpu->kernels->isa);
  }
  if (options.checksRagged) runCases(results, *gpu, *cpu, options.only, 0);
  if (options.times) {
    results.beginTiming(limitsOf(*gpu, found.bytesPerSecond, options.shrink));
    runCases(results, *gpu, *cpu, options.only, options.shrink);
  }
  return results.finish() ? 0 : 1;
}

bool parse(Options& options, int count, char** arguments) {
  for (int i = 1; i < count; i++) {
    const std::string flag = arguments[i];
    if (flag == "--no-timing") {
      options.times = false;
    } else if (flag == "--only-timing") {
      options.checksRagged = false;
    } else if (flag == "--json") {
      options.isJson = true;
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
  // Freed memory is kept for the next case. Fresh pages would take most of the time.
  mallopt(M_MMAP_MAX, 0), mallopt(M_TRIM_THRESHOLD, -1);
  Options options;
  if (!parse(options, count, arguments)) return std::fputs(kUsage, stderr), 2;
  int status = 2;
  try {
    const temperkit::cuda::Gpu found = temperkit::cuda::describeGpu();
    status = 1;
    return run(options, found);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "temperkit-cuda-check: %s.\n", error.what());
    return status;
  }
}
