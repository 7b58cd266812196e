// The kernels of one instruction set, or of a GPU. They trust their arguments: the bindings have checked them.
//
// Outputs come first. Pointers marked "or null" are optional. Arrays are row-major. Activations, weights,
// gradients and the choices of experts are in the device's memory. Ids, codes, and single numbers that go with each row
// of logits are the host's.
#pragma once

#include "shapes.h"
#include "workers.h"

namespace temperkit {

// Families with a table and a translation unit of their own.
struct CompoundKernels;
struct ConvolutionKernels;
struct DeltaKernels;
struct EncoderKernels;
struct GateKernels;
struct GpuKernels;
struct MemoryKernels;
struct RoutingKernels;
struct SmallKernels;
struct TrainingKernels;
struct UnrolledKernels;

struct DraftLoss;

struct Kernels {
  const char* isa;

  // Packs values [count, inputs] from `first`, a multiple of 32, on. Gives how many packed values changed.
  size_t (*pack)(Workers&, Matrix, const float* values, size_t first, size_t count);
  // The same for MXFP4. A NaN or an infinity makes its block NaN.
  size_t (*quantize)(Workers&, Matrix, const float* values, size_t first, size_t count, ScaleRule);
  // Copy MXFP4 rows from and to a file's layout: codes [count, inputs / 2] and scales [count, inputs / 32].
  void (*writeCodes)(Workers&, Matrix, uint8_t* codes, uint8_t* scales, size_t first, size_t count);
  void (*readCodes)(Workers&, Matrix, uint8_t* codes, uint8_t* scales, size_t first, size_t count);
  // out = x as MXFP8 holds it
  void (*roundToMxfp8)(Workers&, float* out, const float* x, size_t blocks, ScaleRule);
  // out [count, inputs] = the matrix's rows `ids`
  void (*unpack)(Workers&, float* out, Matrix, const int32_t* ids, size_t count);
  // y [rows, outputs] = x Wᵀ + addend (or null) + bias (or null)
  void (*linear)(Workers&, float* y, const float* x, Matrix, size_t rows, const float* addend, const float* bias);
  // dx [rows, inputs] = dy W
  void (*linearInputGrad)(Workers&, float* dx, const float* dy, Matrix, size_t rows);
  // dw [outputs, inputs] += dyᵀ x
  void (*linearWeightGrad)(Workers&, float* dw, const float* dy, const float* x, size_t rows, size_t outputs,
                           size_t inputs);

  // out = scale x + y (or null)
  void (*scaleAdd)(Workers&, float* out, const float* x, const float* y, float scale, size_t count);
  // out[ids[i]] += x[i]
  void (*addRows)(Workers&, float* out, const float* x, const int32_t* ids, size_t count, size_t width);
  void (*rmsNorm)(Workers&, float* y, const float* x, const float* gain, Slices, Norm);
  // Sets the slices of dx, and adds into dGain (or null).
  void (*rmsNormGrad)(Workers&, float* dx, float* dGain, const float* dy, const float* x, const float* gain, Slices,
                      Norm);
  // y [rows, width] = silu(gate) up, where a row of gateUp is gate, then up
  void (*swiglu)(Workers&, float* y, const float* gateUp, size_t rows, size_t width);
  void (*swigluGrad)(Workers&, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width);
  // Rotates the first `rotated` features of each query and key by `sign` times the angles. A row of `table` is as wide,
  // and holds their cosines, then their sines.
  void (*rotate)(Workers&, float* out, const float* qkv, const float* table, size_t rows, Heads, size_t rotated,
                 float sign);

  // logSums [tokens, queries] is each softmax's log-normaliser, which the backward pass needs.
  void (*attention)(Workers&, float* y, float* logSums, const float* qkv, Attention, const Forest&);
  void (*attentionGrad)(Workers&, float* dqkv, const float* dy, const float* y, const float* logSums, const float* qkv,
                        Attention, const Forest&);
  // Appends the new keys and values to their pages, then attends. Bit for bit the same as `attention`.
  void (*cachedAttention)(Workers&, float* y, const float* qkv, Attention, const CachedBatch&);

  void (*logprobs)(Workers&, float* out, const float* logits, const int32_t* targets, const float* temperatures,
                   size_t rows, size_t vocabulary);
  // dLogits = weights × d logprob / d logits
  void (*logprobsGrad)(Workers&, float* dLogits, const float* logits, const int32_t* targets, const float* temperatures,
                       const float* weights, size_t rows, size_t vocabulary);
  // Inverts each row's distribution function at its draw from [0, 1). At temperature 0, takes the first maximum.
  // It is the CPU's part of `sampleWithin`, and null on a GPU.
  void (*sample)(Workers&, int32_t* ids, float* logprobs, const float* logits, const float* temperatures,
                 const double* draws, size_t rows, size_t vocabulary);
  // Gives each row's acceptance rate, and in dLogits (or null) the gradient of the weighted loss.
  void (*draftLoss)(Workers&, float* acceptances, float* dLogits, const float* logits, const float* targetLogits,
                    const DraftLoss&);

  double (*sumOfSquares)(Workers&, const float* x, size_t count);
  // Descends along the gradient, and zeroes it.
  void (*adamw)(Workers&, float* weights, float* mean, float* variance, float* gradient, size_t count, const AdamW&);

  // Probes of the machine's limits. Gives the floating-point operations done.
  double (*probeArithmetic)(Workers&, size_t rounds);
  void (*probeBandwidth)(Workers&, const float* x, size_t count, size_t streams);

  const CompoundKernels* compound;
  const ConvolutionKernels* convolution;
  const DeltaKernels* delta;
  const EncoderKernels* encoder;
  const GateKernels* gates;
  const MemoryKernels* memory;
  const RoutingKernels* routing;
  // These two are null on a GPU.
  const SmallKernels* small;
  const TrainingKernels* training;
  const UnrolledKernels* unrolled;
  // Null on a CPU.
  const GpuKernels* gpu;
};

// Those that this processor runs, the fastest first, ending in null.
const Kernels* const* supportedKernels();

}  // namespace temperkit
