// A persistent thread pool, with scratch memory for each thread.
//
// Each thread starts on a share of consecutive tasks, so that it streams through memory, and then steals from the ends
// of the others' shares. A slow core, or one that the system has lent out, therefore holds up only what it has taken.
// Which thread runs a task never changes a result.
#pragma once

#include <cstddef>
#include <cstdint>

namespace temperkit {

// While one lives, the calling thread treats denormal numbers as zero, as the pool's threads always do.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  uint64_t saved_ = 0;
};

// The state is hidden so that the kernels, compiled for wider instruction sets, instantiate no library code.
class Workers {
 public:
  explicit Workers(size_t threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  virtual ~Workers();

  size_t threads() const;
  // Memory that all tasks see. It is valid until the next call.
  float* shared(size_t floats);
  // Makes each thread's scratch at least this large.
  void reserve(size_t floats);

  // Says that the next job streams through this memory, each thread from the start of an equal share. Until the one
  // after, idle threads then fetch their shares of whatever followed it last time, as a decoding step's next matrix
  // does.
  void willStream(const float* data, size_t floats);

  // Calls `body(task, scratch)` for each task and waits. `work`, in multiply-adds, keeps small jobs on this thread.
  template <class Body>
  void run(size_t tasks, size_t work, const Body& body) {
    runInTurn(tasks, work, [&](size_t task, size_t, float* scratch) { body(task, scratch); });
  }

  // The same with `body(task, previous, scratch)`, where `previous` is the task that last used this scratch.
  static constexpr size_t kNoTask = SIZE_MAX;
  template <class Body>
  void runInTurn(size_t tasks, size_t work, const Body& body) {
    const auto call = [](const void* closure, size_t task, size_t previous, float* scratch, Workers*) {
      (*static_cast<const Body*>(closure))(task, previous, scratch);
    };
    dispatch(tasks, work, call, &body);
  }

  // The same with `body(task, scratch, alone)`, where `alone` is a pool of just that thread, with memory of its own.
  // A task can so call any kernel, and many small calls share one barrier.
  template <class Body>
  void runNested(size_t tasks, size_t work, const Body& body) {
    const auto call = [](const void* closure, size_t task, size_t, float* scratch, Workers* alone) {
      (*static_cast<const Body*>(closure))(task, scratch, *alone);
    };
    nest();
    dispatch(tasks, work, call, &body);
  }

 private:
  using Call = void (*)(const void*, size_t, size_t, float*, Workers*);
  struct State;

  void nest();
  void dispatch(size_t tasks, size_t work, Call call, const void* closure);

  State* state_;
};

}  // namespace temperkit
