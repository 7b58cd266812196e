// Kernels, launched alone or as a graph.
#include <cstdlib>
#include <list>
#include <map>
#include <vector>

#include "counts.h"
#include "cuda_runtime.h"
#include "on_device.h"

struct EmulatedNode {
  const void* kernel;
  unsigned blocks, threads;
  size_t sharedBytes, index;
  std::vector<uint4> parameters;
};
struct EmulatedGraph {
  std::list<EmulatedNode> nodes;
};
struct EmulatedExecutable {
  std::vector<EmulatedNode> nodes;
};

namespace emulation {
namespace {

// That of sm_86 and sm_89, which have the least.
constexpr size_t kMostSharedBytes = 99 << 10;

struct Declared : KernelType {
  size_t mostSharedBytes;
};

std::mutex mutex;
std::map<const void*, Declared> kernels;

const Declared* find(const void* kernel) {
  const std::lock_guard<std::mutex> lock(mutex);
  const auto found = kernels.find(kernel);
  return found == kernels.end() ? nullptr : &found->second;
}

// Copies the parameters, as the driver does. Gives whether the launch is a valid one.
bool describe(EmulatedNode& node, const cudaKernelNodeParams& p) {
  const Declared* type = find(p.func);
  const unsigned threads = p.blockDim.x;
  if (!type || p.sharedMemBytes > type->mostSharedBytes || p.extra) return false;
  if (p.gridDim.x == 0 || p.gridDim.x > INT32_MAX || threads == 0 || threads > 1024 || threads % 32 != 0) return false;
  node.kernel = p.func, node.blocks = p.gridDim.x, node.threads = threads, node.sharedBytes = p.sharedMemBytes;
  node.parameters.resize(type->parameterBytes / sizeof(uint4) + 1);
  std::memcpy(node.parameters.data(), p.kernelParams[0], type->parameterBytes);
  type->check(node.parameters.data());
  return true;
}

void run(const OnDevice&, const EmulatedNode& node) {
  counts.kernels++;
  runGrid(node.blocks, node.threads, node.sharedBytes, find(node.kernel)->call, node.kernel, node.parameters.data());
}

}  // namespace

cudaError_t declareKernel(const void* kernel, KernelType type, size_t mostSharedBytes) {
  const std::lock_guard<std::mutex> lock(mutex);
  kernels[kernel] = {type, mostSharedBytes};
  return mostSharedBytes > kMostSharedBytes ? cudaErrorInvalidValue : cudaSuccess;
}

}  // namespace emulation

using namespace emulation;

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  EmulatedNode node{};
  const cudaKernelNodeParams p{const_cast<void*>(kernel), grid, block, unsigned(sharedBytes), arguments, nullptr};
  if (!stream || !describe(node, p)) return cudaErrorInvalidConfiguration;
  const OnDevice device;
  counts.launches++;
  return run(device, node), cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) { return *graph = new EmulatedGraph, cudaSuccess; }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return delete executable, cudaSuccess; }

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* added, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaKernelNodeParams* p) {
  const bool isChain = graph->nodes.empty() ? count == 0 : count == 1 && dependencies[0] == &graph->nodes.back();
  EmulatedNode node{};
  node.index = graph->nodes.size();
  if (!isChain || !describe(node, *p)) return cudaErrorInvalidValue;
  return *added = &graph->nodes.emplace_back(node), cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  counts.graphsBuilt++;
  return *executable = new EmulatedExecutable{{graph->nodes.begin(), graph->nodes.end()}}, cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* p) {
  counts.nodeUpdates++;
  return describe(executable->nodes.at(node->index), *p) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (!stream) return cudaErrorInvalidValue;
  const OnDevice device;
  counts.graphLaunches++;
  for (const EmulatedNode& node : executable->nodes) run(device, node);
  return cudaSuccess;
}
