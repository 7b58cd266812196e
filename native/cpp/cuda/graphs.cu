#include <algorithm>
#include <cstring>

#include "errors.h"
#include "graphs.h"

namespace temperkit::cuda {
namespace {

constexpr size_t kMostGraphs = 64;

// Calls `use` with a launch as CUDA describes it.
template <class Use>
cudaError_t withNode(const Recording& recording, size_t index, const Use& use) {
  const Recording::Launch& launch = recording.launches[index];
  void* parameter = const_cast<char*>(&recording.parameters[launch.offset]);
  cudaKernelNodeParams node{};
  node.func = const_cast<void*>(recording.kernels[index]);
  node.gridDim = dim3(static_cast<unsigned>(launch.grid.blocks));
  node.blockDim = dim3(launch.grid.threads);
  node.sharedMemBytes = launch.grid.sharedBytes;
  node.kernelParams = &parameter;
  return use(&node);
}

}  // namespace

void Recording::add(const void* kernel, Grid grid, const void* parameter, size_t bytes) {
  kernels.push_back(kernel);
  launches.push_back({grid, parameters.size(), bytes});
  parameters.insert(parameters.end(), static_cast<const char*>(parameter), static_cast<const char*>(parameter) + bytes);
}

void Recording::clear() {
  kernels.clear();
  launches.clear();
  parameters.clear();
}

void launchAlone(const void* kernel, Grid grid, const void* parameter, cudaStream_t stream) {
  void* parameters[] = {const_cast<void*>(parameter)};
  const dim3 blocks(static_cast<unsigned>(grid.blocks));
  check(cudaLaunchKernel(kernel, blocks, dim3(grid.threads), parameters, grid.sharedBytes, stream),
        "launching a kernel");
}

// A graph that is still running is freed when it ends.
Graphs::Graph::~Graph() {
  if (executable) (void)cudaGraphExecDestroy(executable);
  if (graph) (void)cudaGraphDestroy(graph);
}

void Graphs::Graph::build(const Recording& recording) {
  check(cudaGraphCreate(&graph, 0), "building a graph");
  nodes.resize(recording.launches.size());
  for (size_t i = 0; i < nodes.size(); i++) {
    const auto add = [&](const cudaKernelNodeParams* node) {
      return cudaGraphAddKernelNode(&nodes[i], graph, i > 0 ? &nodes[i - 1] : nullptr, i > 0, node);
    };
    check(withNode(recording, i, add), "building a graph");
  }
  check(cudaGraphInstantiate(&executable, graph, 0), "building a graph");
}

void Graphs::Graph::update(const Recording& recording) {
  for (size_t i = 0; i < nodes.size(); i++) {
    const Recording::Launch &now = recording.launches[i], &before = last.launches[i];
    const bool isSame = now.grid.blocks == before.grid.blocks && now.grid.threads == before.grid.threads &&
                        std::memcmp(&recording.parameters[now.offset], &last.parameters[now.offset], now.bytes) == 0;
    if (isSame) continue;
    const auto set = [&](const cudaKernelNodeParams* node) {
      return cudaGraphExecKernelNodeSetParams(executable, nodes[i], node);
    };
    check(withNode(recording, i, set), "updating a graph");
  }
}

void Graphs::run(const Recording& recording, cudaStream_t stream) {
  const auto isAlike = [&](const Graph& graph) { return graph.last.kernels == recording.kernels; };
  const auto found = std::find_if(known_.begin(), known_.end(), isAlike);
  if (found == known_.end()) {
    if (known_.size() == kMostGraphs) known_.pop_back();
    known_.emplace_front().last = recording;
    for (size_t i = 0; i < recording.launches.size(); i++) {
      const Recording::Launch& launch = recording.launches[i];
      launchAlone(recording.kernels[i], launch.grid, &recording.parameters[launch.offset], stream);
    }
    return;
  }
  known_.splice(known_.begin(), known_, found);
  try {
    found->executable ? found->update(recording) : found->build(recording);
  } catch (...) {
    known_.pop_front();
    throw;
  }
  check(cudaGraphLaunch(found->executable, stream), "launching a graph");
  found->last = recording;
}

}  // namespace temperkit::cuda
