// Kernels that map a row to a row: sums, RMSNorm, the gated activation and rotary positions.
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

__device__ size_t startOf(size_t slice, const Slices& s) {
  return slice / s.groups * s.stride + s.offset + slice % s.groups * s.width;
}

__device__ float inverseRms(const float* x, size_t width, float epsilon) {
  float squares = 0;
  for (size_t i = threadIdx.x; i < width; i += blockDim.x) squares += x[i] * x[i];
  return 1 / sqrtf(acrossBlock(squares) / static_cast<float>(width) + epsilon);
}

// A thread takes about this many values of a slice.
constexpr size_t kSliceValues = 4;

}  // namespace

void scaleAdd(Workers& workers, float* out, const float* x, const float* y, float scale, size_t count) {
  forEach(Call(workers), count, [=] __device__(size_t i) { out[i] = y ? x[i] * scale + y[i] : x[i] * scale; });
}

void rmsNorm(Workers& workers, float* y, const float* x, const float* gain, Slices s, Norm norm) {
  forEachBlock(Call(workers), s.rows * s.groups, threadsFor(s.width / kSliceValues), [=] __device__(size_t slice) {
    const size_t at = startOf(slice, s);
    const float scale = inverseRms(x + at, s.width, norm.epsilon);
    for (size_t i = threadIdx.x; i < s.width; i += blockDim.x)
      y[at + i] = x[at + i] * scale * (gain[i] + norm.gainOffset);
  });
}

void rmsNormGrad(Workers& workers, float* dx, float* dGain, const float* dy, const float* x, const float* gain,
                 Slices s, Norm norm) {
  Call call(workers);
  float* scales = call.borrow<float>(s.rows * s.groups);
  forEachBlock(call, s.rows * s.groups, threadsFor(s.width / kSliceValues), [=] __device__(size_t slice) {
    const size_t at = startOf(slice, s);
    const float scale = inverseRms(x + at, s.width, norm.epsilon);
    float along = 0;
    for (size_t i = threadIdx.x; i < s.width; i += blockDim.x)
      along += dy[at + i] * (x[at + i] * scale) * (gain[i] + norm.gainOffset);
    const float radial = acrossBlock(along) / static_cast<float>(s.width) * scale;
    for (size_t i = threadIdx.x; i < s.width; i += blockDim.x) {
      dx[at + i] = (dy[at + i] * (gain[i] + norm.gainOffset) - x[at + i] * radial) * scale;
    }
    if (threadIdx.x == 0) scales[slice] = scale;
  });
  addColumnSums(call, dGain, s.rows * s.groups, s.width, [=] __device__(size_t slice, size_t i) -> float {
    const size_t at = startOf(slice, s) + i;
    return dy[at] * (x[at] * scales[slice]);
  });
}

void swiglu(Workers& workers, float* y, const float* gateUp, size_t rows, size_t width) {
  forEach(Call(workers), rows * width, [=] __device__(size_t i) {
    const size_t at = i + i / width * width;
    y[i] = gateUp[at] * sigmoid(gateUp[at]) * gateUp[at + width];
  });
}

void swigluGrad(Workers& workers, float* dGateUp, const float* dy, const float* gateUp, size_t rows, size_t width) {
  forEach(Call(workers), rows * width, [=] __device__(size_t i) {
    const size_t at = i + i / width * width;
    const float open = sigmoid(gateUp[at]), silu = gateUp[at] * open;
    dGateUp[at] = dy[i] * gateUp[at + width] * (silu * (1 - open) + open);
    dGateUp[at + width] = dy[i] * silu;
  });
}

void rotate(Workers& workers, float* out, const float* qkv, const float* table, size_t rows, Heads heads,
            size_t rotated, float sign) {
  const size_t half = rotated / 2;
  // A thread takes two features of a head: a pair that turns, or else two neighbours.
  forEach(Call(workers), rows * heads.stride() / 2, [=] __device__(size_t pair) {
    const size_t i = pair % (heads.size / 2), head = 2 * (pair - i);
    const bool turns = i < half && head % heads.stride() < heads.valueOffset(0);
    const size_t first = head + (i < half ? i : 2 * i), second = first + (i < half ? half : 1);
    const float *angles = table + head / heads.stride() * rotated, a = qkv[first], b = qkv[second];
    out[first] = turns ? a * angles[i] - b * angles[half + i] * sign : a;
    out[second] = turns ? b * angles[i] + a * angles[half + i] * sign : b;
  });
}

}  // namespace temperkit::cuda
