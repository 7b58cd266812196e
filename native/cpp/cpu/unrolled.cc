#include "../unrolled.h"

#include "simd.h"

namespace temperkit::ISA {
namespace {

// Where one query and its added key lie.
struct Pairing {
  size_t slot, query, key, value;
};

// A task takes whole rows, since the query heads of a group add into one key's gradient.
template <class Body>
void forPairings(Workers& workers, Heads heads, Anchors anchors, const Body& body) {
  forRanges(workers, anchors.count, heads.stride(), [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const size_t anchor = anchors.rows[row], own = row * heads.stride();
      for (size_t head = 0; head < heads.queries; head++) {
        body(Pairing{anchor * heads.queries + head, anchor * heads.stride() + head * heads.size,
                     own + heads.keyOffset(head / heads.group()), own + heads.valueOffset(head / heads.group())});
      }
    }
  });
}

// to = kept × to + scale × from
INLINE void blend(float* to, float kept, const float* from, float scale, size_t count) {
  forVectors(count, [&](size_t i, size_t n) {
    store(to + i, fma(load(from + i, n), splat(scale), load(to + i, n) * kept), n);
  });
}

void addKeys(Workers& workers, float* y, float* logSums, const float* qkv, const float* later, Heads heads,
             Anchors anchors) {
  const float scale = 1 / __builtin_sqrtf(static_cast<float>(heads.size));
  forPairings(workers, heads, anchors, [&](Pairing p) {
    const float score = scale * dot(qkv + p.query, later + p.key, heads.size), before = logSums[p.slot];
    const float top = score > before ? score : before;
    const float old = __builtin_expf(before - top), added = __builtin_expf(score - top), total = old + added;
    blend(y + p.slot * heads.size, old / total, later + p.value, added / total, heads.size);
    logSums[p.slot] = top + __builtin_logf(total);
  });
}

void addKeysGrad(Workers& workers, float* dqkv, float* dLater, const float* dy, const float* y, const float* logSums,
                 const float* qkv, const float* later, Heads heads, Anchors anchors) {
  const size_t size = heads.size;
  const float scale = 1 / __builtin_sqrtf(static_cast<float>(size));
  forPairings(workers, heads, anchors, [&](Pairing p) {
    const float* incoming = dy + p.slot * size;
    const float weight = __builtin_expf(scale * dot(qkv + p.query, later + p.key, size) - logSums[p.slot]);
    const float dScore = weight * (dot(incoming, later + p.value, size) - dot(incoming, y + p.slot * size, size));
    blend(dqkv + p.query, 1, later + p.key, scale * dScore, size);
    blend(dLater + p.key, 1, qkv + p.query, scale * dScore, size);
    blend(dLater + p.value, 1, incoming, weight, size);
  });
}

}  // namespace

extern const UnrolledKernels unrolledKernels;
const UnrolledKernels unrolledKernels = {addKeys, addKeysGrad};

}  // namespace temperkit::ISA
