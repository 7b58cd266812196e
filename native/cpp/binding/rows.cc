// Kernels that work a row at a time.
#include "../compound.h"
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

// Four optional arguments: topP, topK, how many tokens each row allows, and those.
void narrow(Arguments& a, Draws& draws) {
  if (a.skipsOptional()) return;
  const size_t rows = draws.rows.size();
  const double* topP = a.doubles("topP", rows).data;
  const auto topK = a.indices("topK", 0, size_t{1} << 31), counts = a.indices("allowedCounts", 0, size_t{1} << 23);
  draws.allowed = a.indices("allowed", 0, draws.vocabulary);
  if (topK.size() != rows || counts.size() != rows) a.fail("topK and allowedCounts must have a value for each row");
  size_t first = 0;
  for (size_t row = 0; row < rows; first += counts[row++]) {
    Draw& draw = draws.rows[row];
    draw.topP = topP[row], draw.topK = topK[row], draw.allowed = counts[row], draw.firstAllowed = first;
    if (!(draw.topP > 0 && draw.topP <= 1)) a.fail("topP must be above 0, and at most 1");
  }
  if (first != draws.allowed.size()) a.fail("allowedCounts must add up to the length of allowed");
}

Napi::Value sample(Arguments& a) {
  Draws draws{a.size("vocabulary", 1, size_t{1} << 23), {}, {}};
  const size_t rows = a.size("rows");
  const float* temperatures = a.floats("temperatures", rows).data;
  const double* uniforms = a.doubles("draws", rows).data;
  for (size_t row = 0; row < rows; row++) draws.rows.push_back({uniforms[row], 1, temperatures[row], 0, 0, 0});
  int32_t* out = a.integers("ids", rows).data;
  float* logprobs = a.floats("logprobs", rows).data;
  const float* logits = a.buffer("logits", rows * draws.vocabulary);
  narrow(a, draws);
  // The kernel indexes by what it has chosen, and another thread may write to a shared array.
  std::vector<int32_t> ids(rows);
  a.kernels.compound->sampleWithin(a.kernels, a.workers, ids.data(), logprobs, logits, draws);
  std::copy(ids.begin(), ids.end(), out);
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
