#include "stream.h"

namespace temperkit::cuda {
namespace {

// Past this, the host waits so that it can use the pinned memory again.
constexpr size_t kMostStagedBytes = size_t{32} << 20;

}  // namespace

Stream::Stream(Arena& memory) : Workers(1), arena(memory) {
  try {
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0), "describing the GPU");
    multiprocessors = count;
    check(cudaStreamCreateWithFlags(&queue_, cudaStreamNonBlocking), "creating a stream");
    check(cublasCreate(&blas_), "starting cuBLAS");
    check(cublasSetStream(blas_, queue_), "starting cuBLAS");
  } catch (...) {
    destroy();
    throw;
  }
  arena.beforeUnmapping = [this] { wait(); };
}

Stream::~Stream() {
  arena.beforeUnmapping = nullptr;
  destroy();
}

// Whatever fails here has already failed a call that could throw.
void Stream::destroy() const {
  if (queue_) (void)cudaStreamSynchronize(queue_);
  if (blas_) (void)cublasDestroy(blas_);
  if (queue_) (void)cudaStreamDestroy(queue_);
}

void Stream::endStep() {
  isInStep_ = false;
  flush();
}

void Stream::launch(const void* kernel, Grid grid, const void* parameter, size_t bytes) {
  if (isInStep_) return recording_.add(kernel, grid, parameter, bytes);
  launchAlone(kernel, grid, parameter, queue());
}

void Stream::flush() {
  try {
    staging_.send(queue_);
    if (!recording_.launches.empty()) graphs_.run(recording_, queue_);
  } catch (...) {
    recording_.clear();
    throw;
  }
  recording_.clear();
}

void Stream::wait() {
  check(cudaStreamSynchronize(queue()), "running kernels");
  isSettled_ = true;
}

void Stream::recycleStaging() {
  if (!isSettled_ && !isInStep_ && staging_.bytes() > kMostStagedBytes) wait();
  if (isSettled_ && recording_.launches.empty()) staging_.clear();
}

}  // namespace temperkit::cuda
