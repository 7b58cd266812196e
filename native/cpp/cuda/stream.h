// A device's one stream, and what a kernel call borrows from it.
//
// Work runs in the order in which it was queued. So memory goes back to the arena as soon as its last kernel is queued,
// and the host waits only where it reads a result.
#pragma once

#include <unordered_set>
#include <vector>

#include "../arena.h"
#include "../workers.h"
#include "errors.h"
#include "graphs.h"
#include "staging.h"

namespace temperkit::cuda {

class Call;

// A GPU's workers are the calling thread alone, which feeds the stream.
class Stream : public Workers {
 public:
  explicit Stream(Arena&);
  ~Stream() override;

  // Within a step, launches are only recorded. They run as one graph, after one copy of all their tables, when the
  // step ends or a result is read.
  void beginStep() { isInStep_ = true; }
  void endStep();
  bool isInStep() const { return isInStep_; }

  // Whether this is the first time that it is asked of the kernel.
  bool meets(const void* kernel) { return met_.insert(kernel).second; }
  void launch(const void* kernel, Grid, const void* parameter, size_t bytes);
  // For calls to CUDA and cuBLAS, which then come after all that has been recorded.
  cudaStream_t queue() { return flush(), queue_; }
  cublasHandle_t blas() { return flush(), blas_; }
  void wait();

  Arena& arena;
  size_t multiprocessors = 0;

 private:
  friend class cuda::Call;

  void flush();
  void recycleStaging();
  void destroy() const;

  cudaStream_t queue_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  Staging staging_;
  Recording recording_;
  Graphs graphs_;
  std::unordered_set<const void*> met_;
  size_t openCalls_ = 0;
  // `isSettled_` is whether nothing has been staged since the last wait.
  bool isInStep_ = false, isSettled_ = true;
};

// Device memory for the length of one call. An array of the host's reaches a kernel only through `upload`.
class Call {
 public:
  explicit Call(Workers& workers) : stream(static_cast<Stream&>(workers)) {
    if (stream.openCalls_ == 0) stream.recycleStaging();
    stream.openCalls_++;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    for (const uint64_t handle : loans_) stream.arena.release(handle);
    stream.openCalls_--;
  }

  template <class T>
  T* borrow(size_t count) {
    loans_.push_back(stream.arena.allocate((count * sizeof(T) + sizeof(float) - 1) / sizeof(float)));
    return reinterpret_cast<T*>(stream.arena.find(loans_.back())->data);
  }

  template <class T>
  const T* upload(const T* values, size_t count) const {
    stream.isSettled_ = false;
    return static_cast<const T*>(stream.staging_.add(values, count * sizeof(T)));
  }

  template <class T>
  const T* upload(const std::vector<T>& values) const {
    return upload(values.data(), values.size());
  }

  // The driver has taken its own copy of pageable memory by the time that this returns.
  void write(void* to, const void* host, size_t bytes) const {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream.queue()), "copying to the GPU");
  }

  void read(void* host, const void* from, size_t bytes) const {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, stream.queue()), "copying from the GPU");
    stream.wait();
  }

  Stream& stream;

 private:
  std::vector<uint64_t> loans_;
};

}  // namespace temperkit::cuda
