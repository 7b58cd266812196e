// Routing, and the products of routed experts.
#include "../compound.h"
#include "../memory.h"
#include "rig.h"

namespace temperkit::check {
namespace {

void addRouting(Cases& c, const Cases::Shape& s) {
  const size_t tokens = s[0], slots = tokens * s[2];
  const RoutingRule rule{s[1], s[2], s[3], s[4], static_cast<Scoring>(s[5]), s[6] == 1, 1.5f};
  for (const bool isBackward : {false, true}) {
    c.add(isBackward ? "routeGrad" : "route", s, kRounding, [=](Rig& r) {
      // In eighths, so that scores tie exactly or not nearly.
      std::vector<float> values = r.uniform(tokens * rule.experts, -24, 24);
      for (float& value : values) value = std::round(value) / 8;
      const float *logits = r.upload(values), *dWeights = r.input(slots);
      const float* bias = rule.groups > 1 ? r.input(rule.experts, 0, 0.3f) : nullptr;
      float *weights = r.output("weights", slots), *dLogits = r.output("dLogits", tokens * rule.experts);
      int32_t* choices = r.uploadIds(std::vector<int32_t>(slots));
      const auto route = [&] { r.k.routing->route(r.workers, weights, choices, logits, bias, tokens, rule); };
      if (isBackward) route();
      r.run({4.0 * values.size()}, [&] {
        isBackward ? r.k.routing->routeGrad(r.workers, dLogits, dWeights, choices, logits, tokens, rule) : route();
      });
      std::vector<int32_t> chosen(slots);
      r.k.memory->read(r.workers, reinterpret_cast<float*>(chosen.data()), reinterpret_cast<float*>(choices), slots);
      r.record("choices", chosen);
    });
  }
}

void addCombining(Cases& c, size_t tokens, size_t chosen, size_t width) {
  const size_t slots = tokens * chosen;
  c.add("combine", {tokens, chosen, width}, kRounding, [=](Rig& r) {
    const float *x = r.input(slots * width), *weights = r.input(slots);
    const float* addend = chosen % 2 ? r.input(tokens * width) : nullptr;
    float* y = r.output("y", tokens * width);
    r.run({4.0 * (slots + tokens) * width},
          [&] { r.k.routing->combine(r.workers, y, x, weights, addend, tokens, chosen, width); });
  });
  c.add("combineGrad", {tokens, chosen, width}, kRounding, [=](Rig& r) {
    const float *x = r.input(slots * width), *weights = r.input(slots), *dy = r.input(tokens * width);
    float *dx = r.output("dx", slots * width), *dWeights = r.output("dWeights", slots);
    r.run({8.0 * slots * width},
          [&] { r.k.routing->combineGrad(r.workers, dx, dWeights, dy, x, weights, tokens, chosen, width); });
  });
}

void addProducts(Cases& c, const Cases::Shape& s) {
  const size_t slots = s[0], experts = s[1], sharing = s[2], outputs = s[3], inputs = s[4], rows = slots / sharing;
  const double operations = 2.0 * slots * outputs * inputs, weights = 1.0 * std::min(slots, experts) * outputs * inputs;
  // A few slots all go to experts of their own, as one token's do. Of many, the second expert has none.
  const auto choicesOf = [=](Rig& r) {
    std::vector<int32_t> choices = r.ids(slots, experts);
    for (size_t i = 0; i < slots; i++) choices[i] = slots <= experts ? experts - 1 - i : choices[i] * (choices[i] != 1);
    // A GPU's kernels take a choice that names no expert for the last.
    for (size_t i = 0; i < slots && r.k.gpu; i += 2) {
      if (choices[i] + size_t{1} == experts) choices[i] = i % 4 ? -7 : INT32_MAX;
    }
    return r.uploadIds(choices);
  };
  for (const Precision precision : kPrecisions) {
    if (precision == Precision::mxfp4 ? inputs % kBlock != 0 : c.large && precision != Precision::bf16) continue;
    const Cost cost{weights * bytesOf(precision), operations, true};
    c.add(named("expertLinear", precision), s, kTensorCores, [=](Rig& r) {
      const Matrix w = r.matrixForBf16(precision, experts * outputs, inputs);
      const Assignment a{choicesOf(r), slots, experts, sharing};
      float *x = r.rounded(rows * inputs), *y = r.output("y", slots * outputs);
      const float* addend = sharing == 1 ? r.input(slots * outputs) : nullptr;
      r.run(cost, [&] { r.k.compound->expertLinear(r.k, r.workers, y, x, w, a, addend); });
    });
    if (c.large && slots <= experts) continue;
    c.add(named("expertLinearInputGrad", precision), s, backwardTolerance(precision), [=](Rig& r) {
      const Matrix w = r.matrixForBf16(precision, experts * outputs, inputs);
      const Assignment a{choicesOf(r), slots, experts, sharing};
      float *dy = r.rounded(slots * outputs), *dx = r.output("dx", rows * inputs);
      r.run(cost, [&] { r.k.compound->expertLinearInputGrad(r.k, r.workers, dx, dy, w, a); });
    });
    if (slots < 128) continue;
    c.add(named("expertLinear, same bits", precision), s, kExact, [=](Rig& r) {
      const Matrix w = r.matrix(precision, experts * outputs, inputs);
      const int32_t* choices = choicesOf(r);
      float *x = r.input(rows * inputs), *all = r.zeros(slots * outputs), *some = r.zeros(slots * outputs);
      r.k.compound->expertLinear(r.k, r.workers, all, x, w, {choices, slots, experts, sharing}, nullptr);
      for (const size_t count : {sharing, 19 * sharing}) {
        r.k.compound->expertLinear(r.k, r.workers, some, x, w, {choices, count, experts, sharing}, nullptr);
        r.recordDifferences("a smaller batch", some, all, count * outputs);
      }
    });
  }
  if (c.large && slots <= experts) return;
  c.add("expertLinearWeightGrad", s, kTensorCores, [=](Rig& r) {
    const Assignment a{choicesOf(r), slots, experts, sharing};
    const float *x = r.rounded(rows * inputs), *dy = r.rounded(slots * outputs);
    float* dw = r.output("dw", experts * outputs * inputs);
    r.run({8 * weights, operations, true},
          [&] { r.k.compound->expertLinearWeightGrad(r.k, r.workers, dw, dy, x, experts * outputs, inputs, a); });
  });
}

}  // namespace

void addExpertCases(Cases& c) {
  const size_t k = c.shrunk(1024);
  // Tokens, experts, chosen, groups, chosen groups, scoring, and whether to normalise.
  const auto rules = c.pick({{0, 4, 2, 1, 1, 0, 0},
                             {1, 1, 1, 1, 1, 1, 0},
                             {9, 7, 3, 1, 1, 0, 0},
                             {9, 70, 5, 1, 1, 0, 1},
                             {11, 72, 6, 8, 3, 1, 1},
                             {3, 80, 35, 40, 20, 1, 0}},
                            {{4 * k, 896, 16, 1, 1, 1, 1}});
  for (const auto& s : rules) addRouting(c, s);
  for (const auto& s : c.pick({{0, 2, 8}, {1, 1, 1}, {5, 3, 45}, {7, 2, 33}}, {{k, 8, 4 * k}}))
    addCombining(c, s[0], s[1], s[2]);
  // Slots, experts, the slots that share a row, and an expert's outputs and inputs.
  const auto shapes = c.pick({{0, 3, 1, 8, 32},
                              {2, 5, 2, 13, 64},
                              {12, 4, 3, 32, 32},
                              {9, 3, 1, 7, 19},
                              {150, 7, 2, 70, 96},
                              {390, 3, 2, 133, 160}},
                             {{16, 16, 16, 4 * k, 3 * k}, {16 * k, 16, 4, k, 2 * k}});
  for (const auto& s : shapes) addProducts(c, s);
}

}  // namespace temperkit::check
