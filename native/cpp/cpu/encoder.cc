#include "../encoder.h"

#include "../gates.h"
#include "activations.h"
#include "attention.h"

namespace temperkit::ISA {
namespace {

void layerNorm(Workers& workers, float* y, const float* x, LayerNorm norm) {
  const size_t width = norm.width;
  forRanges(workers, norm.rows, width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = x + row * width;
      float* out = y + row * width;
      Vec sum{};
      forVectors(width, [&](size_t i, size_t n) { sum += load(in + i, n); });
      const float mean = sumOf(sum) / static_cast<float>(width);
      forVectors(width, [&](size_t i, size_t n) { store(out + i, load(in + i, n) - mean, n); });
      const float scale = 1 / __builtin_sqrtf(dot(out, out, width) / static_cast<float>(width) + norm.epsilon);
      forVectors(width, [&](size_t i, size_t n) {
        store(out + i, fma(load(out + i, n) * scale, load(norm.gain + i, n), load(norm.bias + i, n)), n);
      });
    }
  });
}

void gelu(Workers& workers, float* y, const float* x, size_t count) {
  forRanges(workers, count, 2, [&](size_t begin, size_t end) {
    forVectors(end - begin, [&](size_t i, size_t n) __attribute__((always_inline)) {
      const Vec value = load(x + begin + i, n);
      store(y + begin + i, value * sigmoid(value * (value * value * kGeluCubic + kGeluLinear)), n);
    });
  });
}

// A task is some of one head's queries. A thread's tasks mostly share their head, which it then gathers only once.
void fullAttention(Workers& workers, float* y, const float* qkv, Attention heads, size_t tokens) {
  const size_t padded = roundUp(tokens, kPageTokens), gathered = padded * heads.padded();
  const size_t runs = divideUp(tokens, kQueryBlock), work = tokens * tokens * heads.stride();
  workers.reserve(padded + 2 * gathered + attendFloats(heads, padded));
  workers.runInTurn(runs * heads.keys, work, [&](size_t task, size_t previous, float* scratch) {
    const size_t head = task / runs, first = task % runs * kQueryBlock;
    float *keys = scratch + padded, *values = keys + gathered;
    if (previous / runs != head) {
      const Path all(scratch, tokens);
      all.gatherColumns(keys, qkv + heads.keyOffset(head), heads);
      all.gatherRows(values, qkv + heads.valueOffset(head), heads);
    }
    const Run run{first, least(kQueryBlock, tokens - first), first};
    attend(y, nullptr, qkv, heads, head, run, Consecutive{keys, heads.halfPageWords()},
           Consecutive{values, heads.halfPageWords()}, values + gathered, tokens);
  });
}

}  // namespace

extern const EncoderKernels encoderKernels;
const EncoderKernels encoderKernels = {layerNorm, gelu, fullAttention};

}  // namespace temperkit::ISA
