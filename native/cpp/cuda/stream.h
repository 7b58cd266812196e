// A device's one stream, and what a kernel call borrows from it.
//
// Work runs in the order in which it was queued. So memory goes back to the arena as soon as its last kernel is queued,
// and the host waits only where it reads a result.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <vector>

#include "../arena.h"
#include "../workers.h"

namespace temperkit::cuda {

// Each throws unless the status is success.
void check(cudaError_t, const char* doing);
void check(cublasStatus_t, const char* doing);

// A GPU's workers are the calling thread alone, which feeds the stream.
class Stream : public Workers {
 public:
  explicit Stream(Arena&);
  ~Stream() override;

  void wait() const { check(cudaStreamSynchronize(queue), "running kernels"); }

  Arena& arena;
  cudaStream_t queue = nullptr;
  cublasHandle_t blas = nullptr;

 private:
  void destroy() const;
};

// Device memory for the length of one call. An array of the host's reaches a kernel only through `upload`.
class Call {
 public:
  explicit Call(Workers& workers) : stream(static_cast<Stream&>(workers)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    for (const uint64_t handle : loans_) stream.arena.release(handle);
  }

  template <class T>
  T* borrow(size_t count) {
    loans_.push_back(stream.arena.allocate((count * sizeof(T) + sizeof(float) - 1) / sizeof(float)));
    return reinterpret_cast<T*>(stream.arena.find(loans_.back())->data);
  }

  template <class T>
  const T* upload(const T* values, size_t count) {
    T* copy = borrow<T>(count);
    write(copy, values, count * sizeof(T));
    return copy;
  }

  template <class T>
  const T* upload(const std::vector<T>& values) {
    return upload(values.data(), values.size());
  }

  // The driver has taken its own copy of pageable memory by the time that this returns.
  void write(void* to, const void* host, size_t bytes) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream.queue), "copying to the GPU");
  }

  void read(void* host, const void* from, size_t bytes) const {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, stream.queue), "copying from the GPU");
    stream.wait();
  }

  Stream& stream;

 private:
  std::vector<uint64_t> loans_;
};

}  // namespace temperkit::cuda
