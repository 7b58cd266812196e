// Device memory: a best-fit allocator over large mappings, and the handles by which JavaScript names its blocks.
//
// A step frees what it allocated, so from the second step on nothing is asked of the system or the driver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

namespace temperkit {

// Under AddressSanitizer, blocks are kept apart and scratch is exactly as large as asked, so that any overrun shows.
#if defined(__SANITIZE_ADDRESS__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

struct Block {
  float* data = nullptr;
  size_t floats = 0;
};

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct MemorySource {
  // For messages.
  const char* name;
  // Null when memory runs out.
  void* (*map)(size_t bytes);
  void (*unmap)(void* start, size_t bytes);
};

extern const MemorySource kHostMemory;

class Arena {
 public:
  explicit Arena(MemorySource source = kHostMemory) : source_(source) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { clear(); }

  // A handle to uninitialised memory, aligned to a cache line. Never 0. Throws when memory runs out.
  uint64_t allocate(size_t floats);
  // Null for a handle that was never given out or has been released.
  const Block* find(uint64_t handle) const;
  void release(uint64_t handle);
  // Returns wholly free mappings to their source.
  void trim();
  void clear();

  // For a device that may still have work to do in memory that has been released.
  std::function<void()> beforeUnmapping;

  size_t usedBytes() const { return used_; }
  size_t reservedBytes() const { return reserved_; }

 private:
  struct Slot {
    Block block;
    uint64_t handle = 0;
  };

  void addFree(char* start, size_t bytes);
  void removeFree(char* start, size_t bytes);
  void grow(size_t bytes);

  const MemorySource source_;
  std::map<char*, size_t> mappings_;
  std::map<char*, size_t> freeByAddress_;
  std::set<std::pair<size_t, char*>> freeBySize_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> freeSlots_;
  uint64_t serial_ = 0;
  size_t used_ = 0, reserved_ = 0;
};

}  // namespace temperkit
