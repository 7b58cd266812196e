// Gated activations, products and Attention Residuals.
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

void situ(Workers& workers, float* y, const float* gateUp, size_t rows, size_t width, Situ bounds) {
  forEach(Call(workers), rows * width, [=] __device__(size_t i) {
    const size_t at = i + i / width * width;
    const float gate = bounds.gateBound * tanhf(gateUp[at] / bounds.gateBound) * sigmoid(gateUp[at]);
    y[i] = gate * bounds.upBound * tanhf(gateUp[at + width] / bounds.upBound);
  });
}

void situGrad(Workers& workers, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width,
              Situ bounds) {
  forEach(Call(workers), rows * width, [=] __device__(size_t i) {
    const size_t at = i + i / width * width;
    const float open = sigmoid(gateUp[at]), passed = dy[i] * open;
    const float a = tanhf(gateUp[at] / bounds.gateBound), b = tanhf(gateUp[at + width] / bounds.upBound);
    dGateUp[at] = passed * (b * bounds.upBound) * (a * bounds.gateBound * (1 - open) + 1 - a * a);
    dGateUp[at + width] = passed * a * bounds.gateBound * (1 - b * b);
  });
}

void geglu(Workers& workers, float* y, const float* gateUp, size_t rows, size_t width) {
  forEach(Call(workers), rows * width, [=] __device__(size_t i) {
    const size_t at = i + i / width * width;
    const float gate = gateUp[at];
    y[i] = gate * sigmoid(gate * (kGeluLinear + kGeluCubic * gate * gate)) * gateUp[at + width];
  });
}

void gegluGrad(Workers& workers, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width) {
  forEach(Call(workers), rows * width, [=] __device__(size_t i) {
    const size_t at = i + i / width * width;
    const float gate = gateUp[at], cubic = kGeluCubic * gate * gate, open = sigmoid(gate * (kGeluLinear + cubic));
    dGateUp[at] = dy[i] * gateUp[at + width] * (gate * open * (1 - open) * (kGeluLinear + 3 * cubic) + open);
    dGateUp[at + width] = dy[i] * gate * open;
  });
}

void multiply(Workers& workers, float* y, const float* a, const float* b, size_t count) {
  forEach(Call(workers), count, [=] __device__(size_t i) { y[i] = a[i] * b[i]; });
}

void sigmoidGate(Workers& workers, float* y, const float* x, const float* gate, size_t count) {
  forEach(Call(workers), count, [=] __device__(size_t i) { y[i] = x[i] * sigmoid(gate[i]); });
}

void sigmoidGateGrad(Workers& workers, float* dx, float* dGate, const float* dy, const float* x, const float* gate,
                     size_t count) {
  forEach(Call(workers), count, [=] __device__(size_t i) {
    const float open = sigmoid(gate[i]), passed = dy[i] * open;
    dGate[i] = passed * x[i] * (1 - open);
    dx[i] = passed;
  });
}

// One value's part in one row. `dProduct` is the gradient of value · query ∘ keyGain.
struct Source {
  float scale, score, weight, dProduct;
};

// Writes the mixture before its norm, and gives each row's sources. `mix.values` is on the device here.
Source* weighAndMix(Call& call, float* mixture, const ResidualMix& mix) {
  Source* all = call.borrow<Source>(mix.rows * mix.count);
  forEachBlock(call, mix.rows, threadsFor(mix.width), [=] __device__(size_t row) {
    Source* sources = all + row * mix.count;
    float top = -INFINITY, total = 0;
    for (size_t s = 0; s < mix.count; s++) {
      const float* value = mix.values[s] + row * mix.width;
      float squares = 0, products = 0;
      for (size_t i = threadIdx.x; i < mix.width; i += blockDim.x) {
        squares += value[i] * value[i];
        products += value[i] * (mix.query[i] * mix.keyGain[i]);
      }
      const float scale = 1 / sqrtf(acrossBlock(squares) / static_cast<float>(mix.width) + mix.epsilon);
      const float score = acrossBlock(products) * scale;
      top = fmaxf(top, score);
      if (threadIdx.x == 0) sources[s] = {scale, score, 0, 0};
    }
    if (threadIdx.x == 0) {
      for (size_t s = 0; s < mix.count; s++) total += expf(sources[s].score - top);
      for (size_t s = 0; s < mix.count; s++) sources[s].weight = expf(sources[s].score - top) / total;
    }
    __syncthreads();
    for (size_t at = row * mix.width + threadIdx.x; at < (row + 1) * mix.width; at += blockDim.x) {
      float sum = 0;
      for (size_t s = 0; s < mix.count; s++) sum += mix.values[s][at] * sources[s].weight;
      mixture[at] = sum;
    }
  });
  return all;
}

ResidualMix onDevice(Call& call, ResidualMix mix) {
  mix.values = call.upload(mix.values, mix.count);
  return mix;
}

Slices wholeRows(const ResidualMix& mix) { return {mix.rows, mix.width, 0, 1, mix.width}; }

void mixResiduals(Workers& workers, float* y, const ResidualMix& hostMix) {
  Call call(workers);
  const ResidualMix mix = onDevice(call, hostMix);
  weighAndMix(call, y, mix);
  if (mix.gain) rmsNorm(workers, y, y, mix.gain, wholeRows(mix), {mix.epsilon, 0});
}

void mixResidualsGrad(Workers& workers, const ResidualMixGrads& grads, const float* dy, const ResidualMix& hostMix) {
  Call call(workers);
  const ResidualMix mix = onDevice(call, hostMix);
  float* const* dValues = call.upload(grads.values, mix.count);
  float *mixture = call.borrow<float>(mix.rows * mix.width), *throughNorm = call.borrow<float>(mix.rows * mix.width);
  Source* all = weighAndMix(call, mixture, mix);
  if (mix.gain) rmsNormGrad(workers, throughNorm, grads.gain, dy, mixture, mix.gain, wholeRows(mix), {mix.epsilon, 0});
  const float* dMixture = mix.gain ? throughNorm : dy;

  forEachWarp(call, mix.rows * mix.count, [=] __device__(size_t item) {
    const size_t at = item / mix.count * mix.width, s = item % mix.count;
    const float* value = mix.values[s] + at;
    float along = 0;
    for (size_t i = lane(); i < mix.width; i += kWarp) along += dMixture[at + i] * (value[i] - mixture[at + i]);
    Source& source = all[item];
    const float dProduct = source.weight * acrossWarp(along) * source.scale;
    const float radial = source.score * source.scale / static_cast<float>(mix.width);
    for (size_t i = lane(); i < mix.width; i += kWarp) {
      dValues[s][at + i] =
          (mix.query[i] * mix.keyGain[i] - value[i] * radial) * dProduct + dMixture[at + i] * source.weight;
    }
    if (lane() == 0) source.dProduct = dProduct;
  });
  for (const bool isQuery : {true, false}) {
    const float* other = isQuery ? mix.keyGain : mix.query;
    addColumnSums(call, isQuery ? grads.query : grads.keyGain, mix.rows * mix.count, mix.width,
                  [=] __device__(size_t item, size_t i) -> float {
                    return mix.values[item % mix.count][item / mix.count * mix.width + i] * all[item].dProduct *
                           other[i];
                  });
  }
}

}  // namespace

const GateKernels gateKernels = {situ,        situGrad,        geglu,        gegluGrad,       multiply,
                                 sigmoidGate, sigmoidGateGrad, mixResiduals, mixResidualsGrad};

}  // namespace temperkit::cuda
