#include "sampling.h"

#include <algorithm>
#include <cmath>

namespace temperkit {
namespace {

struct Candidate {
  double mass;
  int32_t id;
};

int32_t drawNarrowed(const float* logits, size_t vocabulary, const Draw& draw, const int32_t* allowed) {
  std::vector<Candidate> all(draw.allowed ? draw.allowed : vocabulary);
  for (size_t i = 0; i < all.size(); i++) all[i].id = draw.allowed ? allowed[i] : static_cast<int32_t>(i);
  const auto isLessLikely = [&](const Candidate& a, const Candidate& b) { return logits[a.id] < logits[b.id]; };
  const int32_t best = std::max_element(all.begin(), all.end(), isLessLikely)->id;
  if (!(draw.temperature > 0)) return best;

  double reach = 0;
  for (Candidate& c : all) reach += c.mass = std::exp((double{logits[c.id]} - logits[best]) / draw.temperature);
  if (std::isnan(reach)) return best;
  // Those at or below this add up to at most 1 − topP, so they need no sorting.
  double negligible = draw.topK > 0 ? 0 : (1 - draw.topP) * reach / static_cast<double>(all.size()) / 2;
  if (draw.topK > 0 && draw.topK < all.size()) {
    std::vector<Candidate> copy = all;
    std::nth_element(copy.begin(), copy.begin() + draw.topK - 1, copy.end(),
                     [](auto a, auto b) { return a.mass > b.mass; });
    negligible = std::nextafter(copy[draw.topK - 1].mass, 0);
  }
  all.erase(std::remove_if(all.begin(), all.end(), [&](Candidate c) { return c.mass <= negligible; }), all.end());
  if (draw.isCut()) std::stable_sort(all.begin(), all.end(), [](auto a, auto b) { return a.mass > b.mass; });

  // The mass of the first `most`, or of as few as have `enough`.
  const auto massOf = [&](size_t most, double enough) {
    double sum = 0;
    for (size_t i = 0; i < std::min(most, all.size()) && sum < enough; i++) sum += all[i].mass;
    return sum;
  };
  if (draw.topK > 0) reach = massOf(draw.topK, INFINITY);
  if (draw.topP < 1) reach = massOf(all.size(), draw.topP * reach);
  double cumulative = 0;
  for (const Candidate& c : all) {
    if ((cumulative += c.mass) > draw.uniform * reach) return c.id;
  }
  return best;
}

}  // namespace

void sampleWithin(const Kernels& kernels, Workers& workers, int32_t* ids, float* logprobs, const float* logits,
                  const Draws& draws) {
  const size_t rows = draws.rows.size(), size = draws.vocabulary;
  std::vector<float> temperatures;
  std::vector<double> uniforms;
  std::vector<size_t> narrowed;
  for (const Draw& draw : draws.rows) {
    if (draw.isNarrowed()) narrowed.push_back(uniforms.size());
    temperatures.push_back(draw.temperature), uniforms.push_back(draw.uniform);
  }
  if (narrowed.size() < rows) {
    kernels.sample(workers, ids, logprobs, logits, temperatures.data(), uniforms.data(), rows, size);
  }
  if (narrowed.empty()) return;
  workers.run(narrowed.size(), narrowed.size() * size * 64, [&](size_t task, float*) {
    const Draw& draw = draws.rows[narrowed[task]];
    ids[narrowed[task]] =
        drawNarrowed(logits + narrowed[task] * size, size, draw, draws.allowed.data() + draw.firstAllowed);
  });
  for (float& temperature : temperatures) temperature = temperature > 0 ? temperature : 1;
  kernels.logprobs(workers, logprobs, logits, ids, temperatures.data(), rows, size);
}

}  // namespace temperkit
