// What only the CPU has, to make training faster and smaller. The arguments are trusted, as in kernels.h.
#pragma once

#include "kernels.h"

namespace temperkit {

// Backward products, as in kernels.h, with their operands rounded to 16 bits: bf16, or integers.
struct Backward16Kernels {
  // Whether this processor runs the others, and faster than those in f32.
  bool (*favored)();
  void (*inputGrad)(Workers&, float* dx, const float* dy, Matrix, size_t rows);
  void (*weightGrad)(Workers&, float* dw, const float* dy, const float* x, size_t rows, size_t outputs, size_t inputs);
  // The scores are recomputed in f32, and with integers all of it is. The size of a head is a multiple of 32.
  decltype(Kernels::attentionGrad) attentionGrad;
  // As `probeArithmetic`.
  double (*probe)(Workers&, size_t rounds);
};

// LoRA's matrices, in f32: down [rank, inputs] and up [outputs, rank]. Inputs and outputs are multiples of 16.
struct Adapter {
  Matrix down, up;
  float scale;
  // Where `down` stacks several, this one's first row. It is a multiple of the rank, which then divides 16 or is a
  // multiple of it. A row of `narrow` holds whole lines of that stack's outputs.
  size_t first = 0;

  constexpr size_t rank() const { return up.inputs; }
  constexpr size_t narrowWidth() const { return roundUp(rank(), kLine); }
};

struct AdapterKernels {
  // narrow [rows, narrowWidth] = scale × x downᵀ, and y += narrow upᵀ
  void (*add)(Workers&, float* y, float* narrow, const float* x, const Adapter&, size_t rows);
  // Adds into dx, dDown and dUp.
  void (*addGrad)(Workers&, float* dx, float* dDown, float* dUp, const float* dy, const float* narrow, const float* x,
                  const Adapter&, size_t rows);
};

enum class Slot { master, mean, variance };

// A block of a whole panel of moments: a byte each, and an exponent for each output.
constexpr size_t kMomentBlockWords = kPanel * (kBlock + 1) / sizeof(float);

constexpr size_t compactWords(const Matrix& w, Slot slot) {
  return slot == Slot::master ? w.words() : w.panels() * (w.inputs / kBlock) * kMomentBlockWords;
}

// A bf16 matrix whose masters take 2 further bytes a weight, and each moment about 1 (see cpu/compact.cc).
struct CompactKernels {
  // These move whole panels of one slot, from and to `values` [count, inputs]. Writing gives how many weights changed.
  size_t (*write)(Workers&, Matrix, Slot, float* state, const float* values, size_t first, size_t count);
  void (*read)(Workers&, Matrix, Slot, const float* state, float* values, size_t first, size_t count);
  // As in kernels.h. It also packs the weights, and gives how many changed. `seed` decides how moments are rounded.
  size_t (*adamw)(Workers&, Matrix, float* remainders, float* mean, float* variance, float* gradient, const AdamW&,
                  uint32_t seed);
};

struct TrainingKernels {
  const AdapterKernels* adapter;
  // The first that is favored, or null.
  const Backward16Kernels* (*backward16)();
  const CompactKernels* compact;
  // As `probeArithmetic`, for the products of int8.
  double (*probeInt8)(Workers&, size_t rounds);
};

}  // namespace temperkit
