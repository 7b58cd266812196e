// From logits to log-probabilities, and to a draft's loss. A block takes a row.
#include "softmax.h"
#include "tables.h"

namespace temperkit::cuda {

void logprobs(Workers& workers, float* hostOut, const float* logits, const int32_t* hostTargets,
              const float* hostTemperatures, size_t rows, size_t size) {
  Call call(workers);
  const int32_t* targets = call.upload(hostTargets, rows);
  const float* temperatures = call.upload(hostTemperatures, rows);
  float* out = call.borrow<float>(rows);
  forEachRow(call, rows, size, [=] __device__(size_t row) {
    const Softmax softmax(logits + row * size, size, temperatures[row]);
    if (threadIdx.x == 0) out[row] = softmax.logprobOf(logits[row * size + targets[row]]);
  });
  call.read(hostOut, out, rows * sizeof(float));
}

void logprobsGrad(Workers& workers, float* dLogits, const float* logits, const int32_t* hostTargets,
                  const float* hostTemperatures, const float* hostWeights, size_t rows, size_t size) {
  Call call(workers);
  const int32_t* targets = call.upload(hostTargets, rows);
  const float *temperatures = call.upload(hostTemperatures, rows), *weights = call.upload(hostWeights, rows);
  forEachRow(call, rows, size, [=] __device__(size_t row) {
    const Softmax softmax(logits + row * size, size, temperatures[row]);
    const float weight = weights[row] * softmax.sharpness, scale = static_cast<float>(-weight / softmax.total);
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) {
      const float own = i == static_cast<size_t>(targets[row]) ? weight : 0;
      dLogits[row * size + i] = softmax.massOf(logits[row * size + i]) * scale + own;
    }
  });
}

void draftLoss(Workers& workers, float* hostAcceptances, float* dLogits, const float* logits, const float* targetLogits,
               const DraftLoss& loss) {
  Call call(workers);
  const size_t size = loss.size;
  const int32_t* targets = call.upload(loss.targets, loss.rows);
  const float *pivots = call.upload(loss.pivots, loss.rows), *weights = call.upload(loss.weights, loss.rows);
  const LossMixture mixture = loss.mixture;
  float* acceptances = call.borrow<float>(loss.rows);
  forEachRow(call, loss.rows, size, [=] __device__(size_t row) {
    const float *own = logits + row * size, *target = targetLogits + targets[row] * size;
    const Softmax draft(own, size), inside(target, size);
    const float toLogQ = draft.logprobOf(0), toLogP = pivots[row] - target[0];
    const Softmax overlap(size, 1, [&](size_t i) { return fminf(own[i] + toLogQ, target[i] + toLogP); });
    const float logAcceptance = -overlap.logprobOf(0), acceptance = expf(logAcceptance);
    if (threadIdx.x == 0) acceptances[row] = acceptance;
    if (!dLogits) return;

    const auto shareOf = [&](size_t i) {
      return own[i] + toLogQ < target[i] + toLogP ? expf(own[i] + toLogQ - logAcceptance) : 0;
    };
    float shares = 0;
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) shares += shareOf(i);
    shares = acrossBlock(shares);
    const float likelihood = mixture.likelihood + mixture.variation * acceptance, toInside = inside.logprobOf(0);
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) {
      const float q = expf(own[i] + toLogQ), divergence = mixture.divergence * (q - expf(target[i] + toInside));
      dLogits[row * size + i] = weights[row] * (likelihood * (q * shares - shareOf(i)) + divergence);
    }
  });
  call.read(hostAcceptances, acceptances, loss.rows * sizeof(float));
}

}  // namespace temperkit::cuda
