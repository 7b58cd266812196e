// The later steps of an unrolled draft head. A warp takes a row's key head, whose queries all add into its gradient.
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// Where one query and its added key lie.
struct Pairing {
  size_t slot, query, key, value;
};

__device__ Pairing pairingOf(const Heads& heads, const int32_t* anchors, size_t item, size_t member) {
  const size_t row = item / heads.keys, keyHead = item % heads.keys, head = keyHead * heads.group() + member;
  return {anchors[row] * heads.queries + head, anchors[row] * heads.stride() + head * heads.size,
          row * heads.stride() + heads.keyOffset(keyHead), row * heads.stride() + heads.valueOffset(keyHead)};
}

void addKeys(Workers& workers, float* y, float* logSums, const float* qkv, const float* later, Heads heads,
             Anchors hostAnchors) {
  Call call(workers);
  const int32_t* anchors = call.upload(hostAnchors.rows, hostAnchors.count);
  const float scale = 1 / std::sqrt(static_cast<float>(heads.size));
  forEachWarp(call, hostAnchors.count * heads.keys, [=] __device__(size_t item) {
    for (size_t member = 0; member < heads.group(); member++) {
      const Pairing p = pairingOf(heads, anchors, item, member);
      const float score = scale * warpDot(qkv + p.query, later + p.key, heads.size), before = logSums[p.slot];
      const float top = fmaxf(score, before), old = expf(before - top), added = expf(score - top);
      float* out = y + p.slot * heads.size;
      for (size_t i = lane(); i < heads.size; i += kWarp)
        out[i] = (out[i] * old + later[p.value + i] * added) / (old + added);
      __syncwarp();
      if (lane() == 0) logSums[p.slot] = top + logf(old + added);
    }
  });
}

void addKeysGrad(Workers& workers, float* dqkv, float* dLater, const float* dy, const float* y, const float* logSums,
                 const float* qkv, const float* later, Heads heads, Anchors hostAnchors) {
  Call call(workers);
  const int32_t* anchors = call.upload(hostAnchors.rows, hostAnchors.count);
  const size_t size = heads.size;
  const float scale = 1 / std::sqrt(static_cast<float>(size));
  forEachWarp(call, hostAnchors.count * heads.keys, [=] __device__(size_t item) {
    for (size_t member = 0; member < heads.group(); member++) {
      const Pairing p = pairingOf(heads, anchors, item, member);
      const float* incoming = dy + p.slot * size;
      const float weight = expf(scale * warpDot(qkv + p.query, later + p.key, size) - logSums[p.slot]);
      const float dWeight = warpDot(incoming, later + p.value, size), mean = warpDot(incoming, y + p.slot * size, size);
      const float dProduct = scale * weight * (dWeight - mean);
      for (size_t i = lane(); i < size; i += kWarp) {
        dqkv[p.query + i] += later[p.key + i] * dProduct;
        dLater[p.key + i] += qkv[p.query + i] * dProduct;
        dLater[p.value + i] += incoming[i] * weight;
      }
    }
  });
}

}  // namespace

const UnrolledKernels unrolledKernels = {addKeys, addKeysGrad};

}  // namespace temperkit::cuda
