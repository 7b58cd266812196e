// One token of one head of Kimi Delta Attention (see ../cpu/delta_token.h). A block takes a head, and a thread one of
// its features. Threads beyond the head's size hold zeros, and touch no memory.
#pragma once

#include "../delta.h"
#include "../gpu_kernels.h"
#include "launch.h"

namespace temperkit::cuda {

// Each block has its states in scratch memory, so only about as many run as a GPU holds at once.
constexpr size_t kMostDeltaBlocks = 512;

static_assert(kMostGpuHeadSize <= kThreads, "each feature has a thread");
inline unsigned deltaThreads(const DeltaShape& shape) { return threadsFor(shape.size); }

// This thread's feature, after the convolution and the gates. Parts 0, 1 and 2 are the query, the key and the value.
struct DeltaToken {
  float parts[3], slopes[3];
  // What the query and the key were multiplied by.
  float scales[2];
  float decay, strength;
};

// The log of a decay, and its slope by `forget`.
struct LogDecay {
  float value, slope;
};

// A whole token, for every thread to read.
struct SharedToken {
  float query[kThreads], key[kThreads], decay[kThreads];

  __device__ void publish(const DeltaToken& token) {
    __syncthreads();
    query[threadIdx.x] = token.parts[0];
    key[threadIdx.x] = token.parts[1];
    decay[threadIdx.x] = token.decay;
    __syncthreads();
  }
};

struct DeltaHead {
  const DeltaLayer& layer;
  const size_t index, size, feature;
  const bool isLive;
  const float rate;

  __device__ DeltaHead(const DeltaLayer& of, size_t head)
      : layer(of),
        index(head),
        size(of.size),
        feature(head * of.size + threadIdx.x),
        isLive(threadIdx.x < of.size),
        rate(expf(of.logRates[head])) {}

  // Where this feature is in [tokens, width], in a row of `qkvb`, and in `saved`.
  __device__ size_t at(size_t row) const { return row * layer.width() + feature; }
  __device__ size_t channel(size_t part) const { return part * layer.width() + feature; }
  __device__ size_t savedAt(size_t row) const { return 2 * (at(row) - threadIdx.x) + threadIdx.x; }
  __device__ size_t strengthAt() const { return 3 * layer.width() + index; }

  __device__ LogDecay logDecayOf(float forget) const {
    if (layer.floor == 0) return {-rate * (fmaxf(forget, 0) + log1pf(expf(-fabsf(forget)))), -rate * sigmoid(forget)};
    const float open = sigmoid(forget * rate);
    return {open * layer.floor, open * layer.floor * (1 - open) * rate};
  }

  // Calls `body(tap, row of qkvb)` for what the convolution reads at `row`, the newest first.
  template <class Body>
  __device__ void forTaps(const int32_t* parents, size_t row, const Body& body) const {
    auto token = static_cast<int32_t>(row);
    for (size_t tap = layer.taps; tap-- > 0 && token >= 0; token = parents[token]) body(tap, token * layer.stride());
  }

  // `sums` is what the convolution gave, and `qkvb` and `forget` are the token's own rows.
  __device__ DeltaToken prepare(const float (&sums)[3], const float* qkvb, const float* forget) const {
    constexpr float kLengthEpsilon = 1e-6f;
    DeltaToken token;
    for (size_t part = 0; part < 3; part++) {
      const float open = sigmoid(sums[part]);
      token.parts[part] = sums[part] * open;
      token.slopes[part] = token.parts[part] * (1 - open) + open;
    }
    for (size_t part = 0; part < 2; part++) {
      const float squares = acrossBlock(token.parts[part] * token.parts[part]) + kLengthEpsilon;
      token.scales[part] = 1 / sqrtf(part == 0 ? squares * static_cast<float>(size) : squares);
      token.parts[part] *= token.scales[part];
    }
    token.decay = isLive ? expf(logDecayOf(forget[feature]).value) : 0;
    token.strength = sigmoid(qkvb[strengthAt()]);
    return token;
  }

  __device__ DeltaToken prepareIn(DeltaRows<const float> in, const int32_t* parents, size_t row) const {
    float sums[3] = {};
    forTaps(parents, row, [&](size_t tap, size_t start) {
      for (size_t part = 0; part < 3 && isLive; part++) {
        sums[part] += in.qkvb[start + channel(part)] * layer.convolution[channel(part) * layer.taps + tap];
      }
    });
    return prepare(sums, in.qkvb + row * layer.stride(), in.forget + row * layer.width());
  }

  // Steps this thread's column of the state [key, value]. Gives v − Sᵀk, and the output before its norm.
  __device__ float2 advance(float* state, const DeltaToken& token) const {
    __shared__ SharedToken all;
    all.publish(token);
    if (!isLive) return {0, 0};
    float *column = state + threadIdx.x, known = 0, output = 0;
    for (size_t i = 0; i < size; i++) known += column[i * size] * all.decay[i] * all.key[i];
    const float error = token.parts[2] - known, change = error * token.strength;
    for (size_t i = 0; i < size; i++) {
      const float cell = column[i * size] * all.decay[i] + all.key[i] * change;
      column[i * size] = cell;
      output += cell * all.query[i];
    }
    return {error, output};
  }

  __device__ float inverseRms(float output) const {
    return 1 / sqrtf(acrossBlock(output * output) / static_cast<float>(size) + layer.epsilon);
  }

  // y = sigmoid(gate) × RMSNorm(output)
  __device__ void emit(float* y, const float* gate, size_t row, float output) const {
    const float scale = inverseRms(output);
    if (isLive) y[at(row)] = output * scale * layer.gain[threadIdx.x] * sigmoid(gate[at(row)]);
  }

  // This thread's column of a state, or zeros if `from` is null.
  __device__ void copyColumn(float* to, const float* from, size_t rows) const {
    for (size_t i = threadIdx.x; i < rows * size && isLive; i += size) to[i] = from ? from[i] : 0;
  }
};

// A DeltaForest on the device. `firstRows` ends with the count of tokens.
struct DeltaTrees {
  const int32_t *parents, *slots;
  const size_t* firstRows;
  // One for each head of each tree.
  size_t tasks, scratchFloats;
  float* scratch;

  DeltaTrees(Call& call, const DeltaForest& forest, const DeltaShape& shape)
      : parents(call.upload(forest.parents, forest.tokens)),
        slots(call.upload(forest.slots, forest.tokens)),
        tasks(forest.treeCount * shape.heads),
        scratchFloats((1 + forest.slotCount) * shape.size * shape.size) {
    std::vector<size_t> rows;
    for (size_t tree = 0; tree <= forest.treeCount; tree++) rows.push_back(forest.firstRow(tree));
    firstRows = call.upload(rows);
    scratch = call.borrow<float>(std::min(tasks, kMostDeltaBlocks) * scratchFloats);
  }

  // This block's state, and the one that waits for `row`'s other children.
  __device__ float* state() const { return scratch + blockIdx.x * scratchFloats; }
  __device__ float* slotOf(size_t row, size_t size) const { return state() + (1 + slots[row]) * size * size; }
  __device__ bool branches(size_t row) const { return parents[row] >= 0 && parents[row] + size_t{1} != row; }

  // Walks a tree's rows in order, calling `step(row)` with the state as the row's parent left it.
  template <class Step>
  __device__ void walk(const DeltaHead& head, size_t tree, const Step& step) const {
    head.copyColumn(state(), nullptr, head.size);
    for (size_t row = firstRows[tree]; row < firstRows[tree + 1]; row++) {
      if (branches(row)) head.copyColumn(state(), slotOf(parents[row], head.size), head.size);
      step(row);
      if (slots[row] >= 0) head.copyColumn(slotOf(row, head.size), state(), head.size);
    }
  }
};

}  // namespace temperkit::cuda
