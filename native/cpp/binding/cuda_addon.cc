// The second module, which alone needs CUDA's libraries: `describeGpu` and `createDevice`.
#include "../cuda/gpu.h"
#include "arguments.h"

#ifdef TEMPERKIT_EMULATED
#include "../cuda/emulation/counts.h"
#endif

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

#ifdef TEMPERKIT_EMULATED
Napi::Value counts(const Napi::CallbackInfo& info) {
  Napi::Object result = Napi::Object::New(info.Env());
#define COUNT(name) result.Set(#name, static_cast<double>(emulation::counts.name))
  COUNT(launches), COUNT(kernels), COUNT(blasCalls), COUNT(graphLaunches), COUNT(graphsBuilt), COUNT(nodeUpdates);
  COUNT(pinnedUploads), COUNT(pageableUploads), COUNT(downloads), COUNT(deviceCopies), COUNT(syncs), COUNT(allocations);
#undef COUNT
  return result;
}
#endif

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
#ifdef TEMPERKIT_EMULATED
  exports.Set("counts", Napi::Function::New(env, counts, "counts"));
#endif
  exports.Set("describeGpu", Napi::Function::New(env, describeGpu, "describeGpu"));
  exports.Set("createDevice", Napi::Function::New(env, createDevice, "createDevice"));
  return exports;
}

}  // namespace

NODE_API_MODULE(temperkit_cuda, initialize)

}  // namespace temperkit
