// Kimi Delta Attention over a forest and over caches. A task is one head of one tree, or of one sequence.
#include "delta_grad.h"

namespace temperkit::ISA {
namespace {

// In multiply-adds, with the exponentials counted in.
constexpr size_t tokenWork(const DeltaShape& shape) { return shape.width() * (4 * shape.size + 200); }
constexpr size_t stepFloats(const DeltaShape& shape) { return DeltaToken::floats(shape.padded()) + 4 * shape.padded(); }

void forward(Workers& workers, float* y, float* saved, DeltaRows<const float> in, const DeltaLayer& layer,
             const DeltaForest& forest) {
  const float* taps = tapsByHead(workers.shared(layer.heads * layer.tapWords()), layer);
  const size_t size = layer.size, padded = layer.padded();
  workers.reserve(stepFloats(layer) + (1 + forest.slotCount) * layer.matrixWords());
  workers.run(forest.treeCount * layer.heads, forest.tokens * tokenWork(layer), [&](size_t task, float* scratch) {
    const DeltaHead head(layer, taps, task % layer.heads);
    const DeltaToken token(scratch, padded);
    float *out = scratch + DeltaToken::floats(padded), *state = scratch + stepFloats(layer);
    walkTree(forest, task / layer.heads, state, layer.matrixWords(), [&](size_t row) {
      const size_t at = head.at(row), ahead = least(row + kRowsAhead, forest.tokens - 1);
      head.prefetchRow(in, ahead);
      prefetch(y + head.at(ahead), size);
      prefetch(saved + 2 * head.at(ahead), 2 * size);
      head.prepare(token, head.windowAt(in.qkvb, forest.parents, row), in.forget + at, in.qkvb[head.strengthAt(row)]);
      head.advance(state, out, token);
      head.emit(y + at, out + padded, in.gate + at);
      copyScaled(saved + 2 * at, out, 1.0f, size);
      copyScaled(saved + 2 * at + size, out + padded, 1.0f, size);
    });
  });
}

void addShare(DeltaWeightGrads grads, const float* share, const DeltaShape& shape, size_t head) {
  const size_t padded = shape.padded();
  if (grads.gain) addInto(grads.gain, share + shape.tapWords(), shape.size);
  if (grads.logRates) grads.logRates[head] += share[shape.tapWords() + padded];
  for (size_t part = 0; part < 3 && grads.convolution; part++) {
    float* to = grads.convolution + (part * shape.heads + head) * shape.size * shape.taps;
    for (size_t i = 0; i < shape.size; i++) {
      for (size_t tap = 0; tap < shape.taps; tap++) *to++ += share[(tap * 3 + part) * padded + i];
    }
  }
}

void backward(Workers& workers, DeltaRows<float> out, DeltaWeightGrads grads, const float* dy, const float* saved,
              DeltaRows<const float> in, const DeltaLayer& layer, const DeltaForest& forest) {
  const size_t tasks = forest.treeCount * layer.heads, each = DeltaGrad::shareFloats(layer);
  float* shares = workers.shared(tasks * each + layer.heads * layer.tapWords());
  const float* taps = tapsByHead(shares + tasks * each, layer);
  workers.reserve(DeltaGrad::scratchFloats(layer, forest));
  workers.run(tasks, 3 * forest.tokens * tokenWork(layer), [&](size_t task, float* scratch) {
    const DeltaHead head(layer, taps, task % layer.heads);
    DeltaGrad(head, forest, task / layer.heads, out, in, shares + task * each, scratch).run(dy, saved);
  });
  for (size_t task = layer.heads; task < tasks; task++) {
    addInto(shares + task % layer.heads * each, shares + task * each, each);
  }
  for (size_t head = 0; head < least(tasks, layer.heads); head++) addShare(grads, shares + head * each, layer, head);
}

// Copies one head's share of a token's inputs into a row of a page.
void keepInputs(float* kept, const float* qkvb, const float* forget, const DeltaHead& head) {
  const size_t at = head.at(0), width = head.layer.width();
  for (size_t part = 0; part < 3; part++) copyScaled(kept + part * width + at, qkvb + part * width + at, 1, head.size);
  kept[head.strengthAt(0)] = qkvb[head.strengthAt(0)];
  copyScaled(kept + head.layer.stride() + at, forget + at, 1, head.size);
}

// Puts a token into the ring of the convolution's inputs, and gives what the convolution then reads.
Window turnRing(float* ring, const float* qkvb, size_t position, const DeltaHead& head) {
  const size_t taps = head.layer.taps, padded = head.padded;
  size_t slot = position % taps;
  for (size_t part = 0; part < 3; part++) {
    copyScaled(ring + (slot * 3 + part) * padded, qkvb + part * head.layer.width() + head.at(0), 1, head.size);
  }
  Window window;
  window.first = remaining(taps, position + 1);
  window.step = padded;
  for (size_t tap = 0; tap < taps; tap++) {
    slot = slot + 1 == taps ? 0 : slot + 1;
    window.taps[tap] = ring + slot * 3 * padded;
  }
  return window;
}

void feedHead(float* y, DeltaRows<const float> in, const DeltaHead& head, const DeltaFeed& feed, float* scratch) {
  const DeltaLayer& layer = head.layer;
  const size_t offset = head.index * layer.headWords(), bytes = layer.headWords() * sizeof(float);
  const DeltaToken token(scratch, head.padded);
  float *out = scratch + DeltaToken::floats(head.padded), *state = feed.to + offset;
  if (!feed.from) {
    std::memset(state, 0, bytes);
  } else if (feed.from != feed.to) {
    std::memcpy(state, feed.from + offset, bytes);
  }
  // A decoding step finds the state cold.
  prefetch(state + layer.matrixWords(), layer.tapWords());
  prefetch(state, head.size * head.padded);
  for (size_t done = 0; done < feed.replayed + feed.count; done++) {
    const size_t position = feed.position + done, slot = position % kPageTokens, row = feed.row + done - feed.replayed;
    const DeltaPage page = feed.pages[position / kPageTokens - feed.position / kPageTokens];
    const bool isNew = done >= feed.replayed;
    float* kept = page.inputs ? page.inputs + slot * layer.pageRowWords() : nullptr;
    const float* qkvb = isNew ? in.qkvb + row * layer.stride() : kept;
    const float* forget = isNew ? in.forget + row * layer.width() : kept + layer.stride();
    head.prepare(token, turnRing(state + layer.matrixWords(), qkvb, position, head), forget + head.at(0),
                 qkvb[head.strengthAt(0)]);
    head.advance(state, out, token);
    if (isNew) head.emit(y + head.at(row), out + head.padded, in.gate + head.at(row));
    if (isNew && kept) keepInputs(kept, qkvb, forget, head);
    if (page.checkpoint && slot + 1 == kPageTokens) std::memcpy(page.checkpoint + offset, state, bytes);
  }
}

void cached(Workers& workers, float* y, DeltaRows<const float> in, const DeltaLayer& layer, const DeltaFeed* feeds,
            size_t count) {
  const float* taps = tapsByHead(workers.shared(layer.heads * layer.tapWords()), layer);
  size_t tokens = 0;
  for (size_t i = 0; i < count; i++) tokens += feeds[i].replayed + feeds[i].count;
  workers.reserve(stepFloats(layer));
  workers.run(count * layer.heads, tokens * tokenWork(layer), [&](size_t task, float* scratch) {
    feedHead(y, in, DeltaHead(layer, taps, task % layer.heads), feeds[task / layer.heads], scratch);
  });
}

}  // namespace

extern const DeltaKernels deltaKernels;
const DeltaKernels deltaKernels = {forward, backward, cached};

}  // namespace temperkit::ISA
