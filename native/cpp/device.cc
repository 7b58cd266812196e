#include "device.h"

namespace temperkit {

std::unique_ptr<Device> openCpu(const Kernels& kernels, size_t threads) {
  auto device = std::make_unique<Device>(kernels, kHostMemory);
  device->workers = std::make_unique<Workers>(threads);
  return device;
}

}  // namespace temperkit
