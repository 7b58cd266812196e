// From logits to log-probabilities, to tokens and to a draft's loss. A block takes a row.
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// A thread takes at least this many logits.
constexpr size_t kLogitsEach = 16;

struct Stored {
  const float* logits;

  __device__ float operator()(size_t i) const { return logits[i]; }
};

// The softmax of `logitAt(0)` to `logitAt(size - 1)`. Threads sum in f32 and are added up in f64, so that a large
// vocabulary's tail is not rounded away.
struct Softmax {
  float top = -INFINITY, sharpness;
  double total;

  template <class LogitAt>
  __device__ Softmax(size_t size, float temperature, const LogitAt& logitAt)
      : sharpness(temperature > 0 ? 1 / temperature : 1) {
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) top = fmaxf(top, logitAt(i));
    top = acrossBlock(top, Max{});
    float sum = 0;
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) sum += massOf(logitAt(i));
    total = acrossBlock<double>(sum);
  }

  __device__ Softmax(const float* logits, size_t size, float temperature = 1)
      : Softmax(size, temperature, Stored{logits}) {}

  __device__ float massOf(float logit) const { return expf((logit - top) * sharpness); }
  __device__ float logprobOf(float logit) const { return static_cast<float>((logit - top) * sharpness - log(total)); }
};

// The first of the largest.
__device__ size_t likeliest(const float* logits, size_t size, const Softmax& softmax) {
  unsigned fromEnd = 1;
  for (size_t i = threadIdx.x; i < size; i += blockDim.x) {
    if (logits[i] == softmax.top) fromEnd = Max{}(fromEnd, static_cast<unsigned>(size - i));
  }
  return size - acrossBlock(fromEnd, Max{});
}

// The first id at which the cumulative probability passes `draw`. If rounding leaves that just out of reach, the last
// possible id is taken. Thread 0 alone has the result.
__device__ size_t invert(const float* logits, size_t size, const Softmax& softmax, double draw) {
  __shared__ double masses[kThreads];
  const size_t each = divideUp(size, blockDim.x);
  double mass = 0;
  for (size_t i = threadIdx.x * each; i < least(size, (threadIdx.x + 1) * each); i++) mass += softmax.massOf(logits[i]);
  masses[threadIdx.x] = mass;
  __syncthreads();
  if (threadIdx.x > 0) return 0;
  double rest = draw * softmax.total;
  size_t share = 0, found = 0;
  for (size_t next = 0; next < blockDim.x && rest >= 0; next++) {
    if (masses[next] > 0) share = next;
    rest -= masses[next];
  }
  rest += masses[share];
  for (size_t i = share * each; i < least(size, (share + 1) * each) && rest >= 0; i++) {
    if (softmax.massOf(logits[i]) > 0) found = i;
    rest -= softmax.massOf(logits[i]);
  }
  return found;
}

}  // namespace

void logprobs(Workers& workers, float* hostOut, const float* logits, const int32_t* hostTargets,
              const float* hostTemperatures, size_t rows, size_t size) {
  Call call(workers);
  const int32_t* targets = call.upload(hostTargets, rows);
  const float* temperatures = call.upload(hostTemperatures, rows);
  float* out = call.borrow<float>(rows);
  forEachBlock(call, rows, threadsFor(size / kLogitsEach), [=] __device__(size_t row) {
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
  forEachBlock(call, rows, threadsFor(size / kLogitsEach), [=] __device__(size_t row) {
    const Softmax softmax(logits + row * size, size, temperatures[row]);
    const float weight = weights[row] * softmax.sharpness, scale = static_cast<float>(-weight / softmax.total);
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) {
      const float own = i == static_cast<size_t>(targets[row]) ? weight : 0;
      dLogits[row * size + i] = softmax.massOf(logits[row * size + i]) * scale + own;
    }
  });
}

void sample(Workers& workers, int32_t* hostIds, float* hostOut, const float* logits, const float* hostTemperatures,
            const double* hostDraws, size_t rows, size_t size) {
  Call call(workers);
  const float* temperatures = call.upload(hostTemperatures, rows);
  const double* draws = call.upload(hostDraws, rows);
  int32_t* ids = call.borrow<int32_t>(rows);
  float* out = call.borrow<float>(rows);
  forEachBlock(call, rows, threadsFor(size / kLogitsEach), [=] __device__(size_t row) {
    const float* own = logits + row * size;
    const Softmax softmax(own, size, temperatures[row]);
    const size_t id = temperatures[row] > 0 ? invert(own, size, softmax, draws[row]) : likeliest(own, size, softmax);
    if (threadIdx.x > 0) return;
    ids[row] = static_cast<int32_t>(id);
    out[row] = softmax.logprobOf(own[id]);
  });
  call.read(hostIds, ids, rows * sizeof(int32_t));
  call.read(hostOut, out, rows * sizeof(float));
}

void draftLoss(Workers& workers, float* hostAcceptances, float* dLogits, const float* logits, const float* targetLogits,
               const DraftLoss& loss) {
  Call call(workers);
  const size_t size = loss.size;
  const int32_t* targets = call.upload(loss.targets, loss.rows);
  const float *pivots = call.upload(loss.pivots, loss.rows), *weights = call.upload(loss.weights, loss.rows);
  const LossMixture mixture = loss.mixture;
  float* acceptances = call.borrow<float>(loss.rows);
  forEachBlock(call, loss.rows, threadsFor(size / kLogitsEach), [=] __device__(size_t row) {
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
