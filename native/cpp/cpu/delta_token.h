// One token of one head of Kimi Delta Attention. The sampler and the trainer both run exactly this.
//
//   S ← diag(decay) S;   S ← S + β k (v − Sᵀk)ᵀ;   o = Sᵀq
//
// Vectors are padded with zeros, which stay zeros in the state.
#pragma once

#include "../delta.h"
#include "activations.h"
#include "norm.h"

namespace temperkit::ISA {

// The state is worked on in strips of this many vectors.
constexpr size_t kStrip = 4;

// Calls `body(column, vectors)` for each strip of `span` floats, with `vectors` a compile-time constant.
template <class Body>
INLINE void forStrips(size_t span, const Body& body) {
  for (size_t column = 0; column < span; column += kStrip * kLanes) {
    withConstant<kStrip>((span - column) / kLanes, [&](auto vectors) { body(column, vectors); });
  }
}

INLINE void prefetch(const float* from, size_t count) {
  for (size_t i = 0; i < count; i += kLine) __builtin_prefetch(from + i);
  __builtin_prefetch(from + count - 1);
}

// How many rows ahead a walk asks for its inputs. A head's share of each is too short for the processor to foresee.
constexpr size_t kRowsAhead = 3;

// Hands out consecutive pieces of scratch memory.
struct Carver {
  float* unused;
  float* operator()(size_t floats) { return (unused += floats) - floats; }
};

// The convolution's weights as [heads, taps, 3, padded], so that a tap is a vector.
inline const float* tapsByHead(float* out, const DeltaLayer& layer) {
  std::memset(out, 0, layer.heads * layer.tapWords() * sizeof(float));
  const float* from = layer.convolution;
  for (size_t part = 0; part < 3; part++) {
    for (size_t head = 0; head < layer.heads; head++) {
      float* to = out + head * layer.tapWords() + part * layer.padded();
      for (size_t i = 0; i < layer.size; i++) {
        for (size_t tap = 0; tap < layer.taps; tap++) to[tap * 3 * layer.padded() + i] = *from++;
      }
    }
  }
  return out;
}

// What the convolution reads: a head's query at each tap, the oldest first. Its key and value follow at `step`.
// Taps before `first` lie before the start of the sequence.
struct Window {
  const float* taps[kMostTaps];
  size_t first, step;
};

// A token after the convolution and the gates. It lives in `floats` of scratch.
struct DeltaToken {
  float *query, *key, *value, *decay, *scalars;

  static constexpr size_t floats(size_t padded) { return 4 * padded + kLine; }
  DeltaToken(float* at, size_t padded)
      : query(at), key(at + padded), value(at + 2 * padded), decay(at + 3 * padded), scalars(at + 4 * padded) {}

  // What the query (0) or the key (1) was multiplied by.
  float& scale(size_t part) const { return scalars[part]; }
  float& strength() const { return scalars[2]; }
};

struct DeltaHead {
  static constexpr float kLengthEpsilon = 1e-6f;

  const DeltaLayer layer;
  const size_t index, size, padded, span;
  const float* const weights;
  const float rate, queryScale;

  DeltaHead(const DeltaLayer& of, const float* taps, size_t head)
      : layer(of),
        index(head),
        size(of.size),
        padded(of.padded()),
        span(roundUp(of.size, kLanes)),
        weights(taps + head * of.tapWords()),
        rate(exp(splat(of.logRates[head]))[0]),
        queryScale(1.0f / __builtin_sqrtf(static_cast<float>(of.size))) {}

  // Where this head starts in a row of [tokens, width], and where its write strength is in `qkvb`.
  size_t at(size_t row) const { return row * layer.width() + index * size; }
  size_t strengthAt(size_t row) const { return row * layer.stride() + 3 * layer.width() + index; }

  template <class Float>
  INLINE void prefetchRow(DeltaRows<Float> rows, size_t row) const {
    for (size_t part = 0; part < 3; part++) {
      prefetch(rows.qkvb + row * layer.stride() + part * layer.width() + at(0), size);
    }
    prefetch(rows.qkvb + strengthAt(row), 1);
    prefetch(rows.forget + at(row), size);
    prefetch(rows.gate + at(row), size);
  }

  Window windowAt(const float* qkvb, const int32_t* parents, size_t row) const {
    Window window;
    window.first = layer.taps;
    window.step = layer.width();
    for (auto token = static_cast<int32_t>(row); token >= 0 && window.first > 0; token = parents[token]) {
      window.taps[--window.first] = qkvb + token * layer.stride() + index * size;
    }
    return window;
  }

  // With Slopes, also writes [5, padded]: SiLU's three slopes, the log of the decay, and that log's slope by `forget`.
  template <bool Slopes = false>
  void prepare(DeltaToken token, const Window& window, const float* forget, float strength,
               float* slopes = nullptr) const {
    Vec squares[3] = {};
    forVectors(size, [&](size_t i, size_t n) __attribute__((always_inline)) {
      Vec sums[3] = {};
      for (size_t tap = window.first; tap < layer.taps; tap++) {
        UNROLL for (size_t part = 0; part < 3; part++) {
          const Vec input = load(window.taps[tap] + part * window.step + i, n);
          sums[part] = fma(input, load(weights + (tap * 3 + part) * padded + i), sums[part]);
        }
      }
      UNROLL for (size_t part = 0; part < 3; part++) {
        const Vec open = sigmoid(sums[part]), silu = sums[part] * open;
        store(token.query + part * padded + i, silu);
        squares[part] = fma(silu, silu, squares[part]);
        if (Slopes) store(slopes + part * padded + i, fma(silu, 1.0f - open, open));
      }
    });
    forVectors(size, [&](size_t i, size_t n) __attribute__((always_inline)) {
      const Vec z = load(forget + i, n);
      const Vec open = layer.floor != 0 ? sigmoid(z * rate) : Slopes ? sigmoid(z) : Vec{};
      const Vec log = layer.floor != 0 ? open * layer.floor : softplus(z) * -rate;
      store(token.decay + i, exp(log));
      if (Slopes) {
        store(slopes + 3 * padded + i, log);
        store(slopes + 4 * padded + i, layer.floor != 0 ? log * (1.0f - open) * rate : open * -rate);
      }
    });
    token.strength() = sigmoid(splat(strength))[0];
    UNROLL for (size_t part = 0; part < 2; part++) {
      token.scale(part) = (part == 0 ? queryScale : 1.0f) / __builtin_sqrtf(sumOf(squares[part]) + kLengthEpsilon);
      copyScaled(token.query + part * padded, token.query + part * padded, token.scale(part), span);
    }
  }

  // Steps the state, and writes [4, padded]: v − Sᵀk, the output, and two vectors of its own.
  //
  // One pass reads the old state for both the key and the query, since o = (diag(decay) S)ᵀq + (k·q) β (v − Sᵀk).
  void advance(float* state, float* out, DeltaToken token) const {
    float *decayedKey = out + 2 * padded, *decayedQuery = out + 3 * padded;
    Vec products{};
    for (size_t i = 0; i < span; i += kLanes) {
      const Vec query = load(token.query + i), key = load(token.key + i), decay = load(token.decay + i);
      store(decayedKey + i, key * decay);
      store(decayedQuery + i, query * decay);
      products = fma(key, query, products);
    }
    const Vec overlap = splat(sumOf(products));
    const size_t rows = size, stride = padded;
    forStrips(span, [&](size_t column, auto constant) {
      constexpr size_t vectors = constant;
      Vec known[vectors] = {}, read[vectors] = {}, change[vectors];
      float* const strip = state + column;
      for (size_t i = 0; i < rows; i++) {
        const Vec key = splat(decayedKey[i]), query = splat(decayedQuery[i]);
        UNROLL for (size_t v = 0; v < vectors; v++) {
          const Vec old = load(strip + i * stride + v * kLanes);
          known[v] = fma(old, key, known[v]);
          read[v] = fma(old, query, read[v]);
        }
      }
      UNROLL for (size_t v = 0; v < vectors; v++) {
        const Vec error = load(token.value + column + v * kLanes) - known[v];
        change[v] = error * token.strength();
        store(out + column + v * kLanes, error);
        store(out + stride + column + v * kLanes, fma(change[v], overlap, read[v]));
      }
      const float *keys = token.key, *decays = token.decay;
      for (size_t i = 0; i < rows; i++) {
        const Vec key = splat(keys[i]), decay = splat(decays[i]);
        UNROLL for (size_t v = 0; v < vectors; v++) {
          float* cell = strip + i * stride + v * kLanes;
          store(cell, fma(key, change[v], load(cell) * decay));
        }
      }
    });
  }

  // y = sigmoid(gate) × RMSNorm(output)
  void emit(float* y, const float* output, const float* gate) const {
    const float scale = inverseRms(output, size, layer.epsilon);
    forVectors(size, [&](size_t i, size_t n) __attribute__((always_inline)) {
      store(y + i, load(output + i) * scale * load(layer.gain + i, n) * sigmoid(load(gate + i, n)), n);
    });
  }
};

// Walks a tree's rows in order, calling `step(row)` with `state` as the row's parent left it.
// `state` is followed by room for the forest's slots.
template <class Step>
void walkTree(const DeltaForest& forest, size_t tree, float* state, size_t floats, const Step& step) {
  const auto slot = [&](size_t row) { return state + (1 + forest.slots[row]) * floats; };
  std::memset(state, 0, floats * sizeof(float));
  for (size_t row = forest.firstRow(tree), end = forest.firstRow(tree + 1); row < end; row++) {
    const int32_t parent = forest.parents[row];
    if (parent >= 0 && parent + size_t{1} != row) std::memcpy(state, slot(parent), floats * sizeof(float));
    step(row);
    if (forest.slots[row] >= 0) std::memcpy(slot(row), state, floats * sizeof(float));
  }
}

}  // namespace temperkit::ISA
