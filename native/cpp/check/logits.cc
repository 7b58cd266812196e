// Log-probabilities, sampling and the draft's loss.
#include "../draft_loss.h"
#include "rig.h"

namespace temperkit::check {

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
    c.add("sample", shape, kRounding, [=](Rig& r) {
      // A few ids hold nearly all the mass, so that rounding cannot move a draw to a neighbour. Two of them tie.
      std::vector<float> values = r.uniform(count, -40, -30), temperatures = r.uniform(rows, 0.5f, 1.2f), out(rows);
      const auto likely = r.ids(8 * rows, size);
      for (size_t i = 0; i < likely.size(); i++) values[i / 8 * size + likely[i]] = std::min<float>(i % 8, 6) / 4;
      for (size_t row = 0; row < rows; row += 3) temperatures[row] = 0;
      const auto uniform = r.uniform(rows, 0, 1);
      const std::vector<double> draws(uniform.begin(), uniform.end());
      const float* logits = r.upload(values);
      std::vector<int32_t> ids(rows);
      r.run({4.0 * count}, [&] {
        r.k.sample(r.workers, ids.data(), out.data(), logits, temperatures.data(), draws.data(), rows, size);
      });
      r.record("ids", ids);
      r.record("logprobs", out);
    });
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
