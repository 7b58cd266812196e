// The CPU's own ways to train: backward products in 16 bits, adapters and compact optimiser state.
#include <cstring>

#include "arguments.h"

namespace temperkit {
namespace {

Matrix matrixIn(Arguments& a, Precision precision, const char* problem) {
  const Matrix w = a.matrix();
  if (w.precision != precision) a.fail(problem);
  return w;
}

Napi::Value isCpu(Arguments& a) { return a.number(a.kernels.training != nullptr); }
Napi::Value hasBackward16(Arguments& a) { return a.number(a.kernels.training && a.kernels.training->backward16()); }

Napi::Value inputGrad16(Arguments& a) {
  const Matrix w = matrixIn(a, Precision::bf16, "precision must be bf16");
  const size_t rows = a.size("rows");
  float* dx = a.buffer("dx", rows * w.inputs);
  a.backward16().inputGrad(a.workers, dx, a.buffer("dy", rows * w.outputs), w, rows);
  return a.nothing();
}

Napi::Value weightGrad16(Arguments& a) {
  const size_t outputs = a.size("outputs", 1), inputs = a.size("inputs", 1), rows = a.size("rows");
  float* dw = a.buffer("dw", outputs * inputs);
  const float *dy = a.buffer("dy", rows * outputs), *x = a.buffer("x", rows * inputs);
  a.backward16().weightGrad(a.workers, dw, dy, x, rows, outputs, inputs);
  return a.nothing();
}

Napi::Value addAdapter(Arguments& a) {
  const Adapter lora = a.adapter();
  const size_t rows = a.size("rows");
  float *y = a.buffer("y", rows * lora.up.outputs), *narrow = a.buffer("narrow", rows * lora.narrowWidth());
  a.training().adapter->add(a.workers, y, narrow, a.buffer("x", rows * lora.down.inputs), lora, rows);
  return a.nothing();
}

Napi::Value addAdapterGrad(Arguments& a) {
  const Adapter lora = a.adapter();
  const size_t rows = a.size("rows"), inputs = lora.down.inputs, outputs = lora.up.outputs, rank = lora.up.inputs;
  float *dx = a.buffer("dx", rows * inputs), *dDown = a.buffer("dDown", rank * inputs);
  float* dUp = a.buffer("dUp", outputs * rank);
  const float *dy = a.buffer("dy", rows * outputs), *narrow = a.buffer("narrow", rows * lora.narrowWidth());
  a.training().adapter->addGrad(a.workers, dx, dDown, dUp, dy, narrow, a.buffer("x", rows * inputs), lora, rows);
  return a.nothing();
}

Matrix compactMatrix(Arguments& a) {
  const Matrix w = matrixIn(a, Precision::bf16, "precision must be bf16");
  if (w.inputs % kBlock != 0) a.fail("inputs must be a multiple of 32");
  return w;
}

float* stateOf(Arguments& a, const char* name, Matrix w, Slot slot) { return a.buffer(name, compactWords(w, slot)); }

Slot slotOf(Arguments& a) { return static_cast<Slot>(a.size("slot", 0, 2)); }

Napi::Value compactFloats(Arguments& a) {
  const Matrix w{nullptr, Precision::bf16, a.size("outputs", 1), a.size("inputs", 1)};
  return a.number(static_cast<double>(compactWords(w, slotOf(a))));
}

template <bool Writes>
Napi::Value copyCompact(Arguments& a) {
  const Matrix w = compactMatrix(a);
  const auto [first, count] = a.panelsOf(w);
  const Slot slot = slotOf(a);
  float *state = stateOf(a, "state", w, slot), *values = a.buffer("values", count * w.inputs);
  const CompactKernels& compact = *a.training().compact;
  if (Writes) return a.number(static_cast<double>(compact.write(a.workers, w, slot, state, values, first, count)));
  compact.read(a.workers, w, slot, state, values, first, count);
  return a.nothing();
}

Napi::Value compactAdamw(Arguments& a) {
  const Matrix w = compactMatrix(a);
  AdamW settings;
  std::memcpy(&settings, a.floats("settings", sizeof settings / sizeof(float)).data, sizeof settings);
  const auto seed = static_cast<uint32_t>(a.size("seed", 0, UINT32_MAX));
  float *remainders = stateOf(a, "remainders", w, Slot::master), *mean = stateOf(a, "mean", w, Slot::mean);
  float *variance = stateOf(a, "variance", w, Slot::variance), *gradient = a.buffer("gradient", w.outputs * w.inputs);
  const size_t changed =
      a.training().compact->adamw(a.workers, w, remainders, mean, variance, gradient, settings, seed);
  return a.number(static_cast<double>(changed));
}

Napi::Value probeInt8(Arguments& a) { return a.number(a.training().probeInt8(a.workers, a.size("rounds"))); }
Napi::Value probe16(Arguments& a) { return a.number(a.backward16().probe(a.workers, a.size("rounds"))); }

}  // namespace

std::vector<Binding> trainingBindings() {
  return {{"isCpu", isCpu},
          {"hasBackward16", hasBackward16},
          {"inputGrad16", inputGrad16},
          {"weightGrad16", weightGrad16},
          {"addAdapter", addAdapter},
          {"addAdapterGrad", addAdapterGrad},
          {"compactFloats", compactFloats},
          {"writeCompact", copyCompact<true>},
          {"readCompact", copyCompact<false>},
          {"compactAdamw", compactAdamw},
          {"probeInt8", probeInt8},
          {"probe16", probe16}};
}

}  // namespace temperkit
