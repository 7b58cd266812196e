// Kimi Delta Attention over a forest and over caches.
#include "delta_token.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

void forward(Workers& workers, float* y, float* saved, DeltaRows<const float> in, const DeltaLayer& layer,
             const DeltaForest& forest) {
  Call call(workers);
  const DeltaTrees trees(call, forest, layer);
  const auto body = [=] __device__(size_t task) {
    const DeltaHead head(layer, task % layer.heads);
    trees.walk(head, task / layer.heads, [&](size_t row) {
      const float2 result = head.advance(trees.state(), head.prepareIn(in, trees.parents, row));
      head.emit(y, in.gate, row, result.y);
      if (!head.isLive) return;
      saved[head.savedAt(row)] = result.x;
      saved[head.savedAt(row) + layer.size] = result.y;
    });
  };
  forEachBlock(call, trees.tasks, deltaThreads(layer), body, kMostDeltaBlocks);
}

// Puts a token into the ring [taps, 3, size] of the convolution's inputs, and convolves, in the order of `prepareIn`.
__device__ void convolveRing(float (&sums)[3], float* ring, const float* qkvb, size_t position, const DeltaHead& head) {
  const size_t taps = head.layer.taps;
  const auto cell = [&](size_t at, size_t part) -> float& {
    return ring[(at % taps * 3 + part) * head.size + threadIdx.x];
  };
  for (size_t part = 0; part < 3; part++) {
    cell(position, part) = qkvb[head.channel(part)];
    for (size_t age = 0; age < taps && age <= position; age++) {
      sums[part] += cell(position - age, part) * head.layer.convolution[head.channel(part) * taps + taps - 1 - age];
    }
  }
}

// Copies one head's share of a token's inputs into a row of a page.
__device__ void keepInputs(float* kept, const float* qkvb, const float* forget, const DeltaHead& head) {
  for (size_t part = 0; part < 3; part++) kept[head.channel(part)] = qkvb[head.channel(part)];
  kept[head.layer.stride() + head.feature] = forget[head.feature];
  if (threadIdx.x == 0) kept[head.strengthAt()] = qkvb[head.strengthAt()];
}

// A head's state is [size + 3 × taps, size] here: the matrix, then the ring.
__device__ void feedHead(float* y, DeltaRows<const float> in, const DeltaHead& head, const DeltaFeed& feed) {
  const DeltaLayer& layer = head.layer;
  const size_t offset = head.index * layer.headWords(), stateRows = layer.size + 3 * layer.taps;
  float* state = feed.to + offset;
  if (feed.from != feed.to) head.copyColumn(state, feed.from ? feed.from + offset : nullptr, stateRows);
  for (size_t done = 0; done < feed.replayed + feed.count; done++) {
    const size_t position = feed.position + done, slot = position % kPageTokens, row = feed.row + done - feed.replayed;
    const DeltaPage page = feed.pages[position / kPageTokens - feed.position / kPageTokens];
    const bool isNew = done >= feed.replayed;
    float* kept = page.inputs ? page.inputs + slot * layer.pageRowWords() : nullptr;
    const float* qkvb = isNew ? in.qkvb + row * layer.stride() : kept;
    const float* forget = isNew ? in.forget + row * layer.width() : kept + layer.stride();
    float sums[3] = {};
    if (head.isLive) convolveRing(sums, state + layer.size * layer.size, qkvb, position, head);
    const float output = head.advance(state, head.prepare(sums, qkvb, forget)).y;
    if (isNew) head.emit(y, in.gate, row, output);
    if (isNew && kept && head.isLive) keepInputs(kept, qkvb, forget, head);
    if (page.checkpoint && slot + 1 == kPageTokens) head.copyColumn(page.checkpoint + offset, state, stateRows);
  }
}

void cached(Workers& workers, float* y, DeltaRows<const float> in, const DeltaLayer& layer, const DeltaFeed* hostFeeds,
            size_t count) {
  std::vector<DeltaFeed> moved(hostFeeds, hostFeeds + count);
  std::vector<DeltaPage> hostPages;
  std::vector<size_t> starts;
  for (const DeltaFeed& feed : moved) {
    const size_t end = divideUp(feed.position + feed.replayed + feed.count, kPageTokens);
    starts.push_back(hostPages.size());
    hostPages.insert(hostPages.end(), feed.pages, feed.pages + (end - feed.position / kPageTokens));
  }
  Call call(workers);
  const DeltaPage* pages = call.upload(hostPages);
  for (size_t i = 0; i < count; i++) moved[i].pages = pages + starts[i];
  const DeltaFeed* feeds = call.upload(moved);
  forEachBlock(call, count * layer.heads, deltaThreads(layer), [=] __device__(size_t task) {
    feedHead(y, in, DeltaHead(layer, task % layer.heads), feeds[task / layer.heads]);
  });
}

}  // namespace

const DeltaKernels deltaKernels = {forward, backward, cached};

}  // namespace temperkit::cuda
