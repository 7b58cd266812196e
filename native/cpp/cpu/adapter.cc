// LoRA's products, added in place to those of the base. They read each row where it lies, while it is in the cache.
#include "../training.h"
#include "paged_product.h"
#include "panels.h"

namespace temperkit::ISA {
namespace {

constexpr size_t kRunRows = 24;

// A packed f32 matrix, transposed, as a right operand.
struct InPanels {
  const float* data;
  size_t panelWords, firstColumn;
  static constexpr size_t stride = kPanel;

  explicit InPanels(const Matrix& matrix, size_t output = 0, size_t input = 0)
      : data(matrix.data + input * kPanel), panelWords(matrix.panelWords()), firstColumn(output) {}
  const float* at(size_t depth, size_t column) const {
    column += firstColumn;
    return data + column / kPanel * panelWords + depth * kPanel + column % kPanel;
  }
};

// narrow = scale × wide matrixᵀ, for its outputs from `first` on
void project(float* narrow, const float* wide, const Matrix& matrix, size_t first, const Adapter& a, size_t rows) {
  const size_t width = a.narrowWidth();
  pagedProduct(narrow, width, false, {wide, matrix.inputs, 1}, InPanels(matrix, first), rows, width, matrix.inputs);
  copyScaled(narrow, narrow, a.scale, rows * width);
}

// wide += narrow matrixᵀ, for its inputs from `first` on. A few rows at a time, so that each is one stream through
// memory.
void addWidened(float* wide, const float* narrow, const Matrix& matrix, size_t first, const Adapter& a, size_t rows) {
  for (size_t row = 0; row < rows; row += kProductRows) {
    pagedProduct(wide + row * matrix.outputs, matrix.outputs, true,
                 {narrow + row * a.narrowWidth(), a.narrowWidth(), 1}, InPanels(matrix, 0, first),
                 least(kProductRows, rows - row), matrix.outputs, a.rank());
  }
}

void add(Workers& workers, float* y, float* narrow, const float* x, const Adapter& a, size_t rows) {
  const size_t inputs = a.down.inputs, outputs = a.up.outputs, width = a.narrowWidth();
  const size_t each = least(kRunRows, most(1, divideUp(rows, workers.threads())));
  workers.run(divideUp(rows, each), rows * width * (inputs + outputs), [&](size_t task, float*) {
    const size_t first = task * each, count = least(each, rows - first);
    project(narrow + first * width, x + first * inputs, a.down, a.first / kLine * kLine, a, count);
    addWidened(y + first * outputs, narrow + first * width + a.first % kLine, a.up, 0, a, count);
  });
}

// Each task sums its own rows' share of dDown and of dUpᵀ, and the shares are then added in order.
void addGrad(Workers& workers, float* dx, float* dDown, float* dUp, const float* dy, const float* narrow,
             const float* x, const Adapter& a, size_t rows) {
  if (rows == 0) return;
  constexpr size_t kTaskRows = 128, kMostTasks = 8;
  const size_t inputs = a.down.inputs, outputs = a.up.outputs, rank = a.rank(), width = a.narrowWidth();
  const size_t tasks = least(kMostTasks, roundUp(divideUp(rows, kTaskRows), rows > 1 ? 2 : 1));
  // An odd number of lines, so that a share's rows fall in different cache sets.
  const size_t stride = ((inputs + outputs) / kLine | 1) * kLine, size = rank * stride;
  const size_t before = a.first % kPanel;
  Matrix upBack{nullptr, Precision::f32, rank, outputs}, downBack{nullptr, Precision::f32, inputs, before + rank};
  upBack.data = workers.shared(upBack.words() + downBack.words() + tasks * size);
  downBack.data = upBack.data + upBack.words();
  float* shares = downBack.data + downBack.words();
  packTransposed(workers, upBack, a.up, 0);
  packTransposed(workers, downBack, a.down, a.first - before);
  workers.reserve(kRunRows * width);
  workers.run(tasks, rows * size, [&](size_t task, float* dNarrow) {
    const size_t begin = rows * task / tasks, end = rows * (task + 1) / tasks;
    float* share = shares + task * size;
    for (size_t first = begin; first < end; first += kRunRows) {
      const size_t count = least(kRunRows, end - first);
      const Strided dys{dy + first * outputs, outputs}, xs{x + first * inputs, inputs};
      project(dNarrow, dys.data, upBack, 0, a, count);
      pagedProduct(share + inputs, stride, first > begin, {narrow + first * width + a.first % kLine, 1, width}, dys,
                   rank, outputs, count);
      pagedProduct(share, stride, first > begin, {dNarrow, 1, width}, xs, rank, inputs, count);
      addWidened(dx + first * inputs, dNarrow, downBack, before, a, count);
    }
  });
  forRanges(workers, (inputs + outputs) / kLine, tasks * rank * kLine, [&](size_t begin, size_t end) {
    const size_t from = begin * kLine, to = end * kLine;
    for (size_t r = 0; r < rank; r++) {
      float* sums = shares + r * stride;
      for (size_t task = 1; task < tasks; task++) addInto(sums + from, sums + task * size + from, to - from);
      if (from < inputs) addInto(dDown + r * inputs + from, sums + from, least(to, inputs) - from);
      for (size_t i = most(from, inputs); i < to; i++) dUp[(i - inputs) * rank + r] += sums[i];
    }
  });
}

}  // namespace

extern const AdapterKernels adapterKernels;
const AdapterKernels adapterKernels = {add, addGrad};

}  // namespace temperkit::ISA
