// Routed experts. A token has `chosen` slots, one for each expert that it goes to, and slot j of token t is row
// t × chosen + j. Outputs come first, and the arguments are trusted, as in kernels.h.
#pragma once

#include "training.h"

namespace temperkit {

enum class Scoring { softmax, sigmoid };

struct RoutingRule {
  size_t experts, chosen;
  // A token chooses within its best `chosenGroups` of `groups` equal runs of experts.
  size_t groups, chosenGroups;
  Scoring scoring;
  // Whether a token's weights are divided by their sum, before they are multiplied by `scale`.
  bool normalize;
  float scale;
};

struct RoutingKernels {
  // choices and weights [tokens, chosen], the best first. Of equal scores the lower expert wins. `bias` (or null) moves
  // the choice, but not the weights.
  void (*route)(Workers&, float* weights, int32_t* choices, const float* logits, const float* bias, size_t tokens,
                const RoutingRule&);
  void (*routeGrad)(Workers&, float* dLogits, const float* dWeights, const int32_t* choices, const float* logits,
                    size_t tokens, const RoutingRule&);
  // y [tokens, width] = each token's slots of x, summed in order under `weights` (or null for ones), + addend (or null)
  void (*combine)(Workers&, float* y, const float* x, const float* weights, const float* addend, size_t tokens,
                  size_t chosen, size_t width);
  void (*combineGrad)(Workers&, float* dx, float* dWeights, const float* dy, const float* x, const float* weights,
                      size_t tokens, size_t chosen, size_t width);
};

// The expert of each slot. `sharing` slots in a row read one row of x: all of a token's, or just one.
struct Assignment {
  const int32_t* choices;
  size_t slots, experts, sharing;
  // Where it is not null, it runs the backward products of large experts, which are then in bf16.
  const Backward16Kernels* in16Bits = nullptr;
};

// `stack` holds the experts' matrices one below the other. y [slots, outputs of an expert] = x Wᵀ + addend (or null)
void expertLinear(const Kernels&, Workers&, float* y, const float* x, Matrix stack, const Assignment&,
                  const float* addend);
// dx [slots / sharing, inputs] = dy W
void expertLinearInputGrad(const Kernels&, Workers&, float* dx, const float* dy, Matrix stack, const Assignment&);
// dw [outputs of all experts, inputs] += dyᵀ x
void expertLinearWeightGrad(const Kernels&, Workers&, float* dw, const float* dy, const float* x, size_t outputs,
                            size_t inputs, const Assignment&);

// The first two with LoRA, on the CPU alone. `lora` stacks the experts' adapters, and an expert has whole panels.
// narrow [slots, narrowWidth] is kept for the backward pass, which adds into dDown and dUp.
void adaptedExpertLinear(const Kernels&, Workers&, float* y, float* narrow, const float* x, Matrix stack,
                         const Adapter& lora, const Assignment&);
void adaptedExpertLinearGrad(const Kernels&, Workers&, float* dx, float* dDown, float* dUp, const float* dy,
                             const float* narrow, const float* x, Matrix stack, const Adapter& lora, const Assignment&);

}  // namespace temperkit
