#include "arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <string>

#include "shapes.h"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

namespace temperkit {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kMappingBytes = size_t{128} << 20;
// A handle is a slot number below a serial number, so a stale one finds nothing. Both fit a double exactly.
constexpr uint64_t kSlots = uint64_t{1} << 26, kSerials = uint64_t{1} << 27;

// After each block. It does not count as used.
constexpr size_t kGuardBytes = kSanitized ? 4 * kLineBytes : 0;

size_t bytesFor(size_t floats) {
  return roundUp(std::max<size_t>(floats, 1) * sizeof(float), kLineBytes) + kGuardBytes;
}

void* mapOnHost(size_t bytes) {
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(mapping, bytes, MADV_HUGEPAGE);  // Streaming the weights would otherwise miss the TLB every 4 KB.
#endif
  return mapping;
}

void unmapOnHost(void* start, size_t bytes) { munmap(start, bytes); }

}  // namespace

const MemorySource kHostMemory{"memory", mapOnHost, unmapOnHost};

void Arena::addFree(char* start, size_t bytes) {
  freeByAddress_.emplace(start, bytes);
  freeBySize_.emplace(bytes, start);
}

void Arena::removeFree(char* start, size_t bytes) {
  freeByAddress_.erase(start);
  freeBySize_.erase({bytes, start});
}

void Arena::grow(size_t bytes) {
  size_t size = roundUp(std::max(bytes, kMappingBytes), kHugePageBytes);
  void* mapping = source_.map(size);
  if (!mapping) {
    trim();
    size = roundUp(bytes, kHugePageBytes);
    mapping = source_.map(size);
  }
  if (!mapping) {
    throw OutOfMemory(std::string("out of ") + source_.name + ": asked for " + std::to_string(size >> 20) +
                      " MB with " + std::to_string(used_ >> 20) + " MB in use");
  }
  ASAN_POISON_MEMORY_REGION(mapping, size);
  mappings_.emplace(static_cast<char*>(mapping), size);
  addFree(static_cast<char*>(mapping), size);
  reserved_ += size;
}

uint64_t Arena::allocate(size_t floats) {
  if (freeSlots_.empty()) {
    if (slots_.size() == kSlots) throw OutOfMemory("out of memory: too many buffers");
    freeSlots_.push_back(static_cast<uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const size_t bytes = bytesFor(floats);
  if (freeBySize_.lower_bound({bytes, nullptr}) == freeBySize_.end()) grow(bytes);
  const auto [size, start] = *freeBySize_.lower_bound({bytes, nullptr});
  removeFree(start, size);
  if (size > bytes) addFree(start + bytes, size - bytes);
  used_ += bytes - kGuardBytes;
  ASAN_UNPOISON_MEMORY_REGION(start, floats * sizeof(float));

  const uint32_t slot = freeSlots_.back();
  freeSlots_.pop_back();
  serial_ = serial_ % (kSerials - 1) + 1;
  slots_[slot] = {{reinterpret_cast<float*>(start), floats}, serial_ * kSlots + slot};
  return slots_[slot].handle;
}

const Block* Arena::find(uint64_t handle) const {
  const size_t slot = handle % kSlots;
  return handle != 0 && slot < slots_.size() && slots_[slot].handle == handle ? &slots_[slot].block : nullptr;
}

void Arena::release(uint64_t handle) {
  const Block* block = find(handle);
  if (!block) return;
  char* start = reinterpret_cast<char*>(block->data);
  size_t bytes = bytesFor(block->floats);
  used_ -= bytes - kGuardBytes;
  ASAN_POISON_MEMORY_REGION(start, bytes);
  slots_[handle % kSlots] = {};
  freeSlots_.push_back(static_cast<uint32_t>(handle % kSlots));

  // Merge with free neighbours, but never across two mappings that happen to touch.
  const auto next = freeByAddress_.find(start + bytes);
  if (next != freeByAddress_.end() && !mappings_.count(next->first)) {
    bytes += next->second;
    removeFree(next->first, next->second);
  }
  const auto after = freeByAddress_.lower_bound(start);
  if (after != freeByAddress_.begin() && !mappings_.count(start)) {
    const auto [previous, size] = *std::prev(after);
    if (previous + size == start) {
      removeFree(previous, size);
      start = previous;
      bytes += size;
    }
  }
  addFree(start, bytes);
}

void Arena::trim() {
  for (auto mapping = mappings_.begin(); mapping != mappings_.end();) {
    const auto [start, size] = *mapping;
    if (!freeBySize_.count({size, start})) {
      ++mapping;
      continue;
    }
    if (beforeUnmapping) beforeUnmapping();
    removeFree(start, size);
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    source_.unmap(start, size);
    reserved_ -= size;
    mapping = mappings_.erase(mapping);
  }
}

void Arena::clear() {
  for (const Slot& slot : slots_) release(slot.handle);
  trim();
}

}  // namespace temperkit
