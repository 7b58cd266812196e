// Runs a recorded list of launches as one CUDA graph.
//
// A graph is known by its kernels in order. When those come again, only the launches whose sizes or parameters differ
// are set anew. So the engine describes every step in full, and needs no fixed addresses and no padded batches.
#pragma once

#include <cuda_runtime.h>

#include <list>
#include <vector>

namespace temperkit::cuda {

struct Grid {
  size_t blocks;
  unsigned threads, sharedBytes = 0;
};

struct Recording {
  struct Launch {
    Grid grid;
    // Of its parameter, in `parameters`.
    size_t offset, bytes;
  };

  void add(const void* kernel, Grid, const void* parameter, size_t bytes);
  void clear();

  std::vector<const void*> kernels;
  std::vector<Launch> launches;
  std::vector<char> parameters;
};

void launchAlone(const void* kernel, Grid, const void* parameter, cudaStream_t);

class Graphs {
 public:
  void run(const Recording&, cudaStream_t);

 private:
  struct Graph {
    Graph() = default;
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph();

    void build(const Recording&);
    void update(const Recording&);

    Recording last;
    // Null until its kernels have come a second time, since building takes milliseconds.
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    std::vector<cudaGraphNode_t> nodes;
  };

  // The latest to be used comes first.
  std::list<Graph> known_;
};

}  // namespace temperkit::cuda
