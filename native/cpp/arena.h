// Device memory: a best-fit allocator over large mappings, and the handles by which JavaScript names its blocks.
//
// A step frees what it allocated, so from the second step on nothing is asked of the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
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

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { clear(); }

  // A handle to uninitialised memory, aligned to a cache line. Never 0. Throws when memory runs out.
  uint64_t allocate(size_t floats);
  // Null for a handle that was never given out or has been released.
  const Block* find(uint64_t handle) const;
  void release(uint64_t handle);
  // Returns wholly free mappings to the operating system.
  void trim();
  void clear();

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

  std::map<char*, size_t> mappings_;
  std::map<char*, size_t> freeByAddress_;
  std::set<std::pair<size_t, char*>> freeBySize_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> freeSlots_;
  uint64_t serial_ = 0;
  size_t used_ = 0, reserved_ = 0;
};

}  // namespace temperkit
