// The second module, which alone needs CUDA's libraries: `describeGpu` and `createDevice`.
#include "../cuda/gpu.h"
#include "arguments.h"

namespace temperkit {
namespace {

Napi::Value describeGpu(const Napi::CallbackInfo& info) {
  const cuda::Gpu gpu = cuda::describeGpu();
  Napi::Object result = Napi::Object::New(info.Env());
  result.Set("name", gpu.name);
  result.Set("architecture", gpu.architecture);
  result.Set("memoryBytes", static_cast<double>(gpu.memoryBytes));
  result.Set("bytesPerSecond", gpu.bytesPerSecond);
  return result;
}

Napi::Value createDevice(const Napi::CallbackInfo& info) { return methodsOf(info.Env(), cuda::openGpu()); }

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports.Set("describeGpu", Napi::Function::New(env, describeGpu, "describeGpu"));
  exports.Set("createDevice", Napi::Function::New(env, createDevice, "createDevice"));
  return exports;
}

}  // namespace

NODE_API_MODULE(temperkit_cuda, initialize)

}  // namespace temperkit
