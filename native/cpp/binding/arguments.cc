#include "arguments.h"

#include <cmath>

namespace temperkit {
namespace {

bool isWhole(double value, double least, double limit) {
  return value >= least && value <= limit && value == std::floor(value);
}

}  // namespace

Arguments::Arguments(const Napi::CallbackInfo& info, Device& owner, const char* method)
    : device(owner), kernels(*owner.kernels), workers(*owner.workers), info_(info), method_(method) {}

void Arguments::fail(const std::string& problem) const {
  throw Napi::RangeError::New(info_.Env(), std::string(method_) + ": " + problem);
}

const TrainingKernels& Arguments::training() const {
  if (!kernels.training) fail("only the CPU has it");
  return *kernels.training;
}

const Backward16Kernels& Arguments::backward16() const {
  const Backward16Kernels* favored = training().backward16();
  if (!favored) fail("this device has no fast products in 16 bits");
  return *favored;
}

double Arguments::real(const char* name) {
  double value;
  if (napi_get_value_double(info_.Env(), info_[next_++], &value) != napi_ok)
    fail(name + std::string(" must be a number"));
  return value;
}

size_t Arguments::size(const char* name, size_t least, size_t limit) {
  const double value = real(name);
  if (!isWhole(value, static_cast<double>(least), static_cast<double>(limit))) {
    fail(name + (" must be a whole number from " + std::to_string(least)) + " to " + std::to_string(limit));
  }
  return static_cast<size_t>(value);
}

uint64_t Arguments::handle(const char* name) {
  const double value = real(name);
  resolve(name, value, 0);
  return static_cast<uint64_t>(value);
}

float* Arguments::optionalBuffer(const char* name, size_t floats) {
  const double value = real(name);
  return value == 0 ? nullptr : resolve(name, value, floats);
}

float* Arguments::resolve(const char* name, double value, size_t floats) const {
  const Block* block = isWhole(value, 1, 0x1p53) ? device.arena.find(static_cast<uint64_t>(value)) : nullptr;
  if (!block) fail(name + std::string(" is not a live buffer of this device"));
  if (block->floats < floats) {
    fail(name + (" holds " + std::to_string(block->floats)) + " floats, but needs " + std::to_string(floats));
  }
  return block->data;
}

Matrix Arguments::matrixShape() {
  // A braced list is evaluated in order.
  const Matrix shape{nullptr, static_cast<Precision>(size("precision", 0, 6)), size("outputs", 1), size("inputs", 1)};
  if (shape.precision == Precision::mxfp4 && shape.inputs % kBlock != 0)
    fail("in MXFP4, inputs must be a multiple of 32");
  if (shape.precision == Precision::int16 && kernels.gpu) fail("a GPU has no int16");
  return shape;
}

Matrix Arguments::matrix() {
  const double packed = real("matrix");
  Matrix result = matrixShape();
  result.data = resolve("matrix", packed, wordsOf(kernels, result));
  return result;
}

std::pair<size_t, size_t> Arguments::panelsOf(const Matrix& w) {
  const size_t first = size("first", 0, w.outputs), count = size("count", 0, w.outputs - first);
  if (first % kPanel != 0 || (count % kPanel != 0 && first + count != w.outputs)) {
    fail("rows are packed in whole panels of 32, or up to the last");
  }
  return {first, count};
}

bool Arguments::skipsOptional() {
  if (!info_[next_].IsUndefined()) return false;
  next_++;
  return true;
}

std::vector<float*> Arguments::buffers(const char* name, size_t floats, size_t count) {
  return resolveAll(name, doubles(name, count), floats);
}

std::vector<float*> Arguments::resolveAll(const char* name, Array<double> handles, size_t floats) const {
  std::vector<float*> all(handles.length);
  for (size_t i = 0; i < all.size(); i++) all[i] = resolve(name, handles.data[i], floats);
  return all;
}

Adapter Arguments::adapter(size_t experts) {
  const Adapter lora{matrix(), matrix(), static_cast<float>(real("scale"))};
  if (lora.down.precision != Precision::f32 || lora.up.precision != Precision::f32) fail("an adapter must be in f32");
  if (lora.down.outputs != experts * lora.rank()) fail("down and up must have the same rank");
  if (lora.down.inputs % kLine || lora.up.outputs % kLine) fail("inputs and outputs must be multiples of 16");
  return lora;
}

Heads Arguments::heads() {
  constexpr size_t kLimit = 4096;
  const Heads result{size("queryHeads", 1, kLimit), size("keyHeads", 1, kLimit), size("headSize", 2, mostHeadSize())};
  if (result.queries % result.keys != 0) fail("queryHeads must be a multiple of keyHeads");
  if (result.size % 2 != 0) fail("headSize must be even");
  return result;
}

template <class T>
Arguments::Array<T> Arguments::typedArray(const char* name, napi_typedarray_type type, const char* typeName,
                                          size_t length) {
  napi_typedarray_type actual;
  size_t count;
  void* data;
  if (napi_get_typedarray_info(info_.Env(), info_[next_++], &actual, &count, &data, nullptr, nullptr) != napi_ok ||
      actual != type) {
    fail(name + std::string(" must be ") + typeName);
  }
  if (length != kAnyLength && count != length) {
    fail(name + (" has " + std::to_string(count)) + " values, but needs " + std::to_string(length));
  }
  return {static_cast<T*>(data), count};
}

Arguments::Array<float> Arguments::floats(const char* name, size_t length) {
  return typedArray<float>(name, napi_float32_array, "a Float32Array", length);
}

Arguments::Array<double> Arguments::doubles(const char* name, size_t length) {
  return typedArray<double>(name, napi_float64_array, "a Float64Array", length);
}

Arguments::Array<int32_t> Arguments::integers(const char* name, size_t length) {
  return typedArray<int32_t>(name, napi_int32_array, "an Int32Array", length);
}

Arguments::Array<uint8_t> Arguments::bytes(const char* name, size_t length) {
  return typedArray<uint8_t>(name, napi_uint8_array, "a Uint8Array", length);
}

std::vector<int32_t> Arguments::indices(const char* name, int64_t least, size_t limit) {
  const Array<int32_t> array = integers(name);
  if (array.length > size_t{1} << 28) fail(name + std::string(" is too long"));
  std::vector<int32_t> copy(array.data, array.data + array.length);
  for (size_t i = 0; i < copy.size(); i++) {
    if (copy[i] >= least && copy[i] < static_cast<int64_t>(limit)) continue;
    fail(name + ("[" + std::to_string(i)) + "] is " + std::to_string(copy[i]) + ", but must be at least " +
         std::to_string(least) + " and below " + std::to_string(limit));
  }
  return copy;
}

std::vector<int32_t> Arguments::parents() {
  std::vector<int32_t> all = indices("parents", -1, INT32_MAX);
  for (int32_t row = 0, root = 0; row < static_cast<int32_t>(all.size()); row++) {
    if (all[row] < 0) {
      root = row;
    } else if (all[row] < root || all[row] >= row) {
      fail("parents[" + std::to_string(row) + "] must be -1 or an earlier token of the same tree");
    }
  }
  return all;
}

}  // namespace temperkit
