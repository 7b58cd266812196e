// Weight formats, dense products and the optimisers.
#include <cmath>
#include <numeric>

#include "../compound.h"
#include "../gpu_kernels.h"
#include "rig.h"

namespace temperkit::check {
namespace {

// Blocks of very different sizes, with zeros, ties and, if asked, values that are not finite.
std::vector<float> awkward(Rig& r, size_t count, bool isFinite) {
  std::vector<float> values = r.uniform(count);
  const auto exponents = r.ids(divideUp(count, kBlock), 120), kinds = r.ids(count, 8);
  for (size_t i = 0; i < count; i++) {
    const float value = kinds[i] == 0 ? 0 : kinds[i] < 3 ? std::round(values[i] * 24) / 16 : values[i];
    values[i] = std::ldexp(value, exponents[i / kBlock] - 60);
  }
  if (!isFinite && count > 3 * kBlock) values[kBlock + 3] = NAN, values[2 * kBlock] = -INFINITY;
  return values;
}

void addFormats(Cases& c, size_t outputs, size_t inputs) {
  const size_t count = outputs * inputs;
  for (const Precision precision : {Precision::f32, Precision::bf16}) {
    c.add(named("pack", precision), {outputs, inputs}, kExact, [=](Rig& r) {
      const Matrix w = r.matrix(precision, outputs, inputs);
      const size_t first = outputs > kPanel ? kPanel : 0;
      const float* values = r.upload(awkward(r, count, true));
      r.run({count * (4 + bytesOf(precision))},
            [&] { r.record<size_t>("changed", {r.k.pack(r.workers, w, values, first, outputs - first)}); });
    });
  }
  for (const Precision precision : kPrecisions) {
    if (precision == Precision::mxfp4 && inputs % kBlock != 0) continue;
    for (const size_t rows : {size_t{0}, outputs}) {
      if (c.large && rows == 0) continue;
      c.add(named("unpack", precision), {rows, outputs, inputs}, kExact, [=](Rig& r) {
        const Matrix w = r.matrix(precision, outputs, inputs);
        const auto ids = r.ids(rows, outputs);
        float* out = r.output("out", rows * inputs);
        r.run({rows * inputs * (4 + bytesOf(precision))}, [&] { r.k.unpack(r.workers, out, w, ids.data(), rows); });
      });
    }
  }
  for (size_t index = 0; index < (inputs % kBlock != 0 ? 0 : c.large ? 1 : 3); index++) {
    const auto rule = static_cast<ScaleRule>(index);
    c.add("quantize", {outputs, inputs, index}, kExact, [=](Rig& r) {
      const Matrix w = r.matrix(Precision::mxfp4, outputs, inputs), twin = r.matrix(Precision::mxfp4, outputs, inputs);
      const float* values = r.upload(awkward(r, count, false));
      r.run({count * 5.0},
            [&] { r.record<size_t>("changed", {r.k.quantize(r.workers, w, values, 0, outputs, rule)}); });
      std::vector<uint8_t> codes(count / 2), scales(count / kBlock);
      r.k.readCodes(r.workers, w, codes.data(), scales.data(), 0, outputs);
      const size_t first = outputs > kPanel ? kPanel : 0;
      r.k.writeCodes(r.workers, twin, codes.data(), scales.data(), first, outputs - first);
      for (const Matrix& each : {w, twin}) {
        r.k.readCodes(r.workers, each, codes.data(), scales.data(), 0, outputs);
        r.record("codes", codes);
        r.record("scales", scales);
      }
    });
    c.add("roundToMxfp8", {count, index}, kExact, [=](Rig& r) {
      const float* x = r.upload(awkward(r, count, false));
      float* out = r.output("out", count);
      r.run({count * 8.0}, [&] { r.k.roundToMxfp8(r.workers, out, x, count / kBlock, rule); });
    });
  }
}

void addProducts(Cases& c, size_t rows, size_t outputs, size_t inputs) {
  const double operations = 2.0 * rows * outputs * inputs, rowBytes = 4.0 * rows * (outputs + inputs);
  const bool hasExtras = rows % 2 == 1 && !c.large, isDecode = c.large && rows <= 64;
  for (const Precision precision : kPrecisions) {
    if (precision == Precision::mxfp4 && inputs % kBlock != 0) continue;
    // On a GPU it is MXFP4.
    if (c.large && precision == Precision::fp4) continue;
    const Cost cost{rowBytes + outputs * inputs * bytesOf(precision), operations, true};
    c.add(named("linear", precision), {rows, outputs, inputs}, kTensorCores, [=](Rig& r) {
      const Matrix w = r.matrixForBf16(precision, outputs, inputs);
      const float *x = r.rounded(rows * inputs), *addend = hasExtras ? r.input(rows * outputs) : nullptr;
      const float* bias = hasExtras ? r.input(outputs) : nullptr;
      float* y = r.output("y", rows * outputs);
      r.run(cost, [&] { r.k.linear(r.workers, y, x, w, rows, addend, bias); });
      r.baseline(rows, outputs, inputs);
    });
    if (isDecode) continue;
    c.add(named("linearInputGrad", precision), {rows, outputs, inputs}, backwardTolerance(precision), [=](Rig& r) {
      const Matrix w = r.matrixForBf16(precision, outputs, inputs);
      const float* dy = r.rounded(rows * outputs);
      float* dx = r.output("dx", rows * inputs);
      r.run(cost, [&] { r.k.linearInputGrad(r.workers, dx, dy, w, rows); });
      r.baseline(rows, inputs, outputs);
    });
    if (rows < 128) continue;
    c.add(named("linear, same bits", precision), {rows, outputs, inputs}, kExact, [=](Rig& r) {
      const Matrix w = r.matrix(precision, outputs, inputs);
      const float* x = r.input(rows * inputs);
      float *all = r.zeros(rows * outputs), *some = r.zeros(rows * outputs);
      r.k.linear(r.workers, all, x, w, rows, nullptr, nullptr);
      for (const size_t count : {1, 7, 37}) {
        r.k.linear(r.workers, some, x + 20 * inputs, w, count, nullptr, nullptr);
        r.recordDifferences("a smaller batch", some, all + 20 * outputs, count * outputs);
      }
    });
  }
  if (isDecode) return;
  c.add("productInF32", {rows, outputs, inputs}, kRounding, [=](Rig& r) {
    const float *x = r.input(rows * inputs), *values = r.input(outputs * inputs);
    float* y = r.output("y", rows * outputs);
    const Matrix w = r.matrix(Precision::f32, outputs, inputs);
    r.k.pack(r.workers, w, values, 0, outputs);
    r.run({rowBytes, operations}, [&] {
      if (r.k.gpu) return r.k.gpu->productInF32(r.workers, y, x, values, rows, outputs, inputs);
      r.k.linear(r.workers, y, x, w, rows, nullptr, nullptr);
    });
  });
  c.add("linearWeightGrad", {rows, outputs, inputs}, kTensorCores, [=](Rig& r) {
    const float *dy = r.rounded(rows * outputs), *x = r.rounded(rows * inputs);
    float* dw = r.output("dw", outputs * inputs);
    r.run({rowBytes + 8.0 * outputs * inputs, operations, true},
          [&] { r.k.linearWeightGrad(r.workers, dw, dy, x, rows, outputs, inputs); });
    r.baseline(outputs, inputs, rows);
  });
}

void addOptimizers(Cases& c) {
  for (const auto& shape : c.pick({{0}, {1}, {1001}}, {{c.shrunk(8192) * c.shrunk(4096)}})) {
    const size_t count = shape[0];
    c.add("sumOfSquares", shape, kRounding, [=](Rig& r) {
      const float* x = r.input(count);
      r.run({4.0 * count}, [&] { r.record<double>("sum", {r.k.sumOfSquares(r.workers, x, count)}); });
    });
    c.add("adamw", shape, kRounding, [=](Rig& r) {
      float *weights = r.output("weights", count), *mean = r.output("mean", count);
      float *variance = r.watch("variance", r.input(count, 0.01f), count), *gradient = r.output("gradient", count);
      const AdamW settings{0.1f, 0.9f, 0.95f, 1e-8f, 0.1f, 0.5f, 0.19f, 0.0975f};
      r.run({32.0 * count}, [&] { r.k.adamw(r.workers, weights, mean, variance, gradient, count, settings); });
    });
  }
  // The columns, and then each block's rows.
  const size_t side = c.shrunk(1024);
  for (const auto& shape : c.pick({{1, 1}, {33, 7, 7, 50}, {9, 9}}, {{2 * side, side, side}})) {
    // Newton-Schulz iteration magnifies the smallest singular values, and with them TF32's rounding.
    c.add("muon", shape, 10 * kTf32, [=](Rig& r) {
      const std::vector<int32_t> blocks(shape.begin() + 1, shape.end());
      const size_t columns = shape[0], count = columns * std::accumulate(blocks.begin(), blocks.end(), 0);
      float *weights = r.watch("weights", r.input(count, -0.01f, 0.01f), count), *mean = r.output("mean", count);
      float* gradient = r.output("gradient", count);
      r.run({24.0 * count, 25.0 * count * blocks[0]}, [&] {
        r.k.compound->muon(r.k, r.workers, r.device.arena, weights, mean, gradient, blocks, columns,
                           {0.5f, 0.9f, 0.1f, 0.5f});
      });
    });
  }
}

}  // namespace

void addMatrixCases(Cases& c) {
  const size_t k = c.shrunk(1024);
  for (const auto& s : c.pick({{1, 32}, {37, 19}, {70, 96}}, {{4 * k, 4 * k}})) addFormats(c, s[0], s[1]);
  // A timed decode's weights are larger than any GPU's cache, even in MXFP4.
  const auto shapes = c.pick({{0, 5, 32},
                              {1, 1, 1},
                              {1, 37, 64},
                              {3, 9, 2080},
                              {8, 70, 24},
                              {7, 33, 19},
                              {13, 45, 96},
                              {35, 70, 1120},
                              {131, 133, 672},
                              {1161, 135, 35}},
                             {{1, 24 * k, 8 * k}, {32, 24 * k, 8 * k}, {4 * k, 4 * k, 2 * k}});
  for (const auto& s : shapes) addProducts(c, s[0], s[1], s[2]);
  addOptimizers(c);
}

}  // namespace temperkit::check
