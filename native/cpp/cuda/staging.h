// The host's small arrays on their way to kernels: ids, page tables, angles. They are gathered in pinned memory, and
// all that have been gathered go up in one copy.
#pragma once

#include <cuda_runtime.h>

#include <vector>

namespace temperkit::cuda {

class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // Gives where on the device the values will be.
  const void* add(const void* values, size_t bytes);
  void send(cudaStream_t);
  // Only once all has been sent and has arrived, and no kernel that reads it remains to be launched.
  void clear();
  size_t bytes() const { return bytes_; }

 private:
  // A full chunk is followed by a larger one, and `clear` keeps the last. So there soon is only one.
  struct Chunk {
    void *host = nullptr, *device = nullptr;
    size_t size = 0, used = 0, sent = 0;
  };

  void grow(size_t size);
  static void free(const Chunk&);

  std::vector<Chunk> chunks_;
  size_t bytes_ = 0;
};

}  // namespace temperkit::cuda
