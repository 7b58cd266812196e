// Compiled once for each instruction set, with ISA as its name.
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

extern const DeltaKernels deltaKernels;
extern const GateKernels gateKernels;
extern const RoutingKernels routingKernels;
extern const SmallKernels smallKernels;
extern const UnrolledKernels unrolledKernels;

extern const Kernels kernels;
// clang-format off
const Kernels kernels = {
    NAME_OF(ISA),
    pack, quantize, writeCodes, readCodes, roundToMxfp8,
    unpack, linear, linearInputGrad, linearWeightGrad,
    scaleAdd, addRows, rmsNorm, rmsNormGrad, swiglu, swigluGrad, rotate,
    attention, attentionGrad, cachedAttention,
    logprobs, logprobsGrad, sample, draftLoss,
    sumOfSquares, adamw,
    probeArithmetic, probeBandwidth,
    &hostCompoundKernels,
    &deltaKernels,
    &gateKernels,
    &hostMemoryKernels,
    &routingKernels,
    &smallKernels,
    &unrolledKernels,
};
// clang-format on

}  // namespace temperkit::ISA
