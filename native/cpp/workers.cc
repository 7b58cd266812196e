#include "workers.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "arena.h"
#include "forecast.h"
#include "shapes.h"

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

struct Tasks {
  uint32_t begin, end;
};

// The tasks that nobody has claimed from one thread's share.
class alignas(64) Share {
 public:
  void assign(Tasks tasks) { left_.store(pack(tasks), std::memory_order_release); }

  // The owner takes the first task, and a thief the last third. Empty if there are none.
  Tasks claim(bool owner) {
    for (uint64_t seen = left_.load();;) {
      const uint32_t begin = static_cast<uint32_t>(seen), end = static_cast<uint32_t>(seen >> 32);
      if (begin == end) return {};
      const uint32_t cut = owner ? begin + 1 : end - 1 - (end - begin - 1) / 3;
      const Tasks front{begin, cut}, back{cut, end};
      if (left_.compare_exchange_weak(seen, pack(owner ? back : front))) return owner ? front : back;
    }
  }

 private:
  static uint64_t pack(Tasks tasks) { return uint64_t{tasks.end} << 32 | tasks.begin; }

  std::atomic<uint64_t> left_{0};
};

}  // namespace

FlushDenormals::FlushDenormals() : saved_(floatMode()) { setFloatMode(saved_ | kFlushBits); }
FlushDenormals::~FlushDenormals() { setFloatMode(saved_); }

struct Workers::State {
  struct Scratch {
    uint64_t handle = 0;
    Block block;
  };

  // A claim succeeds only while its job is unfinished, so the fields of the job are stable for whoever holds one.
  std::unique_ptr<Share[]> shares;
  alignas(64) std::atomic<uint64_t> jobs{0};
  Call call = nullptr;
  const void* closure = nullptr;
  std::atomic<int> callerCore{-1};
  alignas(64) std::atomic<size_t> unfinished{0};
  alignas(64) std::atomic<int> sleepers{0};
  std::atomic<bool> stopping{false};
  std::mutex mutex;
  std::condition_variable wake;
  std::vector<std::thread> threads;
  Forecast forecast;
  Arena arena;
  std::vector<Scratch> scratch;
  Scratch shared;
  // Null until a job nests.
  std::vector<std::unique_ptr<Workers>> alone;
  // A nested task can run out of memory. The caller throws that once the job has ended.
  std::exception_ptr failure;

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

  void attempt(size_t task, size_t previous, size_t thread) {
    try {
      call(closure, task, previous, scratch[thread].block.data, alone[thread].get());
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      failure = std::current_exception();
    }
  }

  // The job cannot end while this thread has tasks to report, so all that one call runs belongs to one job.
  void drain(size_t thread) {
    size_t finished = 0, previous = kNoTask;
    for (size_t turn = 0, victim = thread; turn < scratch.size();) {
      const Tasks claimed = shares[victim].claim(victim == thread);
      for (size_t task = claimed.begin; task < claimed.end; previous = task++, finished++) {
        attempt(task, previous, thread);
      }
      if (claimed.begin < claimed.end) continue;
      turn++;
      if (++victim == scratch.size()) victim = 0;
    }
    if (finished > 0) unfinished.fetch_sub(finished);
  }

  void awaitJobAfter(uint64_t seen, size_t thread, Forecast::Cursor& cursor) {
    const auto ready = [this, seen] { return jobs.load() != seen || stopping.load(); };
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    for (unsigned spins = 0; !ready();) {
      if (forecast.fetch(cursor, thread, scratch.size())) continue;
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
    Forecast::Cursor cursor;
    for (uint64_t seen = 0; !stopping;) {
      awaitJobAfter(seen, thread, cursor);
      seen = jobs.load();
      leaveCore(callerCore.load(std::memory_order_relaxed), scratch.size());
      drain(thread);
    }
  }
};

Workers::Workers(size_t threads) {
  auto state = std::make_unique<State>();
  state->scratch.resize(threads);
  state->alone.resize(threads);
  state->shares = std::make_unique<Share[]>(threads);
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

void Workers::willStream(const float* data, size_t floats) {
  state_->forecast.note(reinterpret_cast<uintptr_t>(data), floats * sizeof(float));
}

void Workers::nest() {
  for (auto& pool : state_->alone) {
    if (!pool) pool = std::make_unique<Workers>(1);
  }
}

void Workers::dispatch(size_t tasks, size_t work, Call call, const void* closure) {
  State& state = *state_;
  if (tasks < 2 || tasks > UINT32_MAX || work < kLeastSharedWork || state.threads.empty()) {
    for (size_t task = 0, previous = kNoTask; task < tasks; previous = task++) {
      call(closure, task, previous, state.scratch[0].block.data, state.alone[0].get());
    }
    return;
  }
  state.call = call;
  state.closure = closure;
  state.callerCore.store(currentCore(), std::memory_order_relaxed);
  state.unfinished = tasks;
  const auto start = [&](size_t thread) { return static_cast<uint32_t>(divideUp(tasks * thread, threads())); };
  for (size_t thread = 0; thread < threads(); thread++) state.shares[thread].assign({start(thread), start(thread + 1)});
  ++state.jobs;
  if (state.sleepers > 0) state.wakeAll();
  state.drain(0);
  for (unsigned spins = 0; state.unfinished > 0;) spin(spins);
  if (state.failure) std::rethrow_exception(std::exchange(state.failure, nullptr));
}

}  // namespace temperkit
