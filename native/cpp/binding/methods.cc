#include "arguments.h"

namespace temperkit {

Napi::Object methodsOf(Napi::Env env, std::shared_ptr<Device> device) {
  Napi::Object methods = Napi::Object::New(env);
  const auto families = {
      memoryBindings(),   matrixBindings(),   rowBindings(),         attentionBindings(),
      expertBindings(),   columnBindings(),   deltaBindings(),       gateBindings(),
      unrolledBindings(), trainingBindings(), convolutionBindings(), encoderBindings(),
  };
  for (const auto& bindings : families) {
    for (const Binding& binding : bindings) {
      const auto method = [device, binding](const Napi::CallbackInfo& info) {
        if (!device->workers) throw Napi::Error::New(info.Env(), binding.name + std::string(": the device is closed"));
        const FlushDenormals flush;
        Arguments arguments(info, *device, binding.name);
        try {
          return binding.call(arguments);
        } catch (const OutOfMemory& cause) {
          Napi::Error error = Napi::Error::New(info.Env(), cause.what());
          error.Set("code", "ENOMEM");
          throw error;
        }
      };
      methods.Set(binding.name, Napi::Function::New(env, method, binding.name));
    }
  }
  const auto close = [device](const Napi::CallbackInfo&) {
    device->workers.reset();
    device->arena.clear();
  };
  methods.Set("close", Napi::Function::New(env, close, "close"));
  return methods;
}

}  // namespace temperkit
