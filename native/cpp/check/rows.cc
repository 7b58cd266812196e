// Kernels that move values, or map a row to a row.
#include "../gates.h"
#include "../gpu_kernels.h"
#include "../memory.h"
#include "rig.h"

namespace temperkit::check {
namespace {

void addMoves(Cases& c, size_t rows, size_t width) {
  const size_t count = rows * width;
  const Cost cost{8.0 * count};
  c.add("copy and zero", {rows, width}, kExact, [=](Rig& r) {
    float *x = r.output("x", count), *out = r.output("out", count);
    r.run({12.0 * count}, [&] { r.k.memory->copy(r.workers, out, x, count), r.k.memory->zero(r.workers, x, count); });
  });
  c.add("gatherRows", {rows, width}, kExact, [=](Rig& r) {
    const auto ids = r.ids(rows, rows + 1);
    float *x = r.input(count + width), *out = r.output("out", count);
    r.run(cost, [&] { r.k.memory->gatherRows(r.workers, out, x, ids.data(), rows, width); });
  });
  c.add("scatterRows", {rows, width}, kExact, [=](Rig& r) {
    float *x = r.input(count), *out = r.output("out", 2 * count);
    std::vector<float*> targets;
    for (size_t row = rows; row-- > 0;) targets.push_back(out + 2 * row * width);
    r.run(cost, [&] { r.k.memory->scatterRows(r.workers, targets.data(), x, rows, width); });
  });
  c.add("addRows", {rows, width}, kExact, [=](Rig& r) {
    const auto ids = r.ids(rows, rows / 2 + 1);
    float *x = r.input(count), *out = r.output("out", count + width);
    r.run(cost, [&] { r.k.addRows(r.workers, out, x, ids.data(), rows, width); });
  });
  c.add("addRows into one", {rows, width}, kRounding, [=](Rig& r) {
    const std::vector<int32_t> ids(rows, 1);
    float *x = r.input(count), *out = r.output("out", 2 * width);
    r.run({4.0 * count}, [&] { r.k.addRows(r.workers, out, x, ids.data(), rows, width); });
  });
  for (const bool isBackward : {false, true}) {
    c.add(isBackward ? "joinColumnsGrad" : "joinColumns", {rows, width}, kExact, [=](Rig& r) {
      float *a = r.output("a", count), *b = r.output("b", 3 * rows), *y = r.output("y", rows * (2 * width + 3));
      const std::vector<Piece> pieces = {{a, width, 0, 0, width},
                                         {nullptr, 0, 0, width, 2},
                                         {a, width, 0, width + 2, 0},
                                         {b, 3, 1, width + 2, 2},
                                         {a, width, 1, width + 4, width - 1}};
      const Join join{rows, 2 * width + 3, pieces.data(), pieces.size()};
      r.run({12.0 * count}, [&] {
        isBackward ? r.k.memory->joinColumnsGrad(r.workers, y, join) : r.k.memory->joinColumns(r.workers, y, join);
      });
    });
  }
}

// A GPU launches the kernels alone, then builds their graph, and then changes its sizes and outgrows its pinned memory.
void addSteps(Cases& c) {
  c.add("steps", {}, kRounding, [](Rig& r) {
    for (const size_t count : {40, 40, 40, 300, 70000, 40}) {
      const std::vector<float> values = r.uniform(count);
      float *x = r.input(count), *sum = r.output("sum", count), *cleared = r.output("cleared", count);
      if (r.k.gpu) r.k.gpu->beginStep(r.workers);
      r.k.memory->copy(r.workers, sum, x, count);
      r.k.memory->write(r.workers, x, values.data(), count);
      r.k.scaleAdd(r.workers, sum, x, sum, values[0], count);
      r.k.memory->zero(r.workers, cleared, count / 2);
      if (r.k.gpu) r.k.gpu->endStep(r.workers);
    }
    r.run({}, [] {});
  });
}

// Each gets three random buffers to read and two to write, all of 2 × rows × width floats.
struct Buffers {
  const float *a, *b, *c;
  float *out, *other;
};

void addMaps(Cases& c, size_t rows, size_t width) {
  const size_t count = rows * width;
  const auto add = [&](const char* name, double floats, std::function<void(Rig&, const Buffers&)> kernel) {
    c.add(name, {rows, width}, kRounding, [=](Rig& r) {
      const size_t size = 2 * std::max(count, width);
      const Buffers b{r.input(size, -6, 6), r.input(size), r.input(size), r.output("out", size),
                      r.output("other", size)};
      r.run({4 * floats * count}, [&] { kernel(r, b); });
    });
  };
  constexpr Situ kBounds{4, 5};
  add("scaleAdd", 3,
      [=](Rig& r, auto& b) { r.k.scaleAdd(r.workers, b.out, b.a, rows == 1 ? nullptr : b.b, 0.3f, count); });
  add("swiglu", 3, [=](Rig& r, auto& b) { r.k.swiglu(r.workers, b.out, b.a, rows, width); });
  add("swigluGrad", 5, [=](Rig& r, auto& b) { r.k.swigluGrad(r.workers, b.out, b.b, b.a, rows, width); });
  add("situ", 3, [=](Rig& r, auto& b) { r.k.gates->situ(r.workers, b.out, b.a, rows, width, kBounds); });
  add("situGrad", 5, [=](Rig& r, auto& b) { r.k.gates->situGrad(r.workers, b.out, b.b, b.a, rows, width, kBounds); });
  add("geglu", 3, [=](Rig& r, auto& b) { r.k.gates->geglu(r.workers, b.out, b.a, rows, width); });
  add("gegluGrad", 5, [=](Rig& r, auto& b) { r.k.gates->gegluGrad(r.workers, b.out, b.b, b.a, rows, width); });
  add("multiply", 3, [=](Rig& r, auto& b) { r.k.gates->multiply(r.workers, b.out, b.b, b.a, count); });
  add("sigmoidGate", 3, [=](Rig& r, auto& b) { r.k.gates->sigmoidGate(r.workers, b.out, b.b, b.a, count); });
  add("sigmoidGateGrad", 5,
      [=](Rig& r, auto& b) { r.k.gates->sigmoidGateGrad(r.workers, b.out, b.other, b.c, b.b, b.a, count); });
  const Slices slices =
      width > 1 && width < 64 ? Slices{rows, 2 * width, 1, 3, width / 2} : Slices{rows, width, 0, 1, width};
  add("rmsNorm", 2, [=](Rig& r, auto& b) { r.k.rmsNorm(r.workers, b.out, b.a, b.b, slices, {0.01f, 1}); });
  add("rmsNormGrad", 3,
      [=](Rig& r, auto& b) { r.k.rmsNormGrad(r.workers, b.out, b.other, b.c, b.a, b.b, slices, {0.01f, 1}); });
}

void addMixes(Cases& c, size_t rows, size_t width, size_t sources) {
  const size_t count = rows * width;
  for (const bool isBackward : {false, true}) {
    // The gradient of a weight is a difference of near sums.
    c.add(isBackward ? "mixResidualsGrad" : "mixResiduals", {rows, width, sources}, 5 * kRounding, [=](Rig& r) {
      std::vector<float*> values, dValues;
      for (size_t i = 0; i < sources; i++)
        values.push_back(r.input(count)), dValues.push_back(r.output("dValue", count));
      const float *query = r.input(width, -0.3f, 0.3f), *keyGain = r.input(width);
      const ResidualMix mix{rows,         width, sources, 0.01f, query, keyGain, sources % 2 ? r.input(width) : nullptr,
                            values.data()};
      const ResidualMixGrads grads{r.output("dQuery", width), r.output("dKeyGain", width), r.output("dGain", width),
                                   dValues.data()};
      float* y = r.output("y", count);
      r.run({4.0 * count * (1 + sources * (1 + isBackward))}, [&] {
        isBackward ? r.k.gates->mixResidualsGrad(r.workers, grads, y, mix) : r.k.gates->mixResiduals(r.workers, y, mix);
      });
    });
  }
}

}  // namespace

void addRowCases(Cases& c) {
  const size_t side = c.shrunk(4096);
  if (!c.large) addSteps(c);
  for (const auto& s : c.pick({{0, 8}, {1, 1}, {5, 37}, {3, 1100}, {1100, 35}}, {{side, side}})) {
    addMoves(c, s[0], s[1]);
    addMaps(c, s[0], s[1]);
  }
  for (const auto& s : c.pick({{0, 8, 2}, {1, 3, 1}, {5, 37, 4}, {3, 300, 3}}, {{side / 2, side, 5}}))
    addMixes(c, s[0], s[1], s[2]);
}

}  // namespace temperkit::check
