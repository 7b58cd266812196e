// What a case runs on. A case is run once on each of two devices, from the same seed, and the rigs are compared.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "../device.h"

namespace temperkit::check {

// The least that a kernel must do.
struct Cost {
  double bytes = 0, operations = 0;
  bool isOnTensorCores = false;
};

// A NaN in every format.
constexpr float kAllOnes = -__builtin_nanf("0x3fffff");

struct Output {
  std::string name;
  std::vector<double> values;
};

struct Gap {
  // Of the output's largest value.
  double share = 0;
  std::string output;
};

// A NaN or an infinity must be on both sides.
Gap largestGap(const std::vector<Output>& ours, const std::vector<Output>& theirs);

class Rig {
 public:
  // Gives the seconds that one call takes.
  using Timer = std::function<double(const std::function<void()>&)>;

  Rig(Device& on, Timer timer) : device(on), k(*on.kernels), workers(*on.workers), timer_(std::move(timer)) {}
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  Device& device;
  const Kernels& k;
  Workers& workers;

  // On the host.
  std::vector<float> uniform(size_t count, float low = -1, float high = 1);
  std::vector<int32_t> ids(size_t count, size_t limit);
  // Trees whose tokens mostly follow the one before, and sometimes branch from an earlier one.
  std::vector<int32_t> forest(const std::vector<size_t>& trees);

  // On the device. Outputs start random too, so whatever a kernel should add to or leave alone is checked.
  float* upload(const std::vector<float>& values);
  float* input(size_t count, float low = -1, float high = 1) { return upload(uniform(count, low, high)); }
  float* zeros(size_t count) { return upload(std::vector<float>(count)); }
  float* output(const char* name, size_t count) { return watch(name, input(count), count); }
  float* watch(const char* name, float* data, size_t count);
  // For a kernel that rounds them to bf16 on a GPU. The CPU is given them rounded, so only the sums differ.
  float* rounded(size_t count, float low = -1, float high = 1);
  int32_t* uploadIds(const std::vector<int32_t>&);
  std::vector<float> read(const float* data, size_t count);
  Matrix matrix(Precision, size_t outputs, size_t inputs);
  // The same, but the CPU gets in bf16 the formats whose products would round its activations to 8 bits.
  Matrix matrixForBf16(Precision, size_t outputs, size_t inputs);

  template <class T>
  void record(const char* name, const std::vector<T>& values) {
    outputs.push_back({name, {values.begin(), values.end()}});
  }

  // Records how many values differ in any bit, as none should.
  void recordDifferences(const char* name, const float* a, const float* b, size_t count);

  // Calls the kernel and records what is watched. With a timer, it then calls it many times more.
  void run(Cost, const std::function<void()>& kernel);
  // Times cuBLAS on bf16 for a product of this shape, if there is a timer. Each program defines it.
  void baseline(size_t rows, size_t outputs, size_t inputs);

  std::vector<Output> outputs;
  Cost cost;
  double seconds = 0, baselineSeconds = 0;

 private:
  struct Watched {
    const char* name;
    const float* data;
    size_t count;
  };

  Timer timer_;
  std::mt19937 random_{1};
  std::vector<uint64_t> handles_;
  std::vector<Watched> watched_;
};

// How far the GPU's outputs may be from the CPU's, as a share of the largest.
// Tensor cores cut their sums where others round them. `kBf16` is for a factor that only the GPU rounds.
constexpr double kExact = 0, kRounding = 2e-5, kTensorCores = 1e-4, kTf32 = 5e-3, kBf16 = 8e-3;

struct Case {
  std::string kernel, shape;
  double tolerance;
  std::function<void(Rig&)> run;
};

// With `large` 0, small shapes that are ragged or empty. Otherwise a model's, with their long sides divided by `large`.
struct Cases {
  size_t large;
  std::vector<Case> all;

  using Shape = std::vector<size_t>;
  size_t shrunk(size_t side) const { return large ? side / large : side; }
  std::vector<Shape> pick(std::initializer_list<Shape> small, std::initializer_list<Shape> timed) const {
    return large ? timed : small;
  }
  void add(const std::string& kernel, const Shape&, double tolerance, std::function<void(Rig&)>);
};

// For a shape that has three sizes, and then the tokens of each tree or sequence.
inline Cases::Shape lengthsOf(const Cases::Shape& s) { return {s.begin() + 3, s.end()}; }

std::vector<Case> allCases(size_t large);
void addMatrixCases(Cases&);
void addExpertCases(Cases&);
void addRowCases(Cases&);
void addLogitCases(Cases&);
void addAttentionCases(Cases&);
void addSequenceCases(Cases&);
// For what a GPU lacks, or does in another way, so not among `allCases`.
void addCpuCases(Cases&);

constexpr Precision kPrecisions[] = {Precision::f32,  Precision::bf16, Precision::mxfp4,
                                     Precision::int8, Precision::int4, Precision::fp4};

// Of an input's gradient, for which a GPU rounds the weights to bf16.
constexpr double backwardTolerance(Precision precision) { return precision == Precision::f32 ? kBf16 : kTensorCores; }
std::string named(const char* kernel, Precision);
// Of one value.
double bytesOf(Precision);

}  // namespace temperkit::check
