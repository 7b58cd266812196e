#include <algorithm>
#include <cstring>

#include "../shapes.h"
#include "errors.h"
#include "staging.h"

namespace temperkit::cuda {
namespace {

constexpr size_t kAlignment = 64, kLeastChunkBytes = size_t{256} << 10;

char* at(void* start, size_t offset) { return static_cast<char*>(start) + offset; }

}  // namespace

Staging::~Staging() {
  for (const Chunk& chunk : chunks_) free(chunk);
}

void Staging::free(const Chunk& chunk) {
  if (chunk.host) (void)cudaFreeHost(chunk.host);
  if (chunk.device) (void)cudaFree(chunk.device);
}

void Staging::grow(size_t size) {
  Chunk chunk;
  try {
    check(cudaMallocHost(&chunk.host, size), "pinning memory");
    check(cudaMalloc(&chunk.device, size), "making room for tables");
  } catch (...) {
    free(chunk);
    throw;
  }
  chunk.size = size;
  chunks_.push_back(chunk);
}

const void* Staging::add(const void* values, size_t bytes) {
  const size_t taken = roundUp(bytes, kAlignment);
  if (chunks_.empty() || chunks_.back().used + taken > chunks_.back().size) {
    grow(std::max(2 * (bytes_ + taken), kLeastChunkBytes));
  }
  Chunk& chunk = chunks_.back();
  if (bytes > 0) std::memcpy(at(chunk.host, chunk.used), values, bytes);
  chunk.used += taken;
  bytes_ += taken;
  return at(chunk.device, chunk.used - taken);
}

void Staging::send(cudaStream_t stream) {
  for (Chunk& c : chunks_) {
    if (c.sent == c.used) continue;
    check(cudaMemcpyAsync(at(c.device, c.sent), at(c.host, c.sent), c.used - c.sent, cudaMemcpyHostToDevice, stream),
          "copying tables to the GPU");
    c.sent = c.used;
  }
}

void Staging::clear() {
  for (; chunks_.size() > 1; chunks_.erase(chunks_.begin())) free(chunks_.front());
  for (Chunk& chunk : chunks_) chunk.used = chunk.sent = 0;
  bytes_ = 0;
}

}  // namespace temperkit::cuda
