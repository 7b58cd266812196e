// Rows put together from stretches of other rows.
#include "../memory.h"
#include "arguments.h"

namespace temperkit {
namespace {

// Four arguments: rows, the sources' widths, their buffers, and the pieces.
struct OwnedJoin {
  size_t rows, width = 0;
  std::vector<Piece> pieces;

  explicit OwnedJoin(Arguments& a) : rows(a.size("rows")) {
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

  Join view() const { return {rows, width, pieces.data(), pieces.size()}; }
};

Napi::Value joinColumns(Arguments& a) {
  const OwnedJoin join(a);
  a.kernels.memory->joinColumns(a.workers, a.buffer("y", join.rows * join.width), join.view());
  return a.nothing();
}

Napi::Value joinColumnsGrad(Arguments& a) {
  const OwnedJoin join(a);
  a.kernels.memory->joinColumnsGrad(a.workers, a.buffer("dy", join.rows * join.width), join.view());
  return a.nothing();
}

}  // namespace

std::vector<Binding> columnBindings() { return {{"joinColumns", joinColumns}, {"joinColumnsGrad", joinColumnsGrad}}; }

}  // namespace temperkit
