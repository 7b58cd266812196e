// The formats that round their activations, adapters, and compact optimiser state.
#include "../training.h"
#include "rig.h"

namespace temperkit::check {
namespace {

void addRoundedProducts(Cases& c, Precision precision, size_t rows, size_t outputs, size_t inputs) {
  c.add(named("linear and linearInputGrad", precision), {rows, outputs, inputs}, kRounding, [=](Rig& r) {
    const Matrix w = r.matrix(precision, outputs, inputs);
    const float *x = r.input(rows * inputs), *dy = r.input(rows * outputs), *bias = r.input(outputs);
    float *y = r.output("y", rows * outputs), *dx = r.output("dx", rows * inputs);
    r.run({}, [&] {
      r.k.linear(r.workers, y, x, w, rows, dy, bias);
      r.k.linearInputGrad(r.workers, dx, dy, w, rows);
    });
  });
}

void addAdapter(Cases& c, size_t rows, size_t outputs, size_t inputs, size_t rank) {
  c.add("adapter", {rows, outputs, inputs, rank}, kRounding, [=](Rig& r) {
    const Adapter a{r.matrix(Precision::f32, rank, inputs), r.matrix(Precision::f32, outputs, rank), 0.5f};
    const float *x = r.input(rows * inputs), *dy = r.input(rows * outputs);
    float *y = r.output("y", rows * outputs), *narrow = r.output("narrow", rows * a.narrowWidth());
    float *dx = r.output("dx", rows * inputs), *dDown = r.output("dDown", rank * inputs);
    float* dUp = r.output("dUp", outputs * rank);
    r.run({}, [&] {
      r.k.training->adapter->add(r.workers, y, narrow, x, a, rows);
      r.k.training->adapter->addGrad(r.workers, dx, dDown, dUp, dy, narrow, x, a, rows);
    });
  });
}

void addCompact(Cases& c, size_t outputs, size_t inputs) {
  c.add("compact AdamW", {outputs, inputs}, kExact, [=](Rig& r) {
    const Matrix w = r.matrix(Precision::bf16, outputs, inputs);
    const size_t count = outputs * inputs, moments = compactWords(w, Slot::mean);
    float* state[] = {r.zeros(w.words()), r.zeros(moments), r.zeros(moments)};
    float* out[] = {r.output("masters", count), r.output("mean", count), r.output("variance", count)};
    const CompactKernels& compact = *r.k.training->compact;
    const AdamW settings{0.1f, 0.9f, 0.95f, 1e-8f, 0.1f, 0.5f, 0.19f, 0.0975f};
    r.run({}, [&] {
      for (const uint32_t step : {1, 2})
        compact.adamw(r.workers, w, state[0], state[1], state[2], r.input(count), settings, step);
      for (int i = 0; i < 3; i++) compact.read(r.workers, w, static_cast<Slot>(i), state[i], out[i], 0, outputs);
    });
  });
}

}  // namespace

void addCpuCases(Cases& c) {
  for (const Precision precision : {Precision::int8, Precision::int4, Precision::fp4}) {
    for (const auto& s : c.pick({{1, 37, 64}, {3, 9, 2080}, {7, 33, 19}, {5, 2100, 40}, {100, 70, 96}}, {})) {
      addRoundedProducts(c, precision, s[0], s[1], s[2]);
    }
  }
  addAdapter(c, 1, 48, 16, 3);
  addAdapter(c, 150, 160, 96, 20);
  addCompact(c, 45, 64);
}

}  // namespace temperkit::check
