#include "rig.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../gpu_kernels.h"
#include "../memory.h"

namespace temperkit::check {

Rig::~Rig() {
  for (const uint64_t handle : handles_) device.arena.release(handle);
}

std::vector<float> Rig::uniform(size_t count, float low, float high) {
  // A prime, so that no two rows are alike. Drawing a large model's weights would take most of the check's time.
  constexpr size_t kPeriod = 1000003;
  std::vector<float> values(count);
  for (size_t i = 0; i < count; i++) {
    values[i] = i < kPeriod ? low + (high - low) * static_cast<float>(random_() >> 8) * 0x1p-24f : values[i - kPeriod];
  }
  return values;
}

std::vector<int32_t> Rig::ids(size_t count, size_t limit) {
  std::vector<int32_t> values(count);
  for (int32_t& value : values) value = static_cast<int32_t>(random_() % limit);
  return values;
}

std::vector<int32_t> Rig::forest(const std::vector<size_t>& trees) {
  std::vector<int32_t> parents;
  for (const size_t tokens : trees) {
    const auto root = static_cast<int32_t>(parents.size());
    for (int32_t i = 0; i < static_cast<int32_t>(tokens); i++) {
      const bool branches = i > 1 && random_() % tokens < 3;
      parents.push_back(i == 0 ? -1 : root + (branches ? static_cast<int32_t>(random_() % i) : i - 1));
    }
  }
  return parents;
}

float* Rig::upload(const std::vector<float>& values) {
  handles_.push_back(device.arena.allocate(values.size()));
  float* data = device.arena.find(handles_.back())->data;
  k.memory->write(workers, data, values.data(), values.size());
  return data;
}

float* Rig::rounded(size_t count, float low, float high) {
  std::vector<float> values = uniform(count, low, high);
  for (size_t i = 0; i < count && !k.gpu; i++) {
    int exponent;
    const float fraction = std::frexp(values[i], &exponent);
    values[i] = std::ldexp(std::nearbyint(fraction * 256), exponent - 8);
  }
  return upload(values);
}

int32_t* Rig::uploadIds(const std::vector<int32_t>& values) {
  float* data = zeros(values.size());
  k.memory->write(workers, data, reinterpret_cast<const float*>(values.data()), values.size());
  return reinterpret_cast<int32_t*>(data);
}

std::vector<float> Rig::read(const float* data, size_t count) {
  std::vector<float> values(count);
  k.memory->read(workers, values.data(), data, count);
  return values;
}

void Rig::recordDifferences(const char* name, const float* a, const float* b, size_t count) {
  const std::vector<float> first = read(a, count), second = read(b, count);
  size_t differences = 0;
  for (size_t i = 0; i < count; i++) differences += first[i] != second[i];
  record<size_t>(name, {differences});
}

float* Rig::watch(const char* name, float* data, size_t count) {
  watched_.push_back({name, data, count});
  return data;
}

Matrix Rig::matrix(Precision precision, size_t rows, size_t inputs) {
  Matrix w{nullptr, precision, rows, inputs};
  // NaNs in every format, so that padding which packing leaves unset shows.
  w.data = upload(std::vector<float>(wordsOf(k, w), k.gpu ? kAllOnes : 0));
  const float* values = input(rows * inputs);
  if (precision == Precision::mxfp4) {
    k.quantize(workers, w, values, 0, rows, ScaleRule::even);
  } else {
    k.pack(workers, w, values, 0, rows);
  }
  return w;
}

Matrix Rig::matrixForBf16(Precision precision, size_t rows, size_t inputs) {
  const Matrix w = matrix(precision, rows, inputs);
  if (k.gpu || !isBlocked(precision)) return w;
  std::vector<int32_t> all(rows);
  std::iota(all.begin(), all.end(), 0);
  Matrix plain{nullptr, Precision::bf16, rows, inputs};
  float* values = zeros(rows * inputs);
  plain.data = zeros(plain.words());
  k.unpack(workers, values, w, all.data(), rows);
  k.pack(workers, plain, values, 0, rows);
  return plain;
}

void Rig::run(Cost least, const std::function<void()>& kernel) {
  kernel();
  for (const Watched& watched : watched_) record(watched.name, read(watched.data, watched.count));
  cost = least;
  const size_t recorded = outputs.size();
  if (timer_) seconds = timer_(kernel);
  outputs.resize(recorded);
}

Gap largestGap(const std::vector<Output>& ours, const std::vector<Output>& theirs) {
  Gap worst;
  for (size_t i = 0; i < theirs.size(); i++) {
    const std::vector<double>&got = ours.at(i).values, &wanted = theirs[i].values;
    double largest = 1e-30, gap = 0;
    for (size_t j = 0; j < wanted.size(); j++) {
      if (std::isfinite(wanted[j])) largest = std::max(largest, std::abs(wanted[j]));
      if (got.at(j) == wanted[j] || (std::isnan(got[j]) && std::isnan(wanted[j]))) continue;
      gap = std::isfinite(got[j] - wanted[j]) ? std::max(gap, std::abs(got[j] - wanted[j])) : INFINITY;
    }
    if (gap / largest > worst.share) worst = {gap / largest, theirs[i].name};
  }
  return worst;
}

std::vector<Case> allCases(size_t large) {
  Cases cases{large, {}};
  for (const auto add :
       {addMatrixCases, addExpertCases, addRowCases, addLogitCases, addAttentionCases, addSequenceCases}) {
    add(cases);
  }
  return cases.all;
}

void Cases::add(const std::string& kernel, const Shape& shape, double tolerance, std::function<void(Rig&)> run) {
  std::string sizes;
  for (const size_t size : shape) sizes += (sizes.empty() ? "" : " ") + std::to_string(size);
  all.push_back({kernel, sizes, tolerance, std::move(run)});
}

std::string named(const char* kernel, Precision precision) {
  constexpr const char* kNames[] = {" f32", " bf16", " mxfp4", " int16", " int8", " int4", " fp4"};
  return kernel + std::string(kNames[static_cast<int>(precision)]);
}

double bytesOf(Precision precision) {
  if (isBlocked(precision)) return (precision == Precision::int8 ? 34.0 : precision == Precision::int4 ? 18 : 17) / 32;
  return precision == Precision::mxfp4 ? 17.0 / 32 : precision == Precision::bf16 ? 2 : 4;
}

}  // namespace temperkit::check
