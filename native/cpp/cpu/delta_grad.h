// Kimi Delta Attention's backward pass. It keeps no token's state, and so needs three walks over a tree:
//
// 1. Backwards, carrying the state's gradient G. With the saved errors, that needs no state.
// 2. Forwards, building the state again, for the terms that need no G.
// 3. Backwards, for the decays. The gradient of a token's log decay is the sum of each row of G ∘ S, which equals
//    that of its children plus q ∘ dq − k ∘ (dk of walk 1) + k ∘ (dk of walk 2).
#pragma once

#include "delta_token.h"

namespace temperkit::ISA {

// Lane i is the sum of rows[i].
INLINE Vec sumsOf(Vec (&rows)[kLanes]) {
  UNROLL for (size_t half = kLanes / 2; half > 0; half /= 2) {
    UNROLL for (size_t i = 0; i < half; i++) {
      rows[i] =
          interleave<0>(rows[i], rows[i + half], LaneIndices{}) + interleave<1>(rows[i], rows[i + half], LaneIndices{});
    }
  }
  return rows[0];
}

// One head of one tree.
class DeltaGrad {
 public:
  // A task's share of the weights' gradients: the taps, the gain, then the log rate.
  static constexpr size_t shareFloats(const DeltaShape& shape) { return shape.tapWords() + shape.padded() + kLine; }
  static constexpr size_t scratchFloats(const DeltaShape& shape, const DeltaForest& forest) {
    return (1 + forest.slotCount) * shape.matrixWords() + 3 * shape.padded() +
           forest.largestTree * Record::floats(shape.padded());
  }

  DeltaGrad(const DeltaHead& head, const DeltaForest& forest, size_t tree, DeltaRows<float> out,
            DeltaRows<const float> in, float* share, float* scratch)
      : head_(head),
        forest_(forest),
        tree_(tree),
        begin_(forest.firstRow(tree)),
        end_(forest.firstRow(tree + 1)),
        out_(out),
        in_(in),
        share_(share),
        states_(scratch),
        spare_(scratch + (1 + forest.slotCount) * head.layer.matrixWords()),
        records_(spare_ + 3 * head.padded) {}

  void run(const float* dy, const float* saved) const {
    const size_t floats = head_.layer.matrixWords();
    const auto slot = [&](size_t row) { return states_ + (1 + forest_.slots[row]) * floats; };
    std::memset(share_, 0, shareFloats(head_.layer) * sizeof(float));
    std::memset(states_, 0, (1 + forest_.slotCount) * floats * sizeof(float));
    for (size_t row = end_; row-- > begin_;) {
      const size_t ahead = remaining(row, kRowsAhead);
      head_.prefetchRow(in_, remaining(ahead, head_.layer.taps - 1));
      head_.prefetchRow(out_, ahead);
      prefetch(dy + head_.at(ahead), head_.size);
      prefetch(saved + 2 * head_.at(ahead), 2 * head_.size);
      if (forest_.slots[row] >= 0) moveInto(states_, slot(row), floats);
      const Record record = recordOf(row);
      head_.prepare<true>(record, head_.windowAt(in_.qkvb, forest_.parents, row), in_.forget + head_.at(row),
                          in_.qkvb[head_.strengthAt(row)], record.slopes);
      const float* error = saved + 2 * head_.at(row);
      throughOutput(row, dy + head_.at(row), error + head_.size);
      throughUpdate(row, error);
      const int32_t parent = forest_.parents[row];
      if (parent >= 0 && parent + size_t{1} != row) moveInto(slot(parent), states_, floats);
    }
    walkTree(forest_, tree_, states_, floats, [&](size_t row) {
      throughState(row);
      throughConvolution(row);
    });
    throughDecays();
  }

 private:
  // What the walks hand on. The first turns `value` into the change β (v − Sᵀk).
  struct Record : DeltaToken {
    float *slopes, *logDecay, *logDecaySlope, *dOutput, *dKey, *dValue, *dLogDecay;

    static constexpr size_t floats(size_t padded) { return DeltaToken::floats(padded) + 9 * padded; }
    Record(float* at, size_t padded) : DeltaToken(at, padded) {
      Carver carve{at + DeltaToken::floats(padded)};
      slopes = carve(3 * padded);
      logDecay = carve(padded);
      logDecaySlope = carve(padded);
      dOutput = carve(padded);
      dKey = carve(padded);
      dValue = carve(padded);
      dLogDecay = carve(padded);
    }
  };

  Record recordOf(size_t row) const { return {records_ + (row - begin_) * Record::floats(head_.padded), head_.padded}; }

  static void moveInto(float* to, float* from, size_t floats) {
    addInto(to, from, floats);
    std::memset(from, 0, floats * sizeof(float));
  }

  static void addAt(float* to, Vec v) { store(to, load(to) + v); }

  void throughOutput(size_t row, const float* dy, const float* output) const {
    const Record record = recordOf(row);
    const size_t size = head_.size, at = head_.at(row);
    const float scale = inverseRms(output, size, head_.layer.epsilon);
    float* dGain = share_ + head_.layer.tapWords();
    Vec along{};
    forVectors(size, [&](size_t i, size_t n) __attribute__((always_inline)) {
      const Vec open = sigmoid(load(in_.gate + at + i, n)), gain = load(head_.layer.gain + i, n);
      const Vec dNormed = load(dy + i, n) * open, product = dNormed * (load(output + i, n) * scale);
      addAt(dGain + i, product);
      along = fma(product, gain, along);
      store(out_.gate + at + i, product * gain * (1.0f - open), n);
      store(record.dOutput + i, dNormed * gain);
    });
    const float radial = sumOf(along) / static_cast<float>(size) * scale;
    forVectors(size, [&](size_t i, size_t n) {
      store(record.dOutput + i, (load(record.dOutput + i) - load(output + i, n) * radial) * scale);
    });
  }

  // G += q dOutputᵀ;  dChange = Gᵀk;  dk = G change;  G ← diag(decay) (G − k dvᵀ)
  void throughUpdate(size_t row, const float* error) const {
    const Record record = recordOf(row);
    const size_t size = head_.size, span = head_.span, stride = head_.padded;
    const float strength = record.strength();
    Vec dStrength{};
    std::memset(record.dKey, 0, span * sizeof(float));
    forStrips(span, [&](size_t column, auto constant) {
      constexpr size_t vectors = constant;
      Vec dOutput[vectors], change[vectors], dValue[vectors], dChange[2][vectors] = {};
      float* const strip = states_ + column;
      UNROLL for (size_t v = 0; v < vectors; v++) dOutput[v] = load(record.dOutput + column + v * kLanes);
      // Two rows at a time, so that twice as many sums are under way.
      for (size_t i = 0; i < span; i += 2) {
        UNROLL for (size_t odd = 0; odd < 2; odd++) {
          const Vec query = splat(record.query[i + odd]), key = splat(record.key[i + odd]);
          UNROLL for (size_t v = 0; v < vectors; v++) {
            float* cell = strip + (i + odd) * stride + v * kLanes;
            const Vec sum = fma(query, dOutput[v], load(cell));
            store(cell, sum);
            dChange[odd][v] = fma(sum, key, dChange[odd][v]);
          }
        }
      }
      UNROLL for (size_t v = 0; v < vectors; v++) {
        const size_t at = column + v * kLanes;
        const Vec missed = load(error + at, size - at), total = dChange[0][v] + dChange[1][v];
        dStrength = fma(total, missed, dStrength);
        store(record.value + at, change[v] = missed * strength);
        store(record.dValue + at, dValue[v] = total * strength);
      }
      for (size_t first = 0; first < span; first += kLanes) {
        Vec dKey[kLanes] = {};
        UNROLL for (size_t i = 0; i < kLanes; i++) {
          const Vec key = splat(-record.key[first + i]), decay = splat(record.decay[first + i]);
          UNROLL for (size_t v = 0; v < vectors; v++) {
            float* cell = strip + (first + i) * stride + v * kLanes;
            const Vec gradient = load(cell);
            dKey[i] = fma(gradient, change[v], dKey[i]);
            store(cell, fma(key, dValue[v], gradient) * decay);
          }
        }
        addAt(record.dKey + first, sumsOf(dKey));
      }
    });
    out_.qkvb[head_.strengthAt(row)] = sumOf(dStrength) * strength * (1 - strength);
  }

  // Here the state is [value, key], so that no sum runs across lanes. Leaves dq, dk and dv in `spare_`.
  void throughState(size_t row) const {
    const Record record = recordOf(row);
    const size_t size = head_.size, stride = head_.padded;
    const Vec overlap = splat(dot(record.value, record.dOutput, head_.span));
    forStrips(head_.span, [&](size_t column, auto constant) {
      constexpr size_t vectors = constant;
      Vec dQuery[vectors] = {}, recalled[vectors] = {};
      float* const strip = states_ + column;
      for (size_t j = 0; j < size; j++) {
        const Vec dOutput = splat(record.dOutput[j]), dValue = splat(record.dValue[j]), change = splat(record.value[j]);
        UNROLL for (size_t v = 0; v < vectors; v++) {
          float* cell = strip + j * stride + v * kLanes;
          const Vec decayed = load(cell) * load(record.decay + column + v * kLanes);
          dQuery[v] = fma(decayed, dOutput, dQuery[v]);
          recalled[v] = fma(decayed, dValue, recalled[v]);
          store(cell, fma(load(record.key + column + v * kLanes), change, decayed));
        }
      }
      UNROLL for (size_t v = 0; v < vectors; v++) {
        const size_t at = column + v * kLanes;
        const Vec key = load(record.key + at), written = load(record.dKey + at);
        const Vec total = fma(key, overlap, dQuery[v]);
        store(record.dLogDecay + at, load(record.query + at) * total - key * (written + recalled[v]));
        store(spare_ + at, total);
        store(spare_ + stride + at, written - recalled[v]);
        store(spare_ + 2 * stride + at, load(record.dValue + at));
      }
    });
  }

  // Back through the unit lengths, SiLU and the convolution. A row is written before its descendants add to it.
  void throughConvolution(size_t row) const {
    const Record record = recordOf(row);
    const size_t padded = head_.padded, span = head_.span, taps = head_.layer.taps;
    const Window window = head_.windowAt(in_.qkvb, forest_.parents, row);
    for (size_t part = 0; part < 2; part++) {
      const float* unit = record.query + part * padded;
      float* gradient = spare_ + part * padded;
      const float radial = dot(unit, gradient, span) * (part == 0 ? static_cast<float>(head_.size) : 1.0f);
      for (size_t i = 0; i < span; i += kLanes) {
        store(gradient + i, (load(gradient + i) - load(unit + i) * radial) * record.scale(part));
      }
    }
    forVectors(head_.size, [&](size_t i, size_t n) __attribute__((always_inline)) {
      Vec dSums[3];
      UNROLL for (size_t part = 0; part < 3; part++) {
        dSums[part] = load(spare_ + part * padded + i) * load(record.slopes + part * padded + i);
      }
      for (size_t tap = window.first; tap < taps; tap++) {
        UNROLL for (size_t part = 0; part < 3; part++) {
          const float* input = window.taps[tap] + part * window.step + i;
          float* dInput = out_.qkvb + (input - in_.qkvb);
          const size_t weight = (tap * 3 + part) * padded + i;
          store(share_ + weight, fma(dSums[part], load(input, n), load(share_ + weight)));
          store(dInput, fma(dSums[part], load(head_.weights + weight), tap + 1 < taps ? load(dInput, n) : Vec{}), n);
        }
      }
    });
  }

  void throughDecays() const {
    Vec dLogRate{};
    for (size_t row = end_; row-- > begin_;) {
      const Record record = recordOf(row);
      const int32_t parent = forest_.parents[row];
      const size_t at = head_.at(row);
      if (parent >= 0) addInto(recordOf(parent).dLogDecay, record.dLogDecay, head_.span);
      forVectors(head_.size, [&](size_t i, size_t n) __attribute__((always_inline)) {
        // A root's state is empty, so all that its sum holds is rounding.
        const Vec dLog = parent < 0 ? Vec{} : load(record.dLogDecay + i);
        const Vec dForget = dLog * load(record.logDecaySlope + i);
        store(out_.forget + at + i, dForget, n);
        dLogRate += head_.layer.floor != 0 ? dForget * load(in_.forget + at + i, n) : dLog * load(record.logDecay + i);
      });
    }
    share_[head_.layer.tapWords() + head_.padded] = sumOf(dLogRate);
  }

  const DeltaHead head_;
  const DeltaForest& forest_;
  const size_t tree_, begin_, end_;
  const DeltaRows<float> out_;
  const DeltaRows<const float> in_;
  float *const share_, *const states_, *const spare_, *const records_;
};

}  // namespace temperkit::ISA
