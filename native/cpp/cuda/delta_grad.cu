// Kimi Delta Attention's backward pass, in the three walks of ../cpu/delta_grad.h.
#include "delta_token.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// What the walks hand on, for one feature of one token.
struct Record {
  float dOutput, dKey, dValue, dLogDecay;
};

// A thread's view of one head of one tree.
struct Walker {
  const DeltaHead& head;
  const DeltaTrees& trees;
  const DeltaRows<float> out;
  const DeltaRows<const float> in;
  const float *dy, *saved;
  Record* records;
  // The tree's share of the convolution's gradient.
  float* dConvolution;
  float dGain = 0, dLogRate = 0;

  __device__ void moveInto(float* to, float* from) const {
    for (size_t i = threadIdx.x; i < head.size * head.size && head.isLive; i += head.size) {
      to[i] += from[i];
      from[i] = 0;
    }
  }

  // Gives the gradient of the output before its norm.
  __device__ float throughOutput(size_t row) {
    const bool isLive = head.isLive;
    const float output = isLive ? saved[head.savedAt(row) + head.size] : 0, scale = head.inverseRms(output);
    const float open = isLive ? sigmoid(in.gate[head.at(row)]) : 0, gain = isLive ? head.layer.gain[threadIdx.x] : 0;
    const float dNormed = isLive ? dy[head.at(row)] * open : 0, product = dNormed * output * scale;
    dGain += product;
    if (isLive) out.gate[head.at(row)] = product * gain * (1 - open);
    const float radial = acrossBlock(product * gain) / static_cast<float>(head.size) * scale;
    return (dNormed * gain - output * radial) * scale;
  }

  // G += q dOutputᵀ;  dChange = Gᵀk;  dk = G change;  G ← diag(decay) (G − k dvᵀ)
  __device__ void throughUpdate(size_t row, float dOutput) const {
    __shared__ SharedToken all;
    __shared__ float changes[kThreads];
    const DeltaToken token = head.prepareIn(in, trees.parents, row);
    all.publish(token);
    const size_t size = head.size, rows = head.isLive ? size : 0;
    const float error = head.isLive ? saved[head.savedAt(row)] : 0;
    float *column = trees.state() + threadIdx.x, dChange = 0, dKey = 0;
    for (size_t i = 0; i < rows; i++) {
      column[i * size] += all.query[i] * dOutput;
      dChange += column[i * size] * all.key[i];
    }
    changes[threadIdx.x] = error * token.strength;
    __syncthreads();
    for (size_t j = 0; j < rows; j++) dKey += trees.state()[threadIdx.x * size + j] * changes[j];
    __syncthreads();
    const float dValue = dChange * token.strength, dStrength = acrossBlock(dChange * error);
    for (size_t i = 0; i < rows; i++) column[i * size] = (column[i * size] - all.key[i] * dValue) * all.decay[i];
    if (head.isLive) records[head.at(row)] = {dOutput, dKey, dValue, 0};
    if (threadIdx.x > 0) return;
    out.qkvb[row * head.layer.stride() + head.strengthAt()] = dStrength * token.strength * (1 - token.strength);
  }

  // Here the state is [value, key], so that a thread still has a column to itself.
  __device__ void throughState(size_t row) const {
    __shared__ float dOutputs[kThreads], dValues[kThreads], changes[kThreads];
    const DeltaToken token = head.prepareIn(in, trees.parents, row);
    const Record record = head.isLive ? records[head.at(row)] : Record{};
    __syncthreads();
    dOutputs[threadIdx.x] = record.dOutput;
    dValues[threadIdx.x] = record.dValue;
    changes[threadIdx.x] = head.isLive ? saved[head.savedAt(row)] * token.strength : 0;
    __syncthreads();
    const float query = token.parts[0], key = token.parts[1];
    float *column = trees.state() + threadIdx.x, dQuery = 0, recalled = 0;
    for (size_t j = 0; j < head.size && head.isLive; j++) {
      const float decayed = column[j * head.size] * token.decay, cell = decayed + key * changes[j];
      column[j * head.size] = cell;
      dQuery += cell * dOutputs[j];
      recalled += decayed * dValues[j];
    }
    if (head.isLive) records[head.at(row)].dLogDecay = query * dQuery - key * (record.dKey + recalled);
    float gradients[] = {dQuery, record.dKey - recalled, record.dValue};
    throughConvolution(row, token, gradients);
  }

  // Back through the unit lengths, SiLU and the convolution. A row is written before its descendants add to it.
  __device__ void throughConvolution(size_t row, const DeltaToken& token, float (&gradients)[3]) const {
    for (size_t part = 0; part < 2; part++) {
      const float along = acrossBlock(token.parts[part] * gradients[part]);
      const float radial = part == 0 ? along * static_cast<float>(head.size) : along;
      gradients[part] = (gradients[part] - token.parts[part] * radial) * token.scales[part];
    }
    const size_t taps = head.layer.taps;
    head.forTaps(trees.parents, row, [&](size_t tap, size_t start) {
      for (size_t part = 0; part < 3 && head.isLive; part++) {
        const size_t input = start + head.channel(part), weight = head.channel(part) * taps + tap;
        const float dSum = gradients[part] * token.slopes[part];
        dConvolution[weight] += dSum * in.qkvb[input];
        out.qkvb[input] = dSum * head.layer.convolution[weight] + (tap + 1 < taps ? out.qkvb[input] : 0);
      }
    });
  }

  __device__ void throughDecay(size_t row) {
    const int32_t parent = trees.parents[row];
    // A root's state is empty, so all that its sum holds is rounding.
    const float dLog = parent < 0 ? 0 : records[head.at(row)].dLogDecay, forget = in.forget[head.at(row)];
    if (parent >= 0) records[head.at(parent)].dLogDecay += dLog;
    const LogDecay decay = head.logDecayOf(forget);
    out.forget[head.at(row)] = dLog * decay.slope;
    dLogRate += dLog * (head.layer.floor != 0 ? decay.slope * forget : decay.value);
  }

  __device__ void run(size_t tree) {
    const size_t begin = trees.firstRows[tree], end = trees.firstRows[tree + 1];
    head.copyColumn(trees.state(), nullptr, trees.scratchFloats / head.size);
    for (size_t row = end; row-- > begin;) {
      if (trees.slots[row] >= 0) moveInto(trees.state(), trees.slotOf(row, head.size));
      throughUpdate(row, throughOutput(row));
      if (trees.branches(row)) moveInto(trees.slotOf(trees.parents[row], head.size), trees.state());
    }
    trees.walk(head, tree, [&](size_t row) { throughState(row); });
    for (size_t row = end; head.isLive && row-- > begin;) throughDecay(row);
  }
};

void addRowsOf(Call& call, float* out, const float* shares, size_t rows, size_t columns) {
  addColumnSums(call, out, rows, columns,
                [=] __device__(size_t row, size_t column) -> float { return shares[row * columns + column]; });
}

}  // namespace

void backward(Workers& workers, DeltaRows<float> out, DeltaWeightGrads grads, const float* dy, const float* saved,
              DeltaRows<const float> in, const DeltaLayer& layer, const DeltaForest& forest) {
  Call call(workers);
  const DeltaTrees trees(call, forest, layer);
  const size_t taps = 3 * layer.width() * layer.taps;
  Record* records = call.borrow<Record>(forest.tokens * layer.width());
  float* dConvolutions = call.borrow<float>(forest.treeCount * taps);
  float *dGains = call.borrow<float>(trees.tasks * layer.size), *dLogRates = call.borrow<float>(trees.tasks);
  memoryKernels.zero(workers, dConvolutions, forest.treeCount * taps);
  const auto body = [=] __device__(size_t task) {
    const size_t tree = task / layer.heads;
    const DeltaHead head(layer, task % layer.heads);
    Walker walker{head, trees, out, in, dy, saved, records, dConvolutions + tree * taps};
    walker.run(tree);
    const float dLogRate = acrossBlock(walker.dLogRate);
    if (head.isLive) dGains[task * layer.size + threadIdx.x] = walker.dGain;
    if (threadIdx.x == 0) dLogRates[task] = dLogRate;
  };
  forEachBlock(call, trees.tasks, deltaThreads(layer), body, kMostDeltaBlocks);
  addRowsOf(call, grads.convolution, dConvolutions, forest.treeCount, taps);
  addRowsOf(call, grads.gain, dGains, trees.tasks, layer.size);
  addRowsOf(call, grads.logRates, dLogRates, forest.treeCount, layer.heads);
}

}  // namespace temperkit::cuda
