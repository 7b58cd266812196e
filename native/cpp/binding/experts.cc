// Routing, and the products of routed experts.
#include "../compound.h"
#include "choices.h"

namespace temperkit {
namespace {

constexpr size_t kMostExperts = 65536;

RoutingRule readRule(Arguments& a) {
  RoutingRule rule{};
  rule.experts = a.size("experts", 1, kMostExperts);
  rule.chosen = a.size("chosen", 1, rule.experts);
  rule.groups = a.size("groups", 1, rule.experts);
  rule.chosenGroups = a.size("chosenGroups", 1, rule.groups);
  rule.scoring = static_cast<Scoring>(a.size("scoring", 0, 1));
  rule.normalize = a.size("normalize", 0, 1);
  rule.scale = static_cast<float>(a.real("scale"));
  const size_t size = rule.experts / rule.groups;
  if (rule.experts % rule.groups != 0) a.fail("experts must be a multiple of groups");
  if (rule.chosenGroups < rule.groups && size < 2) a.fail("a group must have at least two experts");
  if (rule.chosenGroups * size < rule.chosen) a.fail("the chosen groups have fewer experts than are chosen");
  return rule;
}

Napi::Value route(Arguments& a) {
  const RoutingRule rule = readRule(a);
  const size_t tokens = a.size("tokens");
  const Choices choices(a, Choices::Room{tokens * rule.chosen});
  float* weights = a.buffer("weights", tokens * rule.chosen);
  const float *logits = a.buffer("logits", tokens * rule.experts), *bias = a.optionalBuffer("bias", rule.experts);
  a.kernels.routing->route(a.workers, weights, choices.data(), logits, bias, tokens, rule);
  choices.deliver();
  return a.nothing();
}

Napi::Value routeGrad(Arguments& a) {
  const RoutingRule rule = readRule(a);
  const Choices choices(a, rule.experts);
  if (choices.size() % rule.chosen != 0) a.fail("choices must hold whole tokens");
  const size_t tokens = choices.size() / rule.chosen;
  float* dLogits = a.buffer("dLogits", tokens * rule.experts);
  const float *dWeights = a.buffer("dWeights", choices.size()), *logits = a.buffer("logits", tokens * rule.experts);
  a.kernels.routing->routeGrad(a.workers, dLogits, dWeights, choices.data(), logits, tokens, rule);
  return a.nothing();
}

Napi::Value combine(Arguments& a) {
  const size_t tokens = a.size("tokens"), chosen = a.size("chosen", 1, kMostExperts);
  const size_t width = a.size("width", 1, size_t{1} << 19);
  float* y = a.buffer("y", tokens * width);
  const float *x = a.buffer("x", tokens * chosen * width), *weights = a.buffer("weights", tokens * chosen);
  a.kernels.routing->combine(a.workers, y, x, weights, a.optionalBuffer("addend", tokens * width), tokens, chosen,
                             width);
  return a.nothing();
}

Napi::Value combineGrad(Arguments& a) {
  const size_t tokens = a.size("tokens"), chosen = a.size("chosen", 1, kMostExperts);
  const size_t width = a.size("width", 1, size_t{1} << 19), slots = tokens * chosen;
  float *dx = a.buffer("dx", slots * width), *dWeights = a.buffer("dWeights", slots);
  const float *dy = a.buffer("dy", tokens * width), *x = a.buffer("x", slots * width);
  a.kernels.routing->combineGrad(a.workers, dx, dWeights, dy, x, a.buffer("weights", slots), tokens, chosen, width);
  return a.nothing();
}

// Three arguments: experts, sharing, choices.
struct Slots {
  const size_t experts, sharing;
  const Choices choices;
  // Of one expert, and of x.
  const size_t outputs, rows;

  Slots(Arguments& a, size_t allOutputs)
      : experts(a.size("experts", 1, kMostExperts)),
        sharing(a.size("sharing", 1)),
        choices(a, experts),
        outputs(allOutputs / experts),
        rows(choices.size() / sharing) {
    if (allOutputs % experts != 0) a.fail("outputs must be a multiple of experts");
    if (choices.size() % sharing != 0) a.fail("the length of choices must be a multiple of sharing");
  }

  size_t outputFloats() const { return choices.size() * outputs; }
  Assignment assignment() const { return {choices.data(), choices.size(), experts, sharing}; }
  // For a backward product, whose optional last argument says whether it is in 16 bits.
  Assignment backward(Arguments& a, Precision precision) const {
    if (a.skipsOptional() || !a.size("in16Bits", 0, 1)) return assignment();
    if (precision != Precision::bf16) a.fail("precision must be bf16");
    return {choices.data(), choices.size(), experts, sharing, &a.backward16()};
  }
};

Matrix stack(Arguments& a) {
  const Matrix w = a.matrix();
  if (w.precision == Precision::int16) a.fail("experts cannot be in int16");
  return w;
}

Napi::Value linear(Arguments& a) {
  const Matrix w = stack(a);
  const Slots slots(a, w.outputs);
  float* y = a.buffer("y", slots.outputFloats());
  const float *x = a.buffer("x", slots.rows * w.inputs), *addend = a.optionalBuffer("addend", slots.outputFloats());
  a.kernels.compound->expertLinear(a.kernels, a.workers, y, x, w, slots.assignment(), addend);
  return a.nothing();
}

Napi::Value linearInputGrad(Arguments& a) {
  const Matrix w = stack(a);
  const Slots slots(a, w.outputs);
  float* dx = a.buffer("dx", slots.rows * w.inputs);
  const float* dy = a.buffer("dy", slots.outputFloats());
  a.kernels.compound->expertLinearInputGrad(a.kernels, a.workers, dx, dy, w, slots.backward(a, w.precision));
  return a.nothing();
}

Napi::Value linearWeightGrad(Arguments& a) {
  const size_t outputs = a.size("outputs", 1), inputs = a.size("inputs", 1);
  const Slots slots(a, outputs);
  float* dw = a.buffer("dw", outputs * inputs);
  const float *dy = a.buffer("dy", slots.outputFloats()), *x = a.buffer("x", slots.rows * inputs);
  a.kernels.compound->expertLinearWeightGrad(a.kernels, a.workers, dw, dy, x, outputs, inputs,
                                             slots.backward(a, Precision::bf16));
  return a.nothing();
}

Adapter adapterOf(Arguments& a, const Matrix& w, const Slots& slots) {
  a.training();
  const Adapter lora = a.adapter(slots.experts);
  if (lora.down.inputs != w.inputs || lora.up.outputs != w.outputs) a.fail("the adapter must fit the experts");
  if (slots.outputs % kPanel != 0) a.fail("an expert's outputs must be a multiple of 32");
  if (lora.rank() % kLine != 0 && kLine % lora.rank() != 0) a.fail("the rank must divide 16, or be a multiple of it");
  return lora;
}

Napi::Value adapted(Arguments& a) {
  const Matrix w = stack(a);
  const Slots slots(a, w.outputs);
  const Adapter lora = adapterOf(a, w, slots);
  float *y = a.buffer("y", slots.outputFloats()),
        *narrow = a.buffer("narrow", slots.choices.size() * lora.narrowWidth());
  adaptedExpertLinear(a.kernels, a.workers, y, narrow, a.buffer("x", slots.rows * w.inputs), w, lora,
                      slots.assignment());
  return a.nothing();
}

Napi::Value adaptedGrad(Arguments& a) {
  const Matrix w = stack(a);
  const Slots slots(a, w.outputs);
  const Adapter lora = adapterOf(a, w, slots);
  float *dx = a.buffer("dx", slots.rows * w.inputs), *dDown = a.buffer("dDown", lora.down.outputs * w.inputs);
  float* dUp = a.buffer("dUp", w.outputs * lora.rank());
  const float* dy = a.buffer("dy", slots.outputFloats());
  const float *narrow = a.buffer("narrow", slots.choices.size() * lora.narrowWidth()),
              *x = a.buffer("x", slots.rows * w.inputs);
  adaptedExpertLinearGrad(a.kernels, a.workers, dx, dDown, dUp, dy, narrow, x, w, lora, slots.backward(a, w.precision));
  return a.nothing();
}

}  // namespace

std::vector<Binding> expertBindings() {
  return {{"route", route},
          {"routeGrad", routeGrad},
          {"combineExperts", combine},
          {"combineExpertsGrad", combineGrad},
          {"expertLinear", linear},
          {"adaptedExpertLinear", adapted},
          {"adaptedExpertLinearGrad", adaptedGrad},
          {"expertLinearInputGrad", linearInputGrad},
          {"expertLinearWeightGrad", linearWeightGrad}};
}

}  // namespace temperkit
