// From logits to log-probabilities and to tokens. The sampler and the trainer normalise with the same function.
#pragma once

#include "simd.h"

namespace temperkit::ISA {

// One row's distribution at a temperature.
class Softmax {
 public:
  Softmax(const float* logits, size_t size, float temperature)
      : logits_(logits), size_(size), top_(maxOf(logits, size)), sharpness_(temperature > 0 ? 1 / temperature : 1) {
    for (size_t start = 0; start < size; start += kBlock) total_ += blockMass(start);
  }

  float logprob(size_t id) const {
    return static_cast<float>((logits_[id] - top_) * sharpness_ - __builtin_log(total_));
  }

  size_t likeliest() const {
    size_t id = 0;
    while (id + kBlock < size_ && maxOf(logits_ + id, kBlock) != top_) id += kBlock;
    while (id + 1 < size_ && logits_[id] != top_) id++;
    return id;
  }

  // The first id at which the cumulative probability passes `draw`.
  size_t invert(double draw) const {
    const double goal = draw * total_;
    double before = 0;
    for (size_t start = 0; start < size_; start += kBlock) {
      const double after = before + blockMass(start);
      if (after > goal) return search(start, goal - before);
      before = after;
    }
    return likeliest();
  }

  // out = weight × d logprob(id) / d logits
  void gradient(float* out, size_t id, float weight) const {
    const float scale = static_cast<float>(-weight * sharpness_ / total_);
    forVectors(size_, [&](size_t i, size_t n) { store(out + i, mass(i, n) * scale, n); });
    out[id] += weight * sharpness_;
  }

 private:
  // Blocks are summed in f32 and added up in f64, so that a large vocabulary's tail is not rounded away.
  static constexpr size_t kBlock = 256;

  INLINE Vec mass(size_t i, size_t n) const { return keep(exp((load(logits_ + i, n) - top_) * sharpness_), n, 0); }

  float blockMass(size_t start) const {
    Vec sum{};
    forVectors(least(kBlock, size_ - start), [&](size_t i, size_t n) { sum += mass(start + i, n); });
    return sumOf(sum);
  }

  // If rounding leaves the goal just out of reach, the block's last possible id is taken.
  size_t search(size_t start, double goal) const {
    size_t found = start;
    for (size_t i = start; i < least(size_, start + kBlock); i += kLanes) {
      const Vec masses = mass(i, size_ - i);
      for (size_t lane = 0; lane < kLanes; lane++) {
        if (!(masses[lane] > 0)) continue;
        found = i + lane;
        goal -= masses[lane];
        if (goal < 0) return found;
      }
    }
    return found;
  }

  const float* logits_;
  size_t size_;
  float top_, sharpness_;
  double total_ = 0;
};

template <class Body>
void forSoftmaxes(Workers& workers, const float* logits, const float* temperatures, size_t rows, size_t vocabulary,
                  const Body& body) {
  forRanges(workers, rows, vocabulary, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      body(row, Softmax(logits + row * vocabulary, vocabulary, temperatures[row]));
    }
  });
}

inline void logprobs(Workers& workers, float* out, const float* logits, const int32_t* targets,
                     const float* temperatures, size_t rows, size_t vocabulary) {
  forSoftmaxes(workers, logits, temperatures, rows, vocabulary,
               [&](size_t row, const Softmax& softmax) { out[row] = softmax.logprob(targets[row]); });
}

inline void logprobsGrad(Workers& workers, float* dLogits, const float* logits, const int32_t* targets,
                         const float* temperatures, const float* weights, size_t rows, size_t vocabulary) {
  forSoftmaxes(workers, logits, temperatures, rows, vocabulary, [&](size_t row, const Softmax& softmax) {
    softmax.gradient(dLogits + row * vocabulary, targets[row], weights[row]);
  });
}

inline void sample(Workers& workers, int32_t* ids, float* out, const float* logits, const float* temperatures,
                   const double* draws, size_t rows, size_t vocabulary) {
  forSoftmaxes(workers, logits, temperatures, rows, vocabulary, [&](size_t row, const Softmax& softmax) {
    const size_t id = temperatures[row] > 0 ? softmax.invert(draws[row]) : softmax.likeliest();
    ids[row] = static_cast<int32_t>(id);
    out[row] = softmax.logprob(id);
  });
}

}  // namespace temperkit::ISA
