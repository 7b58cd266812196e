// The later steps of an unrolled draft head.
#include <algorithm>

#include "../memory.h"
#include "arguments.h"

namespace temperkit {
namespace {

// Five arguments: the heads, the rows of the first step, and the anchors among them.
struct Layout {
  Heads heads;
  size_t tokens;
  std::vector<int32_t> rows;

  explicit Layout(Arguments& a) : heads(a.heads()), tokens(a.size("tokens")), rows(a.indices("anchors", 0, tokens)) {
    std::vector<int32_t> sorted = rows;
    std::sort(sorted.begin(), sorted.end());
    if (std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end()) a.fail("anchors names a row twice");
  }

  Anchors anchors() const { return {rows.data(), rows.size()}; }
  size_t queries() const { return tokens * heads.queries; }
  size_t firstFloats() const { return tokens * heads.stride(); }
  size_t laterFloats() const { return rows.size() * heads.stride(); }
};

Napi::Value swapQueries(Arguments& a) {
  const Layout layout(a);
  float *qkv = a.buffer("qkv", layout.firstFloats()), *later = a.buffer("later", layout.laterFloats());
  a.kernels.memory->swapQueries(a.workers, qkv, later, layout.heads, layout.anchors());
  return a.nothing();
}

Napi::Value addKeys(Arguments& a) {
  const Layout layout(a);
  float *y = a.buffer("y", layout.queries() * layout.heads.size), *logSums = a.buffer("logSums", layout.queries());
  const float *qkv = a.buffer("qkv", layout.firstFloats()), *later = a.buffer("later", layout.laterFloats());
  a.kernels.unrolled->addKeys(a.workers, y, logSums, qkv, later, layout.heads, layout.anchors());
  return a.nothing();
}

Napi::Value addKeysGrad(Arguments& a) {
  const Layout layout(a);
  const size_t outputs = layout.queries() * layout.heads.size;
  float *dqkv = a.buffer("dqkv", layout.firstFloats()), *dLater = a.buffer("dLater", layout.laterFloats());
  const float *dy = a.buffer("dy", outputs), *y = a.buffer("y", outputs);
  const float *logSums = a.buffer("logSums", layout.queries()), *qkv = a.buffer("qkv", layout.firstFloats());
  const float* later = a.buffer("later", layout.laterFloats());
  a.kernels.unrolled->addKeysGrad(a.workers, dqkv, dLater, dy, y, logSums, qkv, later, layout.heads, layout.anchors());
  return a.nothing();
}

}  // namespace

std::vector<Binding> unrolledBindings() {
  return {{"swapQueries", swapQueries}, {"addKeys", addKeys}, {"addKeysGrad", addKeysGrad}};
}

}  // namespace temperkit
