// Kernels that map a row to a row: sums, the gated activation and rotary positions.
#pragma once

#include "activations.h"

namespace temperkit::ISA {

inline void scaleAdd(Workers& workers, float* out, const float* x, const float* y, float scale, size_t count) {
  forRanges(workers, count, 1, [&](size_t begin, size_t end) {
    forVectors(end - begin, [&](size_t i, size_t n) {
      const Vec scaled = load(x + begin + i, n) * scale;
      store(out + begin + i, y ? scaled + load(y + begin + i, n) : scaled, n);
    });
  });
}

inline void addRows(Workers&, float* out, const float* x, const int32_t* ids, size_t count, size_t width) {
  for (size_t row = 0; row < count; row++) addInto(out + ids[row] * width, x + row * width, width);
}

inline void swiglu(Workers& workers, float* y, const float* gateUp, size_t rows, size_t width) {
  forRanges(workers, rows, 2 * width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = gateUp + row * 2 * width;
      forVectors(width, [&](size_t i, size_t n) {
        const Vec gate = load(in + i, n);
        store(y + row * width + i, gate * sigmoid(gate) * load(in + width + i, n), n);
      });
    }
  });
}

inline void swigluGrad(Workers& workers, float* dGateUp, const float* dy, const float* gateUp, size_t rows,
                       size_t width) {
  forRanges(workers, rows, 2 * width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float* in = gateUp + row * 2 * width;
      float* out = dGateUp + row * 2 * width;
      forVectors(width, [&](size_t i, size_t n) {
        const Vec gate = load(in + i, n), up = load(in + width + i, n), d = load(dy + row * width + i, n);
        const Vec open = sigmoid(gate), silu = gate * open;
        store(out + i, d * up * fma(silu, 1.0f - open, open), n);
        store(out + width + i, d * silu, n);
      });
    }
  });
}

inline void rotate(Workers& workers, float* out, const float* qkv, const float* table, size_t rows, Heads heads,
                   size_t rotated, float sign) {
  const size_t half = rotated / 2, values = heads.valueOffset(0);
  forRanges(workers, rows, heads.stride(), [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
      const float *from = qkv + row * heads.stride(), *angles = table + row * rotated;
      float* to = out + row * heads.stride();
      for (size_t head = 0; head < values; head += heads.size) {
        forVectors(half, [&](size_t i, size_t n) {
          const Vec cos = load(angles + i, n), sin = load(angles + half + i, n) * sign;
          const Vec a = load(from + head + i, n), b = load(from + head + half + i, n);
          store(to + head + i, a * cos - b * sin, n);
          store(to + head + half + i, b * cos + a * sin, n);
        });
        copyScaled(to + head + rotated, from + head + rotated, 1.0f, heads.size - rotated);
      }
      copyScaled(to + values, from + values, 1.0f, heads.stride() - values);
    }
  });
}

}  // namespace temperkit::ISA
