#include "workers.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "arena.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif
#if defined(__linux__)
#include <sched.h>
#endif

namespace temperkit {
namespace {

constexpr size_t kLeastSharedWork = size_t{1} << 16;
// Long enough to stay awake between two kernels, and between two decoding steps.
constexpr std::chrono::microseconds kSpinTime{1000};
constexpr unsigned kSpinsBetweenYields = 4096;

#if defined(__x86_64__)
constexpr uint64_t kFlushBits = 0x8040;
uint64_t floatMode() { return _mm_getcsr(); }
void setFloatMode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
void relax() { _mm_pause(); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushBits = uint64_t{1} << 24;
uint64_t floatMode() {
  uint64_t mode;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void setFloatMode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
void relax() { asm volatile("yield"); }
#else
constexpr uint64_t kFlushBits = 0;
uint64_t floatMode() { return 0; }
void setFloatMode(uint64_t) {}
void relax() {}
#endif

#if defined(__linux__)
int currentCore() { return sched_getcpu(); }

// A scheduler may wake a thread on its waker's core and leave it there while another core idles. This moves the calling
// thread off `core` without pinning it, unless there are too few cores for each thread to have one.
void leaveCore(int core, size_t threads) {
  cpu_set_t allowed;
  if (core < 0 || core != currentCore() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  if (static_cast<size_t>(CPU_COUNT(&allowed)) < threads) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
int currentCore() { return -1; }
void leaveCore(int, size_t) {}
#endif

// Spins, but lets other threads have the core now and then. True on those occasions.
bool spin(unsigned& spins) {
  relax();
  if (++spins % kSpinsBetweenYields != 0) return false;
  std::this_thread::yield();
  return true;
}

}  // namespace

FlushDenormals::FlushDenormals() : saved_(floatMode()) { setFloatMode(saved_ | kFlushBits); }
FlushDenormals::~FlushDenormals() { setFloatMode(saved_); }

struct Workers::State {
  struct Scratch {
    uint64_t handle = 0;
    Block block;
  };

  // A claim succeeds only while its job is unfinished, so the fields of the job are stable for whoever holds one.
  alignas(64) std::atomic<size_t> unclaimed{0};
  size_t tasks = 0;
  Call call = nullptr;
  const void* closure = nullptr;
  std::atomic<int> callerCore{-1};
  alignas(64) std::atomic<size_t> unfinished{0};
  alignas(64) std::atomic<int> sleepers{0};
  std::atomic<bool> stopping{false};
  std::mutex mutex;
  std::condition_variable wake;
  std::vector<std::thread> threads;
  Arena arena;
  std::vector<Scratch> scratch;
  Scratch shared;

  ~State() {
    stopping = true;
    wakeAll();
    for (std::thread& thread : threads) thread.join();
  }

  void wakeAll() {
    const std::lock_guard<std::mutex> lock(mutex);
    wake.notify_all();
  }

  void ensure(Scratch& memory, size_t floats) {
    if (memory.handle && memory.block.floats >= floats && !kSanitized) return;
    arena.release(memory.handle);
    memory = {};
    memory.handle = arena.allocate(kSanitized ? floats : floats + floats / 4);
    memory.block = *arena.find(memory.handle);
  }

  void drain(size_t thread) {
    for (size_t left = unclaimed.load(); left > 0;) {
      if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
      call(closure, tasks - left, scratch[thread].block.data);
      unfinished.fetch_sub(1);
      left = unclaimed.load();
    }
  }

  void awaitWork() {
    const auto ready = [this] { return unclaimed.load() > 0 || stopping.load(); };
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    for (unsigned spins = 0; !ready();) {
      if (!spin(spins) || std::chrono::steady_clock::now() < deadline) continue;
      std::unique_lock<std::mutex> lock(mutex);
      ++sleepers;
      wake.wait(lock, ready);
      --sleepers;
      return;
    }
  }

  void serve(size_t thread) {
    const FlushDenormals flush;
    while (!stopping) {
      awaitWork();
      leaveCore(callerCore.load(std::memory_order_relaxed), scratch.size());
      drain(thread);
    }
  }
};

Workers::Workers(size_t threads) {
  auto state = std::make_unique<State>();
  state->scratch.resize(threads);
  for (size_t thread = 1; thread < threads; thread++) state->threads.emplace_back(&State::serve, state.get(), thread);
  state_ = state.release();
}

Workers::~Workers() { delete state_; }

size_t Workers::threads() const { return state_->scratch.size(); }

float* Workers::shared(size_t floats) {
  state_->ensure(state_->shared, floats);
  return state_->shared.block.data;
}

void Workers::reserve(size_t floats) {
  for (State::Scratch& scratch : state_->scratch) state_->ensure(scratch, floats);
}

void Workers::dispatch(size_t tasks, size_t work, Call call, const void* closure) {
  State& state = *state_;
  if (tasks < 2 || work < kLeastSharedWork || state.threads.empty()) {
    for (size_t task = 0; task < tasks; task++) call(closure, task, state.scratch[0].block.data);
    return;
  }
  state.tasks = tasks;
  state.call = call;
  state.closure = closure;
  state.callerCore.store(currentCore(), std::memory_order_relaxed);
  state.unfinished = tasks;
  state.unclaimed = tasks;
  if (state.sleepers > 0) state.wakeAll();
  state.drain(0);
  for (unsigned spins = 0; state.unfinished > 0;) spin(spins);
}

}  // namespace temperkit
