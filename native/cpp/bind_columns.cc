// Rows put together from stretches of other rows.
#include <algorithm>
#include <cstring>

#include "arguments.h"

namespace temperkit {
namespace {

// The columns of `source` from `from` on are those of the joined row from `to` on.
struct Piece {
  float* source;
  size_t stride, from, to, count;
};

// Four arguments: rows, the sources' widths, their buffers, and the pieces.
struct Join {
  size_t rows, width = 0;
  std::vector<Piece> pieces;

  explicit Join(Arguments& a) : rows(a.size("rows")) {
    const auto widths = a.indices("widths", 1, size_t{1} << 28);
    const auto handles = a.doubles("sources", widths.size());
    const auto numbers = a.indices("pieces", -1, size_t{1} << 28);
    if (numbers.size() % 3 != 0) a.fail("pieces must hold three numbers each");
    std::vector<float*> sources(widths.size());
    for (size_t i = 0; i < sources.size(); i++) sources[i] = a.resolve("a source", handles.data[i], rows * widths[i]);
    for (size_t i = 0; i < numbers.size(); i += 3) {
      const int32_t source = numbers[i], from = numbers[i + 1], count = numbers[i + 2];
      const bool isZeros = source < 0;
      if (from < 0 || count < 0 || !(isZeros || (size_t(source) < widths.size() && from + count <= widths[source]))) {
        a.fail("piece " + std::to_string(i / 3) + " lies outside the sources");
      }
      pieces.push_back({isZeros ? nullptr : sources[source], isZeros ? 0 : size_t(widths[source]), size_t(from), width,
                        size_t(count)});
      if ((width += count) > size_t{1} << 28) a.fail("the pieces are too wide");
    }
  }

  template <class Body>
  void forEach(Workers& workers, const Body& body) const {
    constexpr size_t kTaskRows = 32;
    workers.run(divideUp(rows, kTaskRows), rows * width * 4, [&](size_t task, float*) {
      for (size_t row = task * kTaskRows; row < std::min(rows, (task + 1) * kTaskRows); row++) {
        for (const Piece& piece : pieces) {
          float* source = piece.source ? piece.source + row * piece.stride + piece.from : nullptr;
          body(source, row * width + piece.to, piece.count);
        }
      }
    });
  }
};

Napi::Value joinColumns(Arguments& a) {
  const Join join(a);
  float* y = a.buffer("y", join.rows * join.width);
  join.forEach(a.workers, [&](const float* source, size_t at, size_t count) {
    if (source) {
      std::memmove(y + at, source, count * sizeof(float));
    } else {
      std::fill_n(y + at, count, 0.0f);
    }
  });
  return a.nothing();
}

Napi::Value joinColumnsGrad(Arguments& a) {
  const Join join(a);
  const float* dy = a.buffer("dy", join.rows * join.width);
  join.forEach(a.workers, [&](float* source, size_t at, size_t count) {
    for (size_t i = 0; source && i < count; i++) source[i] += dy[at + i];
  });
  return a.nothing();
}

}  // namespace

std::vector<Binding> columnBindings() { return {{"joinColumns", joinColumns}, {"joinColumnsGrad", joinColumnsGrad}}; }

}  // namespace temperkit
