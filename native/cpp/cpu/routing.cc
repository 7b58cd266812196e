// Chooses each token's experts, and sums what they give. A token's result depends on its own row alone.
#include "../experts.h"
#include "elementwise.h"

namespace temperkit::ISA {
namespace {

// Keeps a sum of sigmoids that all underflow from dividing 0 by 0.
constexpr float kLeastSum = 1e-20f;

void score(float* scores, const float* logits, const RoutingRule& rule) {
  if (rule.scoring == Scoring::sigmoid) {
    forVectors(rule.experts, [&](size_t i, size_t n) { store(scores + i, sigmoid(load(logits + i, n)), n); });
    return;
  }
  const float top = maxOf(logits, rule.experts);
  Vec sum{};
  forVectors(rule.experts, [&](size_t i, size_t n) {
    const Vec weight = keep(exp(load(logits + i, n) - top), n, 0);
    store(scores + i, weight, n);
    sum += weight;
  });
  copyScaled(scores, scores, 1 / sumOf(sum), rule.experts);
}

// The best `size` of the candidates offered, the best first. A later one must beat an earlier one, so ties go to the
// earlier, and even NaNs leave distinct candidates.
struct Podium {
  int32_t* places;
  size_t size;
  const float* values;
  size_t taken = 0;

  void offer(size_t candidate) {
    const float value = values[candidate];
    if (taken == size && !(value > values[places[size - 1]])) return;
    size_t place = taken < size ? taken++ : size - 1;
    for (; place > 0 && value > values[places[place - 1]]; place--) places[place] = places[place - 1];
    places[place] = static_cast<int32_t>(candidate);
  }
};

// A group is worth its two best experts together. `scratch` holds two words for each group.
void choose(int32_t* choices, const float* biased, const RoutingRule& rule, float* scratch) {
  Podium experts{choices, rule.chosen, biased};
  if (rule.chosenGroups == rule.groups) {
    for (size_t expert = 0; expert < rule.experts; expert++) experts.offer(expert);
    return;
  }
  const size_t size = rule.experts / rule.groups;
  Podium groups{reinterpret_cast<int32_t*>(scratch + rule.groups), rule.chosenGroups, scratch};
  for (size_t group = 0; group < rule.groups; group++) {
    int32_t two[2] = {};
    Podium best{two, 2, biased};
    for (size_t i = 0; i < size; i++) best.offer(group * size + i);
    scratch[group] = biased[two[0]] + biased[two[1]];
    groups.offer(group);
  }
  for (size_t group = 0; group < rule.groups; group++) {
    bool open = false;
    for (size_t place = 0; place < groups.size; place++) open |= static_cast<size_t>(groups.places[place]) == group;
    for (size_t i = 0; open && i < size; i++) experts.offer(group * size + i);
  }
}

float divisorOf(const float* scores, const int32_t* choices, const RoutingRule& rule) {
  if (!rule.normalize) return 1;
  float sum = 0;
  for (size_t j = 0; j < rule.chosen; j++) sum += scores[choices[j]];
  return sum + kLeastSum;
}

// Calls `body(token, scratch)` for each token.
template <class Body>
void forTokens(Workers& workers, size_t tokens, const RoutingRule& rule, const Body& body) {
  constexpr size_t kTokens = 64, kWorkPerExpert = 64;
  workers.reserve(2 * rule.experts + 2 * rule.groups);
  workers.run(divideUp(tokens, kTokens), tokens * rule.experts * kWorkPerExpert, [&](size_t task, float* scratch) {
    for (size_t token = task * kTokens; token < least(tokens, (task + 1) * kTokens); token++) body(token, scratch);
  });
}

void route(Workers& workers, float* weights, int32_t* choices, const float* logits, const float* bias, size_t tokens,
           const RoutingRule& rule) {
  forTokens(workers, tokens, rule, [&](size_t token, float* scores) {
    float* biased = scores + rule.experts;
    int32_t* own = choices + token * rule.chosen;
    score(scores, logits + token * rule.experts, rule);
    for (size_t expert = 0; bias && expert < rule.experts; expert++) biased[expert] = scores[expert] + bias[expert];
    choose(own, bias ? biased : scores, rule, biased + rule.experts);
    const float divisor = divisorOf(scores, own, rule);
    for (size_t j = 0; j < rule.chosen; j++) weights[token * rule.chosen + j] = scores[own[j]] / divisor * rule.scale;
  });
}

void routeGrad(Workers& workers, float* dLogits, const float* dWeights, const int32_t* choices, const float* logits,
               size_t tokens, const RoutingRule& rule) {
  forTokens(workers, tokens, rule, [&](size_t token, float* scores) {
    const int32_t* own = choices + token * rule.chosen;
    const float* incoming = dWeights + token * rule.chosen;
    float* out = dLogits + token * rule.experts;
    score(scores, logits + token * rule.experts, rule);
    const float divisor = divisorOf(scores, own, rule);
    float mean = 0;
    for (size_t j = 0; j < rule.chosen; j++) mean += incoming[j] * (scores[own[j]] / divisor);
    // Normalising over the chosen cancels a softmax's own normaliser, so then only the chosen get a gradient.
    const bool softmax = rule.scoring == Scoring::softmax;
    copyScaled(out, scores, softmax && !rule.normalize ? -mean * rule.scale : 0, rule.experts);
    for (size_t j = 0; j < rule.chosen; j++) {
      const float chosen = scores[own[j]], dLog = (incoming[j] - (rule.normalize ? mean : 0)) * (chosen / divisor);
      out[own[j]] += rule.scale * (softmax ? dLog : dLog * (1 - chosen));
    }
  });
}

void combine(Workers& workers, float* y, const float* x, const float* weights, const float* addend, size_t tokens,
             size_t chosen, size_t width) {
  forRanges(workers, tokens, chosen * width, [&](size_t begin, size_t end) {
    for (size_t token = begin; token < end; token++) {
      forVectors(width, [&](size_t i, size_t n) {
        Vec sum{};
        for (size_t slot = token * chosen; slot < (token + 1) * chosen; slot++) {
          sum = fma(load(x + slot * width + i, n), splat(weights ? weights[slot] : 1), sum);
        }
        store(y + token * width + i, addend ? sum + load(addend + token * width + i, n) : sum, n);
      });
    }
  });
}

void combineGrad(Workers& workers, float* dx, float* dWeights, const float* dy, const float* x, const float* weights,
                 size_t tokens, size_t chosen, size_t width) {
  forRanges(workers, tokens, chosen * width, [&](size_t begin, size_t end) {
    for (size_t slot = begin * chosen; slot < end * chosen; slot++) {
      const float* incoming = dy + slot / chosen * width;
      dWeights[slot] = dot(incoming, x + slot * width, width);
      copyScaled(dx + slot * width, incoming, weights[slot], width);
    }
  });
}

}  // namespace

extern const RoutingKernels routingKernels;
const RoutingKernels routingKernels = {route, routeGrad, combine, combineGrad};

}  // namespace temperkit::ISA
