// The module: `instructionSets`, and `createDevice`, which gives an object with one method for each binding.
#include "arguments.h"

namespace temperkit {
namespace {

constexpr double kMostThreads = 1024;

const Kernels* findKernels(const Napi::Value& isa) {
  std::string names;
  for (const Kernels* const* kernels = supportedKernels(); *kernels; kernels++) {
    if (isa.IsString() && isa.As<Napi::String>().Utf8Value() == (*kernels)->isa) return *kernels;
    names += (names.empty() ? "" : ", ") + std::string((*kernels)->isa);
  }
  throw Napi::RangeError::New(isa.Env(), "createDevice: isa must be one that this processor runs: " + names);
}

Napi::Value createDevice(const Napi::CallbackInfo& options) {
  const Napi::Env env = options.Env();
  const double threads = options[0].IsNumber() ? options[0].As<Napi::Number>().DoubleValue() : 0;
  if (!(threads >= 1 && threads <= kMostThreads && threads == static_cast<int>(threads))) {
    throw Napi::RangeError::New(env, "createDevice: threads must be a whole number from 1 to 1024");
  }
  return methodsOf(env, openCpu(*findKernels(options[1]), static_cast<size_t>(threads)));
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  Napi::Array names = Napi::Array::New(env);
  for (uint32_t i = 0; supportedKernels()[i]; i++) names.Set(i, supportedKernels()[i]->isa);
  exports.Set("instructionSets", names);
  exports.Set("createDevice", Napi::Function::New(env, createDevice, "createDevice"));
  return exports;
}

}  // namespace

NODE_API_MODULE(temperkit, initialize)

}  // namespace temperkit
