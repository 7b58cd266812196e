// The one door from JavaScript. Every size, handle and index is checked here, so no argument reaches a kernel that
// could make it touch memory that is not its own. A bad one throws an error that names the call and the argument.
#pragma once

#include <napi.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../device.h"
#include "../gpu_kernels.h"
#include "../training.h"

namespace temperkit {

// Reads a call's arguments in order. None is coerced, so no JavaScript runs between a check and its kernel.
class Arguments {
 public:
  Arguments(const Napi::CallbackInfo& info, Device& owner, const char* method);

  Device& device;
  const Kernels& kernels;
  Workers& workers;

  Napi::Value number(double value) const { return Napi::Number::New(info_.Env(), value); }
  Napi::Value nothing() const { return info_.Env().Undefined(); }
  [[noreturn]] void fail(const std::string& problem) const;

  // These fail on a device that lacks them.
  const TrainingKernels& training() const;
  const Backward16Kernels& backward16() const;

  size_t mostHeadSize() const { return kernels.gpu ? kMostGpuHeadSize : 4096; }

  bool nextIsNumber() const { return info_[next_].IsNumber(); }
  // Passes over the next argument if it is undefined, and says whether it did.
  bool skipsOptional();
  double real(const char* name);
  // A whole number from `least` to `limit`. By default so bounded that the product of two cannot overflow.
  size_t size(const char* name, size_t least = 0, size_t limit = size_t{1} << 28);
  // A count of floats, or an offset in floats.
  size_t extent(const char* name) { return size(name, 0, size_t{1} << 40); }

  uint64_t handle(const char* name);
  // A live buffer that holds at least `floats`.
  float* buffer(const char* name, size_t floats) { return resolve(name, real(name), floats); }
  // The same, or null for the handle 0.
  float* optionalBuffer(const char* name, size_t floats);
  float* resolve(const char* name, double handle, size_t floats) const;

  // Three arguments: precision, outputs, inputs. It has no data.
  Matrix matrixShape();
  // Four arguments: buffer, precision, outputs, inputs.
  Matrix matrix();
  // Two arguments: the first row and how many, in whole panels or up to the last row.
  std::pair<size_t, size_t> panelsOf(const Matrix&);
  // Nine arguments: down, up and the scale. Each matrix may stack those of several experts.
  Adapter adapter(size_t experts = 1);
  // Three arguments: query heads, key heads, head size.
  Heads heads();

  template <class T>
  struct Array {
    T* data;
    size_t length;
  };
  // Typed arrays, of exactly `length` values unless that is kAnyLength.
  static constexpr size_t kAnyLength = SIZE_MAX;
  Array<float> floats(const char* name, size_t length = kAnyLength);
  Array<double> doubles(const char* name, size_t length = kAnyLength);
  Array<int32_t> integers(const char* name, size_t length = kAnyLength);
  Array<uint8_t> bytes(const char* name, size_t length = kAnyLength);
  // A copy, since another thread may write to a shared array, with every value from `least` to below `limit`.
  std::vector<int32_t> indices(const char* name, int64_t least, size_t limit);
  // Live buffers that each hold at least `floats`.
  std::vector<float*> buffers(const char* name, size_t floats, size_t count = kAnyLength);
  std::vector<float*> resolveAll(const char* name, Array<double> handles, size_t floats) const;
  // A forest: each token names -1, or an earlier token of its tree.
  std::vector<int32_t> parents();

 private:
  template <class T>
  Array<T> typedArray(const char* name, napi_typedarray_type type, const char* typeName, size_t length);

  const Napi::CallbackInfo& info_;
  const char* method_;
  size_t next_ = 0;
};

struct Binding {
  const char* name;
  Napi::Value (*call)(Arguments&);
};

// Each list is described, with its arguments, by `Device` in src/addon.ts.
std::vector<Binding> memoryBindings();
std::vector<Binding> matrixBindings();
std::vector<Binding> rowBindings();
std::vector<Binding> columnBindings();
std::vector<Binding> convolutionBindings();
std::vector<Binding> encoderBindings();
std::vector<Binding> deltaBindings();
std::vector<Binding> gateBindings();
std::vector<Binding> attentionBindings();
std::vector<Binding> expertBindings();
std::vector<Binding> trainingBindings();
std::vector<Binding> unrolledBindings();

// An object with a method for each binding. Each owns the device, so none depends on its `this`.
Napi::Object methodsOf(Napi::Env, std::shared_ptr<Device>);

}  // namespace temperkit
