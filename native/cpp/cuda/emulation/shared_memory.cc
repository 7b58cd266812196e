// A block's dynamic shared memory, and the copies into it that its threads have started.
#include <deque>
#include <vector>

#include "instructions.h"
#include "on_device.h"

namespace {

struct Copy {
  void* to;
  // Null for zeros.
  const void* from;
  unsigned bytes;
  size_t group;
};

struct Copies {
  std::deque<Copy> pending;
  size_t committed = 0;
};

std::vector<uint4> memory;
std::vector<Copies> byThread;

}  // namespace

namespace emulation {

void resetShared(size_t bytes) {
  // Of exactly this size, so that AddressSanitizer sees an overrun.
  if (memory.size() * sizeof(uint4) != bytes) memory = std::vector<uint4>(bytes / sizeof(uint4));
  if (bytes == 0) return;
  std::memset(memory.data(), 0xff, bytes);
  byThread.resize(blockDim.x);
  for (const Copies& copies : byThread) {
    if (!copies.pending.empty()) fault("a thread ended before its copies into shared memory");
  }
}

void requireShared(const void* start, size_t bytes) {
  const size_t offset = reinterpret_cast<uintptr_t>(start) - reinterpret_cast<uintptr_t>(memory.data());
  if (offset >= memory.size() * sizeof(uint4) || offset % bytes != 0) fault("a bad address in shared memory");
}

}  // namespace emulation

namespace temperkit::cuda {

uint4* dynamicShared() { return memory.data(); }

void startCopy(void* shared, const void* global, unsigned bytes, bool isRead) {
  emulation::requireShared(shared, bytes);
  if (!global || reinterpret_cast<uintptr_t>(global) % bytes != 0) emulation::fault("a copy from a bad address");
  std::memset(shared, 0xff, bytes);
  Copies& own = byThread[threadIdx.x];
  own.pending.push_back({shared, isRead ? global : nullptr, bytes, own.committed});
}

void commitCopies() { byThread[threadIdx.x].committed++; }

void finishCopies(unsigned pendingGroups) {
  auto& [pending, committed] = byThread[threadIdx.x];
  for (; !pending.empty() && pending.front().group + pendingGroups < committed; pending.pop_front()) {
    const Copy& copy = pending.front();
    copy.from ? std::memcpy(copy.to, copy.from, copy.bytes) : std::memset(copy.to, 0, copy.bytes);
  }
}

}  // namespace temperkit::cuda
