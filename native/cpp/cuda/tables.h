// The kernels that one file of the CUDA device defines for another. Each does what its namesake in ../kernels.h says.
#pragma once

#include <type_traits>

#include "../compound.h"
#include "../convolution.h"
#include "../delta.h"
#include "../draft_loss.h"
#include "../encoder.h"
#include "../gates.h"
#include "../gpu_kernels.h"
#include "../memory.h"
#include "../unrolled.h"

namespace temperkit::cuda {

// Declares a function with the type of a table's entry.
#define TEMPERKIT_KERNEL(table, name) std::remove_pointer_t<decltype(table::name)> name

TEMPERKIT_KERNEL(Kernels, pack);
TEMPERKIT_KERNEL(Kernels, quantize);
TEMPERKIT_KERNEL(Kernels, writeCodes);
TEMPERKIT_KERNEL(Kernels, readCodes);
TEMPERKIT_KERNEL(Kernels, roundToMxfp8);
TEMPERKIT_KERNEL(Kernels, unpack);
TEMPERKIT_KERNEL(Kernels, linear);
TEMPERKIT_KERNEL(Kernels, linearInputGrad);
TEMPERKIT_KERNEL(Kernels, linearWeightGrad);
TEMPERKIT_KERNEL(Kernels, scaleAdd);
TEMPERKIT_KERNEL(Kernels, addRows);
TEMPERKIT_KERNEL(Kernels, rmsNorm);
TEMPERKIT_KERNEL(Kernels, rmsNormGrad);
TEMPERKIT_KERNEL(Kernels, swiglu);
TEMPERKIT_KERNEL(Kernels, swigluGrad);
TEMPERKIT_KERNEL(Kernels, rotate);
TEMPERKIT_KERNEL(Kernels, attention);
TEMPERKIT_KERNEL(Kernels, attentionGrad);
TEMPERKIT_KERNEL(Kernels, cachedAttention);
TEMPERKIT_KERNEL(Kernels, logprobs);
TEMPERKIT_KERNEL(Kernels, logprobsGrad);
TEMPERKIT_KERNEL(Kernels, draftLoss);
TEMPERKIT_KERNEL(Kernels, sumOfSquares);
TEMPERKIT_KERNEL(Kernels, adamw);
TEMPERKIT_KERNEL(Kernels, probeArithmetic);
TEMPERKIT_KERNEL(Kernels, probeBandwidth);
TEMPERKIT_KERNEL(CompoundKernels, expertLinear);
TEMPERKIT_KERNEL(CompoundKernels, expertLinearInputGrad);
TEMPERKIT_KERNEL(CompoundKernels, expertLinearWeightGrad);
TEMPERKIT_KERNEL(CompoundKernels, muon);
TEMPERKIT_KERNEL(CompoundKernels, sampleWithin);
TEMPERKIT_KERNEL(GpuKernels, matrixWords);
TEMPERKIT_KERNEL(GpuKernels, tokenWords);
TEMPERKIT_KERNEL(GpuKernels, productInF32);
TEMPERKIT_KERNEL(DeltaKernels, backward);
TEMPERKIT_KERNEL(EncoderKernels, fullAttention);

#undef TEMPERKIT_KERNEL

extern const ConvolutionKernels convolutionKernels;
extern const DeltaKernels deltaKernels;
extern const EncoderKernels encoderKernels;
extern const GateKernels gateKernels;
extern const MemoryKernels memoryKernels;
extern const RoutingKernels routingKernels;
extern const UnrolledKernels unrolledKernels;

}  // namespace temperkit::cuda
