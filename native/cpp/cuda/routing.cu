// Chooses each token's experts, and sums what they give. A warp takes a token.
#include "ranks.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

constexpr float kLeastSum = 1e-20f;

// The best of `rankAt(0)` to `rankAt(count - 1)` that is below `ceiling`.
template <class RankAt>
__device__ Rank bestBelow(Rank ceiling, size_t count, const RankAt& rankAt) {
  Rank best = 0;
  for (size_t i = lane(); i < count; i += kWarp) {
    const Rank rank = rankAt(i);
    if (rank < ceiling && rank > best) best = rank;
  }
  return acrossWarp(best, Max{});
}

// One token's scores, each computed when it is asked for.
class Scores {
 public:
  __device__ Scores(const float* logits, const RoutingRule& rule)
      : logits_(logits), last_(rule.experts - 1), isSoftmax_(rule.scoring == Scoring::softmax) {
    if (!isSoftmax_) return;
    for (size_t i = lane(); i < rule.experts; i += kWarp) top_ = fmaxf(top_, logits[i]);
    top_ = acrossWarp(top_, Max{});
    for (size_t i = lane(); i < rule.experts; i += kWarp) total_ += expf(logits[i] - top_);
    total_ = acrossWarp(total_);
  }

  // The host has not checked a choice that was already on the device.
  __device__ float operator[](size_t expert) const {
    const float logit = logits_[least(expert, last_)];
    return isSoftmax_ ? expf(logit - top_) / total_ : sigmoid(logit);
  }

  __device__ float divisorOf(const int32_t* choices, const RoutingRule& rule) const {
    float sum = 0;
    for (size_t j = 0; j < rule.chosen; j++) sum += (*this)[choices[j]];
    return rule.normalize ? sum + kLeastSum : 1;
  }

 private:
  const float* logits_;
  size_t last_;
  bool isSoftmax_;
  float top_ = -INFINITY, total_ = 0;
};

// A group is worth its two best experts together. Gives the rank of the worst group that is open.
__device__ Rank rankGroups(Rank* ranks, const float* biased, const RoutingRule& rule) {
  const size_t size = rule.experts / rule.groups;
  for (size_t group = lane(); group < rule.groups; group += kWarp) {
    float first = -INFINITY, second = -INFINITY;
    for (size_t i = group * size; i < (group + 1) * size; i++) {
      second = fmaxf(second, fminf(first, biased[i]));
      first = fmaxf(first, biased[i]);
    }
    ranks[group] = rankOf(first + second, group);
  }
  __syncwarp();
  Rank worst = ~Rank{0};
  for (size_t j = 0; j < rule.chosenGroups; j++)
    worst = bestBelow(worst, rule.groups, [&](size_t i) { return ranks[i]; });
  return worst;
}

void route(Workers& workers, float* weights, int32_t* choices, const float* logits, const float* bias, size_t tokens,
           const RoutingRule& rule) {
  Call call(workers);
  float* allBiased = call.borrow<float>(tokens * rule.experts);
  Rank* allRanks = call.borrow<Rank>(tokens * rule.groups);
  forEachWarp(call, tokens, [=] __device__(size_t token) {
    const Scores scores(logits + token * rule.experts, rule);
    float* biased = allBiased + token * rule.experts;
    for (size_t i = lane(); i < rule.experts; i += kWarp) biased[i] = scores[i] + (bias ? bias[i] : 0);
    __syncwarp();
    Rank* ranks = allRanks + token * rule.groups;
    const Rank worstOpen = rule.chosenGroups < rule.groups ? rankGroups(ranks, biased, rule) : 0;
    const size_t size = rule.experts / rule.groups;
    int32_t* own = choices + token * rule.chosen;
    Rank last = ~Rank{0};
    for (size_t j = 0; j < rule.chosen; j++) {
      last = bestBelow(last, rule.experts,
                       [&](size_t i) { return !worstOpen || ranks[i / size] >= worstOpen ? rankOf(biased[i], i) : 0; });
      if (lane() == 0) own[j] = static_cast<int32_t>(indexOf(last));
    }
    __syncwarp();
    for (size_t j = lane(); j < rule.chosen; j += kWarp) {
      weights[token * rule.chosen + j] = scores[own[j]] / scores.divisorOf(own, rule) * rule.scale;
    }
  });
}

void routeGrad(Workers& workers, float* dLogits, const float* dWeights, const int32_t* choices, const float* logits,
               size_t tokens, const RoutingRule& rule) {
  forEachWarp(Call(workers), tokens, [=] __device__(size_t token) {
    const Scores scores(logits + token * rule.experts, rule);
    const int32_t* own = choices + token * rule.chosen;
    const float *incoming = dWeights + token * rule.chosen, divisor = scores.divisorOf(own, rule);
    float mean = 0;
    for (size_t j = 0; j < rule.chosen; j++) mean += incoming[j] * (scores[own[j]] / divisor);
    // Normalising over the chosen cancels a softmax's own normaliser, so then only the chosen get a gradient.
    const bool isSoftmax = rule.scoring == Scoring::softmax;
    for (size_t expert = lane(); expert < rule.experts; expert += kWarp) {
      const float score = scores[expert];
      float dLog = isSoftmax && !rule.normalize ? -mean * score : 0;
      for (size_t j = 0; j < rule.chosen; j++) {
        if (static_cast<size_t>(own[j]) == expert)
          dLog += (incoming[j] - (rule.normalize ? mean : 0)) * (score / divisor);
      }
      dLogits[token * rule.experts + expert] = rule.scale * (isSoftmax ? dLog : dLog * (1 - score));
    }
  });
}

void combine(Workers& workers, float* y, const float* x, const float* weights, const float* addend, size_t tokens,
             size_t chosen, size_t width) {
  forEach(Call(workers), tokens * width, [=] __device__(size_t i) {
    float sum = 0;
    for (size_t slot = i / width * chosen; slot < (i / width + 1) * chosen; slot++) {
      sum += x[slot * width + i % width] * (weights ? weights[slot] : 1);
    }
    y[i] = addend ? sum + addend[i] : sum;
  });
}

void combineGrad(Workers& workers, float* dx, float* dWeights, const float* dy, const float* x, const float* weights,
                 size_t tokens, size_t chosen, size_t width) {
  forEachWarp(Call(workers), tokens * chosen, [=] __device__(size_t slot) {
    const float *incoming = dy + slot / chosen * width, dWeight = warpDot(incoming, x + slot * width, width);
    for (size_t i = lane(); i < width; i += kWarp) dx[slot * width + i] = incoming[i] * weights[slot];
    if (lane() == 0) dWeights[slot] = dWeight;
  });
}

}  // namespace

const RoutingKernels routingKernels = {route, routeGrad, combine, combineGrad};

}  // namespace temperkit::cuda
