// Prints the cases of the CUDA check as they end: as a table, or as a line of JSON each.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "rig.h"

namespace temperkit::check {

// What the GPU does in a second: its memory's rating, a loop on the f32 cores, and cuBLAS on a large product in bf16.
struct Limits {
  double bytes, f32, tensorCores;
};

class Results {
 public:
  explicit Results(bool isJson) : isJson_(isJson) {}

  void beginTiming(Limits limits) {
    limits_ = limits;
    if (isJson_) {
      std::printf("{\"limits\": {\"bytesPerSecond\": %.4g, \"f32PerSecond\": %.4g, \"tensorCoresPerSecond\": %.4g}}\n",
                  limits.bytes, limits.f32, limits.tensorCores);
      return;
    }
    std::printf("Memory is rated at %.0f GB/s. The f32 cores measure %.0f GFLOP/s, and cuBLAS in bf16 %.0f.\n\n",
                limits.bytes / 1e9, limits.f32 / 1e9, limits.tensorCores / 1e9);
    std::printf("%-28s %-24s %8s %10s %-22s %10s %6s\n", "kernel", "shape", "error", "us", "  share", "cuBLAS us",
                "ratio");
  }

  void add(const Case& test, const Rig& rig, const Gap& gap) {
    const bool matches = gap.share <= test.tolerance && !rig.outputs.empty();
    cases_++, failures_ += !matches;
    if (isJson_) return printJson(test, rig, gap, matches);
    if (rig.seconds > 0) printTiming(test, rig, gap);
    if (matches) return;
    std::printf("FAILED %s [%s]: %s is off by %.1e of its largest value, and %.1e is allowed\n", test.kernel.c_str(),
                test.shape.c_str(), gap.output.c_str(), gap.share, test.tolerance);
  }

  // Gives whether all is well.
  bool finish() const {
    if (!isJson_) std::printf("%zu of %zu cases match.\n", cases_ - failures_, cases_);
    return failures_ == 0 && cases_ > 0;
  }

 private:
  struct Share {
    double value;
    const char* limit;
  };

  Share shareOf(const Rig& rig) const {
    const double memory = rig.cost.bytes / limits_.bytes;
    const double arithmetic = rig.cost.operations / (rig.cost.isOnTensorCores ? limits_.tensorCores : limits_.f32);
    const char* limit = memory >= arithmetic ? "bandwidth" : rig.cost.isOnTensorCores ? "tensor cores" : "f32 cores";
    return {std::max(memory, arithmetic) / rig.seconds, limit};
  }

  void printTiming(const Case& test, const Rig& rig, const Gap& gap) const {
    std::printf("%-28s %-24s %8.1e %10.1f %5.0f%% of %-12s", test.kernel.c_str(), test.shape.c_str(), gap.share,
                rig.seconds * 1e6, 100 * shareOf(rig).value, shareOf(rig).limit);
    if (rig.baselineSeconds > 0) {
      std::printf(" %10.1f %6.2f", rig.baselineSeconds * 1e6, rig.baselineSeconds / rig.seconds);
    }
    std::printf("\n");
  }

  // JSON has no infinity.
  void printJson(const Case& test, const Rig& rig, const Gap& gap, bool matches) const {
    std::printf("{\"kernel\": \"%s\", \"shape\": \"%s\", \"matches\": %s, \"gap\": %.3g, \"tolerance\": %.3g",
                test.kernel.c_str(), test.shape.c_str(), matches ? "true" : "false", std::min(gap.share, 1e300),
                test.tolerance);
    if (!matches) std::printf(", \"output\": \"%s\"", gap.output.c_str());
    if (rig.seconds > 0) {
      std::printf(", \"seconds\": %.4g, \"share\": %.3g, \"limit\": \"%s\"", rig.seconds, shareOf(rig).value,
                  shareOf(rig).limit);
    }
    if (rig.baselineSeconds > 0) std::printf(", \"cublasSeconds\": %.4g", rig.baselineSeconds);
    std::printf("}\n");
  }

  bool isJson_;
  Limits limits_{};
  size_t cases_ = 0, failures_ = 0;
};

}  // namespace temperkit::check
