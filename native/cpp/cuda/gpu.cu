// Finds a GPU, and opens it.
#include <stdexcept>

#include "blas.h"
#include "gpu.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// The first with bf16 on its tensor cores.
constexpr int kLeastArchitecture = 80;

void* mapOnGpu(size_t bytes) {
  void* start = nullptr;
  const cudaError_t status = cudaMalloc(&start, bytes);
  if (status != cudaErrorMemoryAllocation) return check(status, "allocating memory"), start;
  // Reading the error clears it.
  (void)cudaGetLastError();
  return nullptr;
}

// A destructor calls this, and a GPU that has failed has no memory left to give back.
void unmapOnGpu(void* start, size_t) { (void)cudaFree(start); }

const CompoundKernels compoundKernels = {expertLinear, expertLinearInputGrad, expertLinearWeightGrad, muon,
                                         sampleWithin};

void beginStep(Workers& workers) { Call(workers).stream.beginStep(); }
void endStep(Workers& workers) { static_cast<Stream&>(workers).endStep(); }

const GpuKernels gpuKernels = {matrixWords, tokenWords, productInF32, beginStep, endStep};

// clang-format off
const Kernels kernels = {
    "cuda",
    pack, quantize, writeCodes, readCodes, roundToMxfp8,
    unpack, linear, linearInputGrad, linearWeightGrad,
    scaleAdd, addRows, rmsNorm, rmsNormGrad, swiglu, swigluGrad, rotate,
    attention, attentionGrad, cachedAttention,
    logprobs, logprobsGrad, nullptr, draftLoss,
    sumOfSquares, adamw,
    probeArithmetic, probeBandwidth,
    &compoundKernels,
    &convolutionKernels,
    &deltaKernels,
    &encoderKernels,
    &gateKernels,
    &memoryKernels,
    &routingKernels,
    nullptr,
    nullptr,
    &unrolledKernels,
    &gpuKernels,
};
// clang-format on

int attributeOf(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0), "describing the GPU");
  return value;
}

}  // namespace

Gpu describeGpu() {
  int count = 0, driver = 0;
  check(cudaDriverGetVersion(&driver), "looking for a driver");
  if (driver == 0) throw std::runtime_error("no NVIDIA driver is installed");
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error("the NVIDIA driver is for CUDA " + std::to_string(driver / 1000) +
                             ", and the addon was built with CUDA " + std::to_string(CUDART_VERSION / 1000));
  }
  if (status != cudaErrorNoDevice) check(status, "looking for a GPU");
  if (count == 0) throw std::runtime_error("the NVIDIA driver sees no GPU");

  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0), "describing the GPU");
  const int architecture = 10 * gpu.major + gpu.minor;
  if (architecture < kLeastArchitecture) {
    throw std::runtime_error(gpu.name + (" is sm_" + std::to_string(architecture)) +
                             ", and sm_80 is the oldest served");
  }
  // The clock is in kHz, the bus in bits, and memory moves data on both edges of the clock.
  const double rate = 2e3 * attributeOf(cudaDevAttrMemoryClockRate) * attributeOf(cudaDevAttrGlobalMemoryBusWidth) / 8;
  return {gpu.name, architecture, gpu.totalGlobalMem, rate};
}

std::unique_ptr<Device> openGpu() {
  describeGpu();
  auto device = std::make_unique<Device>(kernels, MemorySource{"GPU memory", mapOnGpu, unmapOnGpu});
  device->workers = std::make_unique<Stream>(device->arena);
  return device;
}

void finish(Device& device) { Call(*device.workers).stream.wait(); }

void plainBf16Product(Device& device, float* y, const void* x, const void* weights, size_t rows, size_t outputs,
                      size_t inputs) {
  multiply(Call(*device.workers), Arithmetic::bf16, y, {x, false}, {weights, true}, {rows, outputs, inputs});
}

}  // namespace temperkit::cuda
