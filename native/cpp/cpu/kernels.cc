// Compiled once for each instruction set, with ISA as its name.
#include "../training.h"
#include "attention_grad.h"
#include "draft_loss.h"
#include "elementwise.h"
#include "linear.h"
#include "logprobs.h"
#include "norm.h"
#include "optimizer.h"
#include "probes.h"
#include "quantize.h"

#define QUOTE(name) #name
#define NAME_OF(macro) QUOTE(macro)

namespace temperkit {
extern const CompoundKernels hostCompoundKernels;
extern const MemoryKernels hostMemoryKernels;
}  // namespace temperkit

namespace temperkit::ISA {

extern const AdapterKernels adapterKernels;
extern const Backward16Kernels bf16Kernels, int16Kernels;
extern const CompactKernels compactKernels;
extern const ConvolutionKernels convolutionKernels;
extern const DeltaKernels deltaKernels;
extern const EncoderKernels encoderKernels;
extern const GateKernels gateKernels;
extern const RoutingKernels routingKernels;
extern const SmallKernels smallKernels;
extern const UnrolledKernels unrolledKernels;

static const Backward16Kernels* backward16() {
  return bf16Kernels.favored() ? &bf16Kernels : int16Kernels.favored() ? &int16Kernels : nullptr;
}

static const TrainingKernels trainingKernels = {&adapterKernels, backward16, &compactKernels, probeInt8};

extern const Kernels kernels;
// clang-format off
const Kernels kernels = {
    NAME_OF(ISA),
    pack, quantize, writeCodes, readCodes, roundToMxfp8,
    unpack, linear, linearInputGrad, linearWeightGrad,
    scaleAdd, addRows, rmsNorm, rmsNormGrad, swiglu, swigluGrad, rotate,
    attention, attentionGrad<PlainProducts>, cachedAttention,
    logprobs, logprobsGrad, sample, draftLoss,
    sumOfSquares, adamw,
    probeArithmetic, probeBandwidth,
    &hostCompoundKernels,
    &convolutionKernels,
    &deltaKernels,
    &encoderKernels,
    &gateKernels,
    &hostMemoryKernels,
    &routingKernels,
    &smallKernels,
    &trainingKernels,
    &unrolledKernels,
    nullptr,
};
// clang-format on

}  // namespace temperkit::ISA
