// Gated activations and products, and the table that also holds Attention Residuals.
#include "activations.h"
#include "residual_mix.h"

namespace temperkit::ISA {
namespace {

void situ(Workers& workers, float* y, const float* gateUp, size_t rows, size_t width, Situ bounds) {
  const float perGate = 1 / bounds.gateBound, perUp = 1 / bounds.upBound, bound = bounds.gateBound * bounds.upBound;
  forRanges(workers, rows, 6 * width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = gateUp + row * 2 * width;
      forVectors(width, [&](size_t i, size_t n) __attribute__((always_inline)) {
        const Vec gate = load(in + i, n), up = load(in + width + i, n);
        store(y + row * width + i, tanh(gate * perGate) * sigmoid(gate) * tanh(up * perUp) * bound, n);
      });
    }
  });
}

void situGrad(Workers& workers, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width,
              Situ bounds) {
  const float perGate = 1 / bounds.gateBound, perUp = 1 / bounds.upBound;
  forRanges(workers, rows, 6 * width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = gateUp + row * 2 * width;
      float* out = dGateUp + row * 2 * width;
      forVectors(width, [&](size_t i, size_t n) __attribute__((always_inline)) {
        const Vec gate = load(in + i, n), open = sigmoid(gate), d = load(dy + row * width + i, n) * open;
        const Vec a = tanh(gate * perGate), b = tanh(load(in + width + i, n) * perUp), capped = a * bounds.gateBound;
        store(out + i, d * (b * bounds.upBound) * fma(capped, 1.0f - open, 1.0f - a * a), n);
        store(out + width + i, d * capped * (1.0f - b * b), n);
      });
    }
  });
}

void geglu(Workers& workers, float* y, const float* gateUp, size_t rows, size_t width) {
  forRanges(workers, rows, 2 * width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = gateUp + row * 2 * width;
      forVectors(width, [&](size_t i, size_t n) {
        const Vec gate = load(in + i, n), open = sigmoid(gate * (gate * gate * kGeluCubic + kGeluLinear));
        store(y + row * width + i, gate * open * load(in + width + i, n), n);
      });
    }
  });
}

void gegluGrad(Workers& workers, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width) {
  forRanges(workers, rows, 2 * width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = gateUp + row * 2 * width;
      float* out = dGateUp + row * 2 * width;
      forVectors(width, [&](size_t i, size_t n) {
        const Vec gate = load(in + i, n), cubic = gate * gate * kGeluCubic, d = load(dy + row * width + i, n);
        const Vec open = sigmoid(gate * (cubic + kGeluLinear)), gelu = gate * open;
        store(out + i, d * load(in + width + i, n) * fma(gelu * (1.0f - open), cubic * 3.0f + kGeluLinear, open), n);
        store(out + width + i, d * gelu, n);
      });
    }
  });
}

// Calls `body(index, lanes)` across `count` floats, in parallel.
template <class Body>
void forAllVectors(Workers& workers, size_t count, const Body& body) {
  forRanges(workers, count, 2, [&](size_t begin, size_t end) {
    forVectors(end - begin, [&](size_t i, size_t n) __attribute__((always_inline)) { body(begin + i, n); });
  });
}

void multiply(Workers& workers, float* y, const float* a, const float* b, size_t count) {
  forAllVectors(workers, count, [&](size_t i, size_t n) { store(y + i, load(a + i, n) * load(b + i, n), n); });
}

void sigmoidGate(Workers& workers, float* y, const float* x, const float* gate, size_t count) {
  forAllVectors(workers, count,
                [&](size_t i, size_t n) { store(y + i, load(x + i, n) * sigmoid(load(gate + i, n)), n); });
}

void sigmoidGateGrad(Workers& workers, float* dx, float* dGate, const float* dy, const float* x, const float* gate,
                     size_t count) {
  forAllVectors(workers, count, [&](size_t i, size_t n) {
    const Vec open = sigmoid(load(gate + i, n)), passed = load(dy + i, n) * open;
    store(dGate + i, passed * load(x + i, n) * (1.0f - open), n);
    store(dx + i, passed, n);
  });
}

}  // namespace

extern const GateKernels gateKernels;
const GateKernels gateKernels = {situ,        situGrad,        geglu,        gegluGrad,       multiply,
                                 sigmoidGate, sigmoidGateGrad, mixResiduals, mixResidualsGrad};

}  // namespace temperkit::ISA
