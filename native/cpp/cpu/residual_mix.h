// Attention Residuals: a layer reads a softmax-weighted mixture of earlier blocks' sums, in place of their total.
#pragma once

#include "../gates.h"
#include "norm.h"

namespace temperkit::ISA {

// One row's mixture, in scratch memory. The backward pass computes it again.
struct MixedRow {
  const ResidualMix& mix;
  // query ∘ keyGain
  const float* probe;
  // For each value: its inverse RMS, its score, its weight, and a spare number.
  float *scales, *scores, *weights, *spare, *mixture;

  static size_t floats(const ResidualMix& mix) { return 4 * roundUp(mix.count, kLine) + roundUp(mix.width, kLine); }
  MixedRow(const ResidualMix& of, const float* withProbe, float* scratch) : mix(of), probe(withProbe) {
    const size_t each = roundUp(of.count, kLine);
    std::memset(scratch, 0, 4 * each * sizeof(float));
    scales = scratch;
    scores = scratch + each;
    weights = scratch + 2 * each;
    spare = scratch + 3 * each;
    mixture = scratch + 4 * each;
  }

  // Gives the mixture's inverse RMS.
  float compute(size_t row) const {
    const size_t width = mix.width, at = row * width;
    const auto inverse = [&](Vec squares) {
      return 1.0f / __builtin_sqrtf(sumOf(squares) / static_cast<float>(width) + mix.epsilon);
    };
    float top = -INFINITY, total = 0;
    for (size_t source = 0; source < mix.count; source++) {
      Vec squares{}, products{};
      forVectors(width, [&](size_t i, size_t n) {
        const Vec value = load(mix.values[source] + at + i, n);
        squares = fma(value, value, squares);
        products = fma(value, load(probe + i), products);
      });
      scales[source] = inverse(squares);
      scores[source] = sumOf(products) * scales[source];
      top = scores[source] > top ? scores[source] : top;
    }
    for (size_t i = 0; i < mix.count; i += kLanes) store(weights + i, exp(load(scores + i) - top));
    for (size_t source = 0; source < mix.count; source++) total += weights[source];
    for (size_t source = 0; source < mix.count; source++) weights[source] /= total;
    Vec squares{};
    forVectors(width, [&](size_t i, size_t n) {
      Vec sum{};
      for (size_t source = 0; source < mix.count; source++) {
        sum = fma(load(mix.values[source] + at + i, n), splat(weights[source]), sum);
      }
      store(mixture + i, sum);
      squares = fma(sum, sum, squares);
    });
    return inverse(squares);
  }
};

inline const float* probeOf(float* out, const ResidualMix& mix) {
  forVectors(mix.width, [&](size_t i, size_t n) { store(out + i, load(mix.query + i, n) * load(mix.keyGain + i, n)); });
  return out;
}

constexpr size_t kMixTaskRows = 32;

inline void mixResiduals(Workers& workers, float* y, const ResidualMix& mix) {
  const float* probe = probeOf(workers.shared(roundUp(mix.width, kLine)), mix);
  workers.reserve(MixedRow::floats(mix));
  workers.run(divideUp(mix.rows, kMixTaskRows), mix.rows * mix.width * mix.count * 8, [&](size_t task, float* scratch) {
    const MixedRow mixed(mix, probe, scratch);
    for (size_t row = task * kMixTaskRows; row < least(mix.rows, (task + 1) * kMixTaskRows); row++) {
      const float scale = mixed.compute(row);
      forVectors(mix.width, [&](size_t i, size_t n) {
        const Vec value = load(mixed.mixture + i);
        store(y + row * mix.width + i, mix.gain ? value * scale * load(mix.gain + i, n) : value, n);
      });
    }
  });
}

// Replaces the mixture with its gradient.
inline void throughMixNorm(float* mixture, float* dGain, const float* dy, float scale, const ResidualMix& mix) {
  if (!mix.gain) return forVectors(mix.width, [&](size_t i, size_t n) { store(mixture + i, load(dy + i, n)); });
  Vec along{};
  forVectors(mix.width, [&](size_t i, size_t n) {
    const Vec product = load(dy + i, n) * (load(mixture + i) * scale);
    store(dGain + i, load(dGain + i) + product);
    along = fma(product, load(mix.gain + i, n), along);
  });
  const float radial = sumOf(along) / static_cast<float>(mix.width) * scale;
  forVectors(mix.width, [&](size_t i, size_t n) {
    store(mixture + i, (load(dy + i, n) * load(mix.gain + i, n) - load(mixture + i) * radial) * scale);
  });
}

inline void mixResidualsGrad(Workers& workers, const ResidualMixGrads& grads, const float* dy, const ResidualMix& mix) {
  // Each task sums its own share of the probe's and the gain's gradients, and the shares are added in order.
  const size_t width = mix.width, padded = roundUp(width, kLine), tasks = divideUp(mix.rows, kMixTaskRows);
  if (tasks == 0) return;
  float* shares = workers.shared((2 * tasks + 1) * padded);
  const float* probe = probeOf(shares + 2 * tasks * padded, mix);
  workers.reserve(MixedRow::floats(mix));
  workers.run(tasks, mix.rows * width * mix.count * 16, [&](size_t task, float* scratch) {
    const MixedRow mixed(mix, probe, scratch);
    float *dProbe = shares + 2 * task * padded, *dMixture = mixed.mixture, *dWeights = mixed.spare;
    std::memset(dProbe, 0, 2 * padded * sizeof(float));
    for (size_t row = task * kMixTaskRows; row < least(mix.rows, (task + 1) * kMixTaskRows); row++) {
      const size_t at = row * width;
      throughMixNorm(mixed.mixture, dProbe + padded, dy + at, mixed.compute(row), mix);
      float mean = 0;
      for (size_t source = 0; source < mix.count; source++) {
        dWeights[source] = dot(dMixture, mix.values[source] + at, width);
        mean += mixed.weights[source] * dWeights[source];
      }
      for (size_t source = 0; source < mix.count; source++) {
        const float weight = mixed.weights[source], scale = mixed.scales[source];
        const Vec dProduct = splat(weight * (dWeights[source] - mean) * scale);
        const float radial = mixed.scores[source] * scale / static_cast<float>(width);
        forVectors(width, [&](size_t i, size_t n) {
          const Vec value = load(mix.values[source] + at + i, n);
          store(dProbe + i, fma(value, dProduct, load(dProbe + i)));
          const Vec direct = load(dMixture + i) * weight;
          store(grads.values[source] + at + i, fma(load(probe + i) - value * radial, dProduct, direct), n);
        });
      }
    }
  });
  for (size_t task = 1; task < tasks; task++) addInto(shares, shares + 2 * task * padded, 2 * padded);
  for (size_t i = 0; i < width; i++) {
    if (grads.query) grads.query[i] += shares[i] * mix.keyGain[i];
    if (grads.keyGain) grads.keyGain[i] += shares[i] * mix.query[i];
  }
  if (grads.gain) addInto(grads.gain, shares + padded, width);
}

}  // namespace temperkit::ISA
