// Copies, and kernels that only move or add values.
#include <map>

#include "groups.h"
#include "launch.h"
#include "tables.h"

namespace temperkit::cuda {
namespace {

// A step is all kernels, so that it can be one graph.
void copy(Workers& workers, float* out, const float* x, size_t count) {
  if (out == x) return;
  const Call call(workers);
  if (call.stream.isInStep()) return forEach(call, count, [=] __device__(size_t i) { out[i] = x[i]; });
  check(cudaMemcpyAsync(out, x, count * sizeof(float), cudaMemcpyDeviceToDevice, call.stream.queue()), "copying");
}

void zero(Workers& workers, float* out, size_t count) {
  const Call call(workers);
  if (call.stream.isInStep()) return forEach(call, count, [=] __device__(size_t i) { out[i] = 0; });
  check(cudaMemsetAsync(out, 0, count * sizeof(float), call.stream.queue()), "clearing memory");
}

void write(Workers& workers, float* to, const float* host, size_t count) {
  const Call call(workers);
  if (call.stream.isInStep()) return copy(workers, to, call.upload(host, count), count);
  call.write(to, host, count * sizeof(float));
}

void read(Workers& workers, float* host, const float* from, size_t count) {
  Call(workers).read(host, from, count * sizeof(float));
}

void scatterRows(Workers& workers, float* const* hostTargets, const float* x, size_t count, size_t width) {
  const Call call(workers);
  float* const* targets = call.upload(hostTargets, count);
  forEach(call, count * width, [=] __device__(size_t i) { targets[i / width][i % width] = x[i]; });
}

void gatherRows(Workers& workers, float* out, const float* x, const int32_t* hostIds, size_t count, size_t width) {
  Call call(workers);
  const int32_t* ids = call.upload(hostIds, count);
  forEach(call, count * width, [=] __device__(size_t i) { out[i] = x[ids[i / width] * width + i % width]; });
}

void joinColumns(Workers& workers, float* y, const Join& join) {
  Call call(workers);
  const Piece* pieces = call.upload(join.pieces, join.count);
  const size_t width = join.width, count = join.count;
  forEach(call, join.rows * width, [=] __device__(size_t i) {
    // The last piece that starts at or before this column.
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
      const size_t middle = (low + high) / 2;
      (pieces[middle].to <= i % width ? low : high) = middle;
    }
    const Piece piece = pieces[low];
    y[i] = piece.source ? piece.source[i / width * piece.stride + piece.from + i % width - piece.to] : 0;
  });
}

// Pieces may overlap in their source, so a thread takes a value of the source and looks through its pieces.
void joinColumnsGrad(Workers& workers, const float* dy, const Join& join) {
  Call call(workers);
  std::map<std::pair<float*, size_t>, std::vector<Piece>> bySource;
  for (const Piece* piece = join.pieces; piece < join.pieces + join.count; piece++) {
    if (piece->source) bySource[{piece->source, piece->stride}].push_back(*piece);
  }
  for (const auto& entry : bySource) {
    const Piece* pieces = call.upload(entry.second);
    const size_t count = entry.second.size(), stride = entry.first.second, width = join.width;
    forEach(call, join.rows * stride, [=] __device__(size_t i) {
      for (const Piece* piece = pieces; piece < pieces + count; piece++) {
        const size_t offset = i % stride - piece->from;
        if (offset < piece->count) piece->source[i] += dy[i / stride * width + piece->to + offset];
      }
    });
  }
}

void swapQueries(Workers& workers, float* qkv, float* later, Heads heads, Anchors anchors) {
  Call call(workers);
  const int32_t* rows = call.upload(anchors.rows, anchors.count);
  const size_t stride = heads.stride(), width = heads.keyOffset(0);
  forEach(call, anchors.count * width, [=] __device__(size_t i) {
    float &first = qkv[rows[i / width] * stride + i % width], &own = later[i / width * stride + i % width];
    const float kept = first;
    first = own;
    own = kept;
  });
}

}  // namespace

void addRows(Workers& workers, float* out, const float* x, const int32_t* hostIds, size_t count, size_t width) {
  Call call(workers);
  const Groups sorted(hostIds, count);
  // As for a bias's gradient, where a thread for each column would be too few.
  if (sorted.all.size() == 1) return addColumnSums(call, out + hostIds[0] * width, count, width, StoredRows{x, width});
  const Group* groups = call.upload(sorted.all);
  const uint32_t* order = call.upload(sorted.order);
  forEach(call, sorted.all.size() * width, [=] __device__(size_t i) {
    const Group group = groups[i / width];
    float sum = out[group.id * width + i % width];
    for (size_t place = group.first; place < group.first + group.count; place++)
      sum += x[order[place] * width + i % width];
    out[group.id * width + i % width] = sum;
  });
}

const MemoryKernels memoryKernels = {write,           read,       zero, copy, gatherRows, scatterRows, joinColumns,
                                     joinColumnsGrad, swapQueries};

}  // namespace temperkit::cuda
