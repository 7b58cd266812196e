// Log-probabilities, sampling and the draft's loss.
#include <cmath>

#include "../compound.h"
#include "../draft_loss.h"
#include "rig.h"

namespace temperkit::check {

namespace {

void addSampling(Cases& c, const char* name, size_t rows, size_t size, double topP, uint32_t topK, bool isMasked) {
  c.add(name, {rows, size}, kRounding, [=](Rig& r) {
    // A few ids hold nearly all the mass, so that rounding cannot move a draw to a neighbour. They often tie.
    constexpr size_t kLikely = 30;
    std::vector<float> values = r.uniform(rows * size, -40, -15);
    const std::vector<float> temperatures = r.uniform(rows, 0.5f, 1.2f), uniforms = r.uniform(rows, 0, 1);
    const auto likely = r.ids(kLikely * rows, size), levels = r.ids(kLikely * rows, 12);
    for (size_t i = 0; i < likely.size(); i++) values[i / kLikely * size + likely[i]] = levels[i] / 4.0f;
    Draws draws{size, {}, {}};
    for (size_t row = 0; row < rows; row++) {
      const auto first = static_cast<uint32_t>(draws.allowed.size());
      for (size_t id = size; isMasked && row % 4 != 2 && id-- > 0;) {
        if ((id + row) % 3 != 0 || id == 0) draws.allowed.push_back(id);
      }
      const auto allowed = static_cast<uint32_t>(draws.allowed.size() - first);
      draws.rows.push_back({uniforms[row], topP, row % 5 == 1 ? 0 : temperatures[row], topK, allowed, first});
    }
    const float* logits = r.upload(values);
    std::vector<int32_t> ids(rows);
    std::vector<float> logprobs(rows), scoredAt, scores(rows);
    r.run({4.0 * rows * size},
          [&] { r.k.compound->sampleWithin(r.k, r.workers, ids.data(), logprobs.data(), logits, draws); });
    for (const Draw& draw : draws.rows) scoredAt.push_back(draw.temperature > 0 ? draw.temperature : 1);
    r.k.logprobs(r.workers, scores.data(), logits, ids.data(), scoredAt.data(), rows, size);
    // One by one, so that a neighbour of a large id is no small gap.
    for (const int32_t id : ids) r.record<int32_t>("an id", {id / 1024, id % 1024});
    r.record("logprobs", logprobs);
    r.record<bool>("whether the trainer gives the same bits", {scores == logprobs});
  });
}

}  // namespace

void addLogitCases(Cases& c) {
  const size_t k = c.shrunk(1024);
  for (const auto& shape : c.pick({{0, 9}, {1, 1}, {7, 45}, {5, 4500}}, {{k / 4, 160 * k}})) {
    const size_t rows = shape[0], size = shape[1], count = rows * size;
    c.add("logprobs", shape, kRounding, [=](Rig& r) {
      const float* logits = r.input(count, -9, 9);
      const auto targets = r.ids(rows, size);
      std::vector<float> temperatures = r.uniform(rows, 0.5f, 1.5f), out(rows);
      r.run({4.0 * count},
            [&] { r.k.logprobs(r.workers, out.data(), logits, targets.data(), temperatures.data(), rows, size); });
      r.record("logprobs", out);
    });
    c.add("logprobsGrad", shape, kRounding, [=](Rig& r) {
      float *logits = r.input(count, -9, 9), *dLogits = r.output("dLogits", count);
      const auto targets = r.ids(rows, size);
      const auto temperatures = r.uniform(rows, 0.5f, 1.5f), weights = r.uniform(rows);
      r.run({8.0 * count}, [&] {
        r.k.logprobsGrad(r.workers, dLogits, logits, targets.data(), temperatures.data(), weights.data(), rows, size);
      });
    });
  }
  for (const auto& s : c.pick({{0, 9}, {3, 1}, {24, 45}, {12, 17000}}, {{1, 160 * k}, {k / 4, 160 * k}})) {
    addSampling(c, "sample", s[0], s[1], 1, 0, false);
    addSampling(c, "sample top-p", s[0], s[1], 0.9, 0, false);
    addSampling(c, "sample top-k", s[0], s[1], 1, 5, false);
    addSampling(c, "sample allowed", s[0], s[1], 1, 0, true);
    addSampling(c, "sample all three", s[0], s[1], 0.8, c.large ? 40 : 1100, true);
  }
  for (const auto& shape : c.pick({{0, 9}, {1, 2}, {7, 45}, {5, 1100}}, {{k, 8 * k}})) {
    const size_t rows = shape[0], size = shape[1], count = rows * size;
    c.add("draftLoss", shape, kRounding, [=](Rig& r) {
      // The draft's logits are whole numbers apart from the target's, so no probability ties within rounding.
      std::vector<float> own = r.uniform(count, -4, 4), target = r.uniform(count, -4, 4), acceptances(rows);
      for (size_t i = 0; i < count; i++) own[i] = std::round(own[i]), target[i] = std::round(target[i]);
      const float *logits = r.upload(own), *targetLogits = r.upload(target);
      const auto targets = r.ids(rows, rows);
      const auto pivots = r.uniform(rows, -12, -7), weights = r.uniform(rows);
      float* dLogits = r.output("dLogits", count);
      const DraftLoss loss{rows, size, targets.data(), pivots.data(), weights.data(), {0.5f, 0.3f, 0.7f}};
      r.run({12.0 * count}, [&] { r.k.draftLoss(r.workers, acceptances.data(), dLogits, logits, targetLogits, loss); });
      r.record("acceptances", acceptances);
    });
  }
}

}  // namespace temperkit::check
