// The layouts that bindings and kernels agree on. All sizes count 4-byte words.
#pragma once

#include <cstddef>
#include <cstdint>

namespace temperkit {

constexpr size_t divideUp(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t roundUp(size_t value, size_t multiple) { return divideUp(value, multiple) * multiple; }

// Floats in a cache line: the unit of padding.
constexpr size_t kLine = 16;
constexpr size_t kPanel = 32;
constexpr size_t kPageTokens = 16;

// In the formats of 4 and 8 bits, this many consecutive inputs share a scale.
constexpr size_t kBlock = 32;
// A block of a whole panel: half a byte a value, and a byte a scale.
constexpr size_t kMxfp4BlockWords = kPanel * (kBlock / 2 + 1) / sizeof(float);

enum class Precision { f32, bf16, mxfp4, int16, int8, int4, fp4 };
enum class ScaleRule { even, floor, rceil };

// The formats whose products round the activations to 8 bits (see cpu/blocks.h).
constexpr bool isBlocked(Precision precision) { return precision >= Precision::int8; }
constexpr bool roundsActivations(Precision precision) { return precision >= Precision::int16; }
// A block of a whole panel in int8, int4 or fp4: its codes, and a bf16 scale for each output.
constexpr size_t blockWords(size_t bits) { return kPanel * (kBlock * bits / 8 + 2) / sizeof(float); }

// Weights [outputs, inputs], packed as panels of 32 outputs. A panel is input-major, so a product streams it in order.
// In bf16 a word holds output j in its low half and output j + 16 in its high half. Padding is zero.
// In MXFP4 `inputs` is a multiple of 32, and each block of a panel carries its own scales (see cpu/mxfp4.h).
// In int16 a word holds two inputs of one output. A panel is two runs of 16 outputs, and then a scale for each output.
struct Matrix {
  float* data;
  Precision precision;
  size_t outputs, inputs;

  // What `count` inputs take of a panel.
  constexpr size_t wordsFor(size_t count) const {
    if (precision == Precision::mxfp4) return count / kBlock * kMxfp4BlockWords;
    if (isBlocked(precision)) return divideUp(count, kBlock) * blockWords(precision == Precision::int8 ? 8 : 4);
    return count * (precision == Precision::f32 ? kPanel : kPanel / 2);
  }
  constexpr size_t panelWords() const {
    return precision == Precision::int16 ? wordsFor(roundUp(inputs, kBlock)) + kPanel
                                         : wordsFor(roundUp(inputs, kLine));
  }
  constexpr size_t panels() const { return divideUp(outputs, kPanel); }
  constexpr size_t words() const { return panels() * panelWords(); }
  constexpr float* panel(size_t index) const { return data + index * panelWords(); }
};

// A token's row of `qkv` is its query heads, then its key heads, then its value heads.
// A cache page holds 16 tokens: for each key head, keys as [padded, 16], then values as [16, padded].
struct Heads {
  size_t queries, keys, size;

  constexpr size_t group() const { return queries / keys; }
  constexpr size_t stride() const { return (queries + 2 * keys) * size; }
  constexpr size_t keyOffset(size_t head) const { return (queries + head) * size; }
  constexpr size_t valueOffset(size_t head) const { return (queries + keys + head) * size; }
  constexpr size_t padded() const { return roundUp(size, kLine); }
  constexpr size_t halfPageWords() const { return kPageTokens * padded(); }
  constexpr size_t pageWords() const { return keys * 2 * halfPageWords(); }
};

// Causal attention. A token sees the last `window` tokens, itself included, and `scale` multiplies its scores.
struct Attention : Heads {
  size_t window;
  float scale;

  constexpr size_t firstSeen(size_t position) const { return position < window ? 0 : position + 1 - window; }
  // The tokens of the whole pages that lie before the window.
  constexpr size_t skipped(size_t position) const { return firstSeen(position) / kPageTokens * kPageTokens; }
};

// Consecutive rows of a batch that hold consecutive tokens of one sequence, the first of them at `position`.
struct Run {
  size_t row, count, position;
};

// A batch whose sequences share prefixes: each token names the one before it, or -1.
struct Forest {
  size_t tokens, longest;
  const int32_t* parents;
  const Run* runs;
  size_t runCount;
  // The first run of each tree, and then `runCount`.
  const size_t* trees;
  size_t treeCount;
};

// New tokens of sequences whose earlier tokens are in pages. `pages[i]` is the page table of `runs[i]`.
struct CachedBatch {
  size_t tokens, longest;
  const Run* runs;
  float* const* const* pages;
  size_t runCount;
  // Whether a sequence takes several runs, of which the later read what the earlier write.
  bool chained;
  // Only a GPU takes another size, which is a power of two.
  size_t pageTokens = kPageTokens;
};

// In each of `rows` rows of `stride` floats, `groups` slices of `width` floats from `offset` on.
struct Slices {
  size_t rows, stride, offset, groups, width;
};

// y = x / √(mean(x²) + epsilon) × (gainOffset + gain)
struct Norm {
  float epsilon, gainOffset;
};

struct AdamW {
  // `gradientScale` averages and clips; the corrections are 1 - beta^step.
  float learningRate, beta1, beta2, epsilon, weightDecay, gradientScale, correction1, correction2;
};

}  // namespace temperkit
