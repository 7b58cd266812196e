// Guesses which memory will be streamed next, so that threads fetch it while JavaScript prepares the call.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace temperkit {

// A wrong, stale or torn guess costs only time, since asking the cache for an address never faults.
class Forecast {
 public:
  // On the calling thread.
  void note(uintptr_t start, size_t bytes) {
    successors_[slotOf(last_)] = {start, bytes};
    last_ = start;
    const Span next = successors_[slotOf(start)];
    bytes_.store(next.bytes, std::memory_order_relaxed);
    start_.store(next.start, std::memory_order_relaxed);
  }

  // How far one thread has come.
  struct Cursor {
    uintptr_t guess = 0, address = 0, end = 0;
  };

  // Fetches a few more lines of the thread's share. False once there are none.
  bool fetch(Cursor& cursor, size_t thread, size_t threads) const {
    if (const uintptr_t guess = start_.load(std::memory_order_relaxed); guess != cursor.guess) {
      const size_t share = bytes_.load(std::memory_order_relaxed) / threads;
      cursor = {guess, guess + thread * share, guess + thread * share + std::min(share, kMostBytes)};
    }
    if (cursor.address >= cursor.end) return false;
    for (size_t line = 0; line < 16; line++, cursor.address += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(cursor.address));
    }
    return true;
  }

 private:
  struct Span {
    uintptr_t start;
    size_t bytes;
  };

  // About what a second-level cache can spare.
  static constexpr size_t kMostBytes = 512 * 1024;
  static constexpr size_t kSlots = 4093;
  static size_t slotOf(uintptr_t start) { return start / 64 % kSlots; }

  Span successors_[kSlots] = {};
  uintptr_t last_ = 0;
  alignas(64) std::atomic<uintptr_t> start_{0};
  std::atomic<size_t> bytes_{0};
};

}  // namespace temperkit
