// The CPU's. They gain nothing from a wider instruction set, so they are compiled once.
#include "memory.h"

#include <algorithm>
#include <cstring>

namespace temperkit {
namespace {

void copy(Workers&, float* out, const float* x, size_t count) {
  if (count > 0) std::memmove(out, x, count * sizeof(float));
}

void zero(Workers&, float* out, size_t count) { std::memset(out, 0, count * sizeof(float)); }

void gatherRows(Workers& workers, float* out, const float* x, const int32_t* ids, size_t count, size_t width) {
  for (size_t i = 0; i < count; i++) copy(workers, out + i * width, x + ids[i] * width, width);
}

void scatterRows(Workers& workers, float* const* targets, const float* x, size_t count, size_t width) {
  for (size_t i = 0; i < count; i++) copy(workers, targets[i], x + i * width, width);
}

// Calls `body(source or null, place in the joined rows, count)` for each piece of each row.
template <class Body>
void forPieces(Workers& workers, const Join& join, const Body& body) {
  constexpr size_t kTaskRows = 32;
  workers.run(divideUp(join.rows, kTaskRows), join.rows * join.width * 4, [&](size_t task, float*) {
    for (size_t row = task * kTaskRows; row < std::min(join.rows, (task + 1) * kTaskRows); row++) {
      for (const Piece* piece = join.pieces; piece < join.pieces + join.count; piece++) {
        float* source = piece->source ? piece->source + row * piece->stride + piece->from : nullptr;
        body(source, row * join.width + piece->to, piece->count);
      }
    }
  });
}

void joinColumns(Workers& workers, float* y, const Join& join) {
  forPieces(workers, join, [&](const float* source, size_t at, size_t count) {
    source ? copy(workers, y + at, source, count) : zero(workers, y + at, count);
  });
}

void joinColumnsGrad(Workers& workers, const float* dy, const Join& join) {
  forPieces(workers, join, [&](float* source, size_t at, size_t count) {
    for (size_t i = 0; source && i < count; i++) source[i] += dy[at + i];
  });
}

void swapQueries(Workers&, float* qkv, float* later, Heads heads, Anchors anchors) {
  const size_t stride = heads.stride(), width = heads.keyOffset(0);
  for (size_t row = 0; row < anchors.count; row++) {
    for (size_t i = 0; i < width; i++) std::swap(qkv[anchors.rows[row] * stride + i], later[row * stride + i]);
  }
}

}  // namespace

extern const MemoryKernels hostMemoryKernels;
const MemoryKernels hostMemoryKernels = {
    copy, copy, zero, copy, gatherRows, scatterRows, joinColumns, joinColumnsGrad, swapQueries};

}  // namespace temperkit
