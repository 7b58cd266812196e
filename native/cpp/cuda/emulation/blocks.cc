// Runs a grid a block at a time. A thread is a fiber, which gives way at each barrier and each step of a whole warp.
//
// This file is compiled without the sanitizers, which would take a switch of stacks for an exception.
#include <sys/mman.h>
#include <ucontext.h>

#include <vector>

#include "cuda_runtime.h"
#include "on_device.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulation {
namespace {

constexpr unsigned kWarp = 32, kMostThreads = 1024;
constexpr size_t kStackBytes = 256 << 10;

// swapcontext makes a system call for the signal mask, so it only starts a fiber, and the compiler's jumps do the rest.
// `noipa` keeps the optimiser from concluding that a switch changes no memory and no register.
struct Place {
  void* saved[5];
};

__attribute__((noipa)) void jumpTo(Place& to) { __builtin_longjmp(to.saved, 1); }

__attribute__((noipa)) void switchTo(Place& to, Place& from) {
  if (__builtin_setjmp(from.saved) == 0) jumpTo(to);
}

enum class State { ready, atWarp, atBlock, done };

struct Thread {
  State state;
  // Null until it has started, and once it has ended.
  Place* fiber;
  // What it waits at its warp with.
  void* own;
  void (*work)(void* const*);
};

Thread threads[kMostThreads];
Place scheduler;
std::vector<Place*> idle;
void (*callKernel)(const void*, const void*);
const void *runningKernel, *runningParameters;
bool isReversed = false;

void giveWay(State state) {
  Thread& self = threads[threadIdx.x];
  self.state = state;
  switchTo(scheduler, *self.fiber);
}

// A fiber serves one thread after another, so a kernel without barriers needs only one.
void serve() {
  for (giveWay(State::ready);; giveWay(State::done)) callKernel(runningKernel, runningParameters);
}

__attribute__((noipa)) void startFiber(Thread& thread) {
  thread.fiber = new Place;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_size = kStackBytes;
  context.uc_stack.ss_sp = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (context.uc_stack.ss_sp == MAP_FAILED) fault("there is no memory for a thread's stack");
  makecontext(&context, serve, 0);
  if (__builtin_setjmp(scheduler.saved) == 0) setcontext(&context);
}

void resume(unsigned index) {
  Thread& thread = threads[index];
  threadIdx.x = index;
  if (!thread.fiber && idle.empty()) startFiber(thread);
  if (!thread.fiber) {
    thread.fiber = idle.back();
    idle.pop_back();
  }
  switchTo(*thread.fiber, scheduler);
  if (thread.state != State::done) return;
  idle.push_back(thread.fiber);
  thread.fiber = nullptr;
}

unsigned inTurn(unsigned i, unsigned count) { return isReversed ? count - 1 - i : i; }

// As far ahead of the other warps as it can get.
void runWarp(unsigned first) {
  Thread* lanes = threads + first;
  for (;;) {
    unsigned waiting = 0;
    for (unsigned i = 0; i < kWarp; i++) {
      const unsigned lane = inTurn(i, kWarp);
      if (lanes[lane].state == State::ready) resume(first + lane);
      waiting += lanes[lane].state == State::atWarp;
    }
    if (waiting == 0) return;
    void* offers[kWarp];
    for (unsigned lane = 0; lane < kWarp; lane++) {
      if (waiting < kWarp || lanes[lane].work != lanes[0].work) fault("a divided warp came to a step for all lanes");
      offers[lane] = lanes[lane].own;
      lanes[lane].state = State::ready;
    }
    lanes[0].work(offers);
  }
}

void runBlock() {
  const unsigned warps = blockDim.x / kWarp;
  for (unsigned waiting = blockDim.x; waiting > 0;) {
    if (waiting < blockDim.x) fault("only a part of a block came to a barrier");
    for (unsigned i = 0; i < blockDim.x; i++) threads[i].state = State::ready;
    for (unsigned i = 0; i < warps; i++) runWarp(inTurn(i, warps) * kWarp);
    waiting = 0;
    for (unsigned i = 0; i < blockDim.x; i++) waiting += threads[i].state == State::atBlock;
  }
}

}  // namespace

void waitForBlock() { giveWay(State::atBlock); }

void acrossLanes(void* own, void (*work)(void* const*)) {
  threads[threadIdx.x].own = own;
  threads[threadIdx.x].work = work;
  giveWay(State::atWarp);
}

uint64_t exchange(uint64_t offered, unsigned partner) {
  struct Offer {
    uint64_t offered, taken;
    unsigned partner;
  } own{offered, 0, partner};
  acrossLanes(&own, [](void* const* lanes) {
    for (unsigned lane = 0; lane < kWarp; lane++) {
      Offer& offer = *static_cast<Offer*>(lanes[lane]);
      offer.taken = static_cast<Offer*>(lanes[offer.partner])->offered;
    }
  });
  return own.taken;
}

void runGrid(unsigned blocks, unsigned size, size_t sharedBytes, void (*call)(const void*, const void*),
             const void* kernel, const void* parameters) {
  callKernel = call, runningKernel = kernel, runningParameters = parameters, gridDim = blocks, blockDim = size;
  for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) {
    isReversed = !isReversed;
    resetShared(sharedBytes);
    runBlock();
  }
}

}  // namespace emulation
