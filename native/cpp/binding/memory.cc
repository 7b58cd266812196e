// Buffers, and the kernels that treat one as a flat array.
#include <cstring>
#include <numeric>

#include "../compound.h"
#include "../memory.h"
#include "arguments.h"

namespace temperkit {
namespace {

Napi::Value allocate(Arguments& a) {
  return a.number(static_cast<double>(a.device.arena.allocate(a.extent("floats"))));
}

Napi::Value release(Arguments& a) {
  a.device.arena.release(a.handle("buffer"));
  return a.nothing();
}

Napi::Value trim(Arguments& a) {
  a.device.arena.trim();
  return a.nothing();
}

template <auto Edge>
Napi::Value markStep(Arguments& a) {
  if (a.kernels.gpu) (a.kernels.gpu->*Edge)(a.workers);
  return a.nothing();
}

Napi::Value usedBytes(Arguments& a) { return a.number(static_cast<double>(a.device.arena.usedBytes())); }
Napi::Value reservedBytes(Arguments& a) { return a.number(static_cast<double>(a.device.arena.reservedBytes())); }

Napi::Value write(Arguments& a) {
  const size_t offset = a.extent("offset");
  const auto values = a.floats("values");
  a.kernels.memory->write(a.workers, a.buffer("buffer", offset + values.length) + offset, values.data, values.length);
  return a.nothing();
}

Napi::Value read(Arguments& a) {
  const size_t offset = a.extent("offset");
  const auto values = a.floats("values");
  a.kernels.memory->read(a.workers, values.data, a.buffer("buffer", offset + values.length) + offset, values.length);
  return a.nothing();
}

Napi::Value zero(Arguments& a) {
  const size_t count = a.extent("count");
  a.kernels.memory->zero(a.workers, a.buffer("out", count), count);
  return a.nothing();
}

Napi::Value copy(Arguments& a) {
  const size_t count = a.extent("count");
  float* out = a.buffer("out", count);
  a.kernels.memory->copy(a.workers, out, a.buffer("x", count), count);
  return a.nothing();
}

Napi::Value scaleAdd(Arguments& a) {
  const size_t count = a.extent("count");
  const auto scale = static_cast<float>(a.real("scale"));
  float* out = a.buffer("out", count);
  const float *x = a.buffer("x", count), *y = a.optionalBuffer("y", count);
  a.kernels.scaleAdd(a.workers, out, x, y, scale, count);
  return a.nothing();
}

Napi::Value sumOfSquares(Arguments& a) {
  const size_t count = a.extent("count");
  return a.number(a.kernels.sumOfSquares(a.workers, a.buffer("x", count), count));
}

Napi::Value adamw(Arguments& a) {
  const size_t count = a.extent("count");
  AdamW settings;
  std::memcpy(&settings, a.floats("settings", sizeof settings / sizeof(float)).data, sizeof settings);
  float *weights = a.buffer("weights", count), *mean = a.buffer("mean", count);
  float *variance = a.buffer("variance", count), *gradient = a.buffer("gradient", count);
  a.kernels.adamw(a.workers, weights, mean, variance, gradient, count, settings);
  return a.nothing();
}

Napi::Value muonStep(Arguments& a) {
  const size_t rows = a.size("rows", 1), columns = a.size("columns", 1), count = rows * columns;
  const auto blocks = a.indices("blocks", 1, rows + 1);
  if (std::accumulate(blocks.begin(), blocks.end(), size_t{0}) != rows) a.fail("blocks must add up to rows");
  Muon settings;
  std::memcpy(&settings, a.floats("settings", sizeof settings / sizeof(float)).data, sizeof settings);
  float *weights = a.buffer("weights", count), *mean = a.buffer("mean", count);
  a.kernels.compound->muon(a.kernels, a.workers, a.device.arena, weights, mean, a.buffer("gradient", count), blocks,
                           columns, settings);
  return a.nothing();
}

Napi::Value probeArithmetic(Arguments& a) { return a.number(a.kernels.probeArithmetic(a.workers, a.size("rounds"))); }

Napi::Value probeBandwidth(Arguments& a) {
  const size_t count = a.extent("count"), streams = a.size("streams", 1, 16);
  a.kernels.probeBandwidth(a.workers, a.buffer("x", count), count, streams);
  return a.nothing();
}

}  // namespace

std::vector<Binding> memoryBindings() {
  return {{"allocate", allocate},
          {"release", release},
          {"trim", trim},
          {"beginStep", markStep<&GpuKernels::beginStep>},
          {"endStep", markStep<&GpuKernels::endStep>},
          {"usedBytes", usedBytes},
          {"reservedBytes", reservedBytes},
          {"write", write},
          {"read", read},
          {"zero", zero},
          {"copy", copy},
          {"scaleAdd", scaleAdd},
          {"sumOfSquares", sumOfSquares},
          {"adamw", adamw},
          {"muon", muonStep},
          {"probeArithmetic", probeArithmetic},
          {"probeBandwidth", probeBandwidth}};
}

}  // namespace temperkit
