// Kernels that work a row at a time.
#include "../draft_loss.h"
#include "../memory.h"
#include "arguments.h"

namespace temperkit {
namespace {

Napi::Value gatherRows(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width");
  const auto ids = a.indices("ids", 0, rows);
  float* out = a.buffer("out", ids.size() * width);
  a.kernels.memory->gatherRows(a.workers, out, a.buffer("x", rows * width), ids.data(), ids.size(), width);
  return a.nothing();
}

Napi::Value addRows(Arguments& a) {
  const size_t rows = a.size("rows"), width = a.size("width");
  const auto ids = a.indices("ids", 0, rows);
  float* out = a.buffer("out", rows * width);
  a.kernels.addRows(a.workers, out, a.buffer("x", ids.size() * width), ids.data(), ids.size(), width);
  return a.nothing();
}

Slices readSlices(Arguments& a) {
  const Slices s{a.size("rows"), a.size("stride"), a.size("offset"), a.size("groups", 1), a.size("width", 1)};
  if (s.offset + s.groups * s.width > s.stride) a.fail("the slices reach beyond the row");
  return s;
}

float readGainOffset(Arguments& a) { return a.skipsOptional() ? 0 : static_cast<float>(a.real("gainOffset")); }

Napi::Value rmsNorm(Arguments& a) {
  const Slices s = readSlices(a);
  const auto epsilon = static_cast<float>(a.real("epsilon"));
  float* y = a.buffer("y", s.rows * s.stride);
  const float *x = a.buffer("x", s.rows * s.stride), *gain = a.buffer("gain", s.width);
  a.kernels.rmsNorm(a.workers, y, x, gain, s, {epsilon, readGainOffset(a)});
  return a.nothing();
}

Napi::Value rmsNormGrad(Arguments& a) {
  const Slices s = readSlices(a);
  const auto epsilon = static_cast<float>(a.real("epsilon"));
  float *dx = a.buffer("dx", s.rows * s.stride), *dGain = a.optionalBuffer("dGain", s.width);
  const float *dy = a.buffer("dy", s.rows * s.stride), *x = a.buffer("x", s.rows * s.stride);
  const float* gain = a.buffer("gain", s.width);
  a.kernels.rmsNormGrad(a.workers, dx, dGain, dy, x, gain, s, {epsilon, readGainOffset(a)});
  return a.nothing();
}

Napi::Value logprobs(Arguments& a) {
  const size_t vocabulary = a.size("vocabulary", 1);
  const auto targets = a.indices("targets", 0, vocabulary);
  const size_t rows = targets.size();
  const float* temperatures = a.floats("temperatures", rows).data;
  float* out = a.floats("out", rows).data;
  a.kernels.logprobs(a.workers, out, a.buffer("logits", rows * vocabulary), targets.data(), temperatures, rows,
                     vocabulary);
  return a.nothing();
}

Napi::Value logprobsGrad(Arguments& a) {
  const size_t vocabulary = a.size("vocabulary", 1);
  const auto targets = a.indices("targets", 0, vocabulary);
  const size_t rows = targets.size();
  const float *temperatures = a.floats("temperatures", rows).data, *weights = a.floats("weights", rows).data;
  float* dLogits = a.buffer("dLogits", rows * vocabulary);
  a.kernels.logprobsGrad(a.workers, dLogits, a.buffer("logits", rows * vocabulary), targets.data(), temperatures,
                         weights, rows, vocabulary);
  return a.nothing();
}

Napi::Value sample(Arguments& a) {
  const size_t vocabulary = a.size("vocabulary", 1), rows = a.size("rows");
  const float* temperatures = a.floats("temperatures", rows).data;
  const double* draws = a.doubles("draws", rows).data;
  int32_t* ids = a.integers("ids", rows).data;
  float* out = a.floats("logprobs", rows).data;
  a.kernels.sample(a.workers, ids, out, a.buffer("logits", rows * vocabulary), temperatures, draws, rows, vocabulary);
  return a.nothing();
}

Napi::Value draftLoss(Arguments& a) {
  const size_t size = a.size("size", 1), targetRows = a.size("targetRows");
  const auto targets = a.indices("targets", 0, targetRows);
  const size_t rows = targets.size();
  const float *pivots = a.floats("pivots", rows).data, *weights = a.floats("weights", rows).data;
  const float* mixture = a.floats("mixture", 3).data;
  float *acceptances = a.floats("acceptances", rows).data, *dLogits = a.optionalBuffer("dLogits", rows * size);
  const float *logits = a.buffer("logits", rows * size), *targetLogits = a.buffer("targetLogits", targetRows * size);
  a.kernels.draftLoss(a.workers, acceptances, dLogits, logits, targetLogits,
                      {rows, size, targets.data(), pivots, weights, {mixture[0], mixture[1], mixture[2]}});
  return a.nothing();
}

}  // namespace

std::vector<Binding> rowBindings() {
  return {{"gatherRows", gatherRows},   {"addRows", addRows},    {"rmsNorm", rmsNorm},
          {"rmsNormGrad", rmsNormGrad}, {"logprobs", logprobs},  {"logprobsGrad", logprobsGrad},
          {"sample", sample},           {"draftLoss", draftLoss}};
}

}  // namespace temperkit
