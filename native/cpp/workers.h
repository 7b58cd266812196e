// A persistent thread pool, with scratch memory for each thread.
//
// Tasks are claimed, not assigned, so a thread that the system has descheduled holds up only the task that it took.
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
  ~Workers();

  size_t threads() const;
  // Memory that all tasks see. It is valid until the next call.
  float* shared(size_t floats);
  // Makes each thread's scratch at least this large.
  void reserve(size_t floats);

  // Calls `body(task, scratch)` for each task and waits. `work`, in multiply-adds, keeps small jobs on this thread.
  template <class Body>
  void run(size_t tasks, size_t work, const Body& body) {
    const auto call = [](const void* closure, size_t task, float* scratch) {
      (*static_cast<const Body*>(closure))(task, scratch);
    };
    dispatch(tasks, work, call, &body);
  }

 private:
  using Call = void (*)(const void*, size_t, float*);
  struct State;

  void dispatch(size_t tasks, size_t work, Call call, const void* closure);

  State* state_;
};

}  // namespace temperkit
