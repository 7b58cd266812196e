// The expert of each slot, as an argument, and where the device's kernels can reach it.
#pragma once

#include "../memory.h"
#include "arguments.h"

namespace temperkit {

// One argument: an array, or on a GPU a buffer that `route` has filled. Its kernels bear any value in one.
class Choices {
 public:
  // For `route` to fill.
  struct Room {
    size_t count;
  };

  Choices(Arguments& a, size_t experts) : a_(a) {
    if (isBuffer()) {
      const Block& block = *a.device.arena.find(a.handle("choices"));
      data_ = reinterpret_cast<int32_t*>(block.data), size_ = block.floats;
      if (size_ > size_t{1} << 28) a.fail("choices is too long");
      return;
    }
    copy_ = a.indices("choices", 0, experts);
    place();
    if (loan_) a.kernels.memory->write(a.workers, asFloats(data_), asFloats(copy_.data()), size_);
  }

  Choices(Arguments& a, Room room) : a_(a) {
    if (isBuffer()) {
      data_ = reinterpret_cast<int32_t*>(a.buffer("choices", room.count));
      return;
    }
    out_ = a.integers("choices", room.count).data;
    copy_.resize(room.count);
    place();
  }

  Choices(const Choices&) = delete;
  Choices& operator=(const Choices&) = delete;
  ~Choices() { a_.device.arena.release(loan_); }

  int32_t* data() const { return data_; }
  size_t size() const { return size_; }
  void deliver() const {
    if (out_) a_.kernels.memory->read(a_.workers, asFloats(out_), asFloats(data_), size_);
  }

 private:
  static float* asFloats(int32_t* values) { return reinterpret_cast<float*>(values); }
  bool isBuffer() const { return a_.kernels.gpu && a_.nextIsNumber(); }

  void place() {
    size_ = copy_.size();
    if (a_.kernels.gpu) loan_ = a_.device.arena.allocate(size_);
    data_ = loan_ ? reinterpret_cast<int32_t*>(a_.device.arena.find(loan_)->data) : copy_.data();
  }

  Arguments& a_;
  // The kernels index by the choices, and another thread may write to a shared array.
  std::vector<int32_t> copy_;
  int32_t *data_ = nullptr, *out_ = nullptr;
  size_t size_ = 0;
  uint64_t loan_ = 0;
};

}  // namespace temperkit
