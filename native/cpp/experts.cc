// The experts' matrix products: slots are grouped by expert, and each group is an ordinary product on one thread.
//
// A whole layer is thus one job with one barrier, in any precision that the ordinary products read. Those give a row
// the same bits in any batch, so neither the grouping nor the threads change a result.
#include "experts.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "small_products.h"

namespace temperkit {
namespace {

// The most slots of one product. The backward pass takes more, because it first transposes the weights.
constexpr size_t kForwardSlots = 192, kBackwardSlots = 384;
// Work is cut this finely where it can be, so that all threads end together.
constexpr size_t kTasksPerThread = 4;

// Some of an expert's slots, by some of its outputs.
struct Task {
  // With the row of x that each reads.
  const uint32_t *slots, *sources;
  size_t count;
  // The expert's first row in the stack. `output` counts from there.
  size_t origin, output, outputs;
};

// One task for each chosen expert, or several where it has more than `most` slots. Slots stay in their order.
class Groups {
 public:
  Groups(const Assignment& a, size_t outputs, size_t most) : slots_(a.slots), sources_(a.slots) {
    std::vector<uint32_t> next(a.experts + 1);
    for (size_t slot = 0; slot < a.slots; slot++) next[a.choices[slot] + 1]++;
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (size_t expert = 0; expert < a.experts; expert++) {
      const size_t count = next[expert + 1] - next[expert], parts = divideUp(count, most);
      for (size_t part = 0; part < parts; part++) {
        const size_t begin = count * part / parts, end = count * (part + 1) / parts;
        const size_t first = next[expert] + begin;
        tasks.push_back({&slots_[first], &sources_[first], end - begin, expert * outputs, 0, outputs});
        largest = std::max(largest, end - begin);
      }
    }
    for (uint32_t source = 0, slot = 0; slot < a.slots; source++) {
      for (size_t i = 0; i < a.sharing; i++, slot++) {
        const size_t place = next[a.choices[slot]]++;
        slots_[place] = slot;
        sources_[place] = source;
      }
    }
  }

  // Cuts each task that has too much of the work, into runs of outputs that are multiples of `unit`.
  void spread(size_t threads, size_t unit) {
    if (threads == 1) return;
    std::vector<Task> cut;
    for (const Task& whole : tasks) {
      const size_t parts = divideUp(whole.count * threads * kTasksPerThread, slots_.size());
      const size_t each = roundUp(divideUp(whole.outputs, parts), unit);
      for (size_t output = 0; output < whole.outputs; output += each) {
        const size_t outputs = std::min(each, whole.outputs - output);
        cut.push_back({whole.slots, whole.sources, whole.count, whole.origin, output, outputs});
      }
    }
    tasks.swap(cut);
  }

  std::vector<Task> tasks;
  size_t largest = 0;

 private:
  std::vector<uint32_t> slots_, sources_;
};

// The whole panels that hold a task's outputs. Where an expert's size is no multiple of a panel they also hold
// `before` outputs of other experts, and some after, which are computed and dropped.
struct Window {
  Matrix matrix;
  size_t before;

  Window(Matrix stack, const Task& task) : matrix(stack), before((task.origin + task.output) % kPanel) {
    const size_t first = task.origin + task.output - before;
    matrix.data = stack.panel(first / kPanel);
    matrix.outputs = std::min(roundUp(before + task.outputs, kPanel), stack.outputs - first);
  }

  static size_t widest(size_t outputs) { return outputs + 2 * kPanel; }
};

void copyRow(float* to, const float* from, size_t count) { std::memcpy(to, from, count * sizeof(float)); }

void gatherInputs(float* to, const float* x, const uint32_t* sources, size_t count, size_t inputs) {
  for (size_t i = 0; i < count; i++) copyRow(to + i * inputs, x + sources[i] * inputs, inputs);
}

void scatterRows(float* to, size_t stride, const uint32_t* slots, const float* rows, size_t count, size_t width) {
  for (size_t i = 0; i < count; i++) copyRow(to + slots[i] * stride, rows + i * width, width);
}

Adapter adapterFor(const Adapter& stacked, const Task& task, size_t outputs) {
  return {stacked.down, Window(stacked.up, task).matrix, stacked.scale, task.origin / outputs * stacked.rank()};
}

auto inputGradOf(const Kernels& kernels, const Assignment& a) {
  return a.in16Bits ? a.in16Bits->inputGrad : kernels.linearInputGrad;
}

void sumSlots(const Kernels& kernels, Workers& workers, float* dx, const float* bySlot, const Assignment& a,
              size_t inputs) {
  if (a.sharing > 1)
    kernels.routing->combine(workers, dx, bySlot, nullptr, nullptr, a.slots / a.sharing, a.sharing, inputs);
}

}  // namespace

void expertLinear(const Kernels& kernels, Workers& workers, float* y, const float* x, Matrix stack, const Assignment& a,
                  const float* addend) {
  const size_t outputs = stack.outputs / a.experts, inputs = stack.inputs;
  Groups groups(a, outputs, kForwardSlots);
  groups.spread(workers.threads(), kPanel);
  const size_t inputFloats = roundUp(groups.largest * inputs, kLine);
  workers.reserve(inputFloats + groups.largest * Window::widest(outputs));
  workers.runNested(groups.tasks.size(), a.slots * outputs * inputs, [&](size_t index, float* scratch, Workers& alone) {
    const Task& task = groups.tasks[index];
    const Window window(stack, task);
    if (isSmall(outputs, inputs) && suitsSmallLinear(stack.precision, task.count)) {
      const InputRows added{addend ? addend + task.output : nullptr, outputs, task.slots};
      return kernels.small->linear(alone, {y + task.output, outputs, task.slots}, {x, inputs, task.sources},
                                   window.matrix, task.count, added, nullptr);
    }
    float* products = scratch + inputFloats;
    gatherInputs(scratch, x, task.sources, task.count, inputs);
    kernels.linear(alone, products, scratch, window.matrix, task.count, nullptr, nullptr);
    for (size_t i = 0; i < task.count; i++) {
      const size_t start = task.slots[i] * outputs + task.output;
      float* row = products + i * window.matrix.outputs + window.before;
      for (size_t j = 0; addend && j < task.outputs; j++) row[j] += addend[start + j];
      copyRow(y + start, row, task.outputs);
    }
  });
}

void expertLinearInputGrad(const Kernels& kernels, Workers& workers, float* dx, const float* dy, Matrix stack,
                           const Assignment& a) {
  const size_t outputs = stack.outputs / a.experts, inputs = stack.inputs;
  const Groups groups(a, outputs, kBackwardSlots);
  float* bySlot = a.sharing > 1 ? workers.shared(a.slots * inputs) : dx;
  const size_t inputFloats = roundUp(groups.largest * inputs, kLine);
  workers.reserve(inputFloats + groups.largest * Window::widest(outputs));
  workers.runNested(groups.tasks.size(), a.slots * outputs * inputs, [&](size_t index, float* scratch, Workers& alone) {
    const Task& task = groups.tasks[index];
    const Window window(stack, task);
    if (isSmall(outputs, inputs) && !roundsActivations(stack.precision)) {
      return kernels.small->inputGrad(alone, {bySlot, inputs, task.slots}, {dy, outputs, task.slots}, window.matrix,
                                      task.count);
    }
    const size_t width = window.matrix.outputs;
    float* gathered = scratch + inputFloats;
    if (width > outputs) std::fill_n(gathered, task.count * width, 0.0f);
    for (size_t i = 0; i < task.count; i++) {
      copyRow(gathered + i * width + window.before, dy + task.slots[i] * outputs, outputs);
    }
    inputGradOf(kernels, a)(alone, scratch, gathered, window.matrix, task.count);
    scatterRows(bySlot, inputs, task.slots, scratch, task.count, inputs);
  });
  sumSlots(kernels, workers, dx, bySlot, a, inputs);
}

void expertLinearWeightGrad(const Kernels& kernels, Workers& workers, float* dw, const float* dy, const float* x,
                            size_t allOutputs, size_t inputs, const Assignment& a) {
  const size_t outputs = allOutputs / a.experts;
  // An expert's slots stay in one task, so that its sums have one order.
  Groups groups(a, outputs, std::max<size_t>(a.slots, 1));
  groups.spread(workers.threads(), kPanel);
  const size_t most = std::min(groups.largest, kBackwardSlots), inputFloats = roundUp(most * inputs, kLine);
  workers.reserve(inputFloats + most * outputs);
  workers.runNested(groups.tasks.size(), a.slots * outputs * inputs, [&](size_t index, float* scratch, Workers& alone) {
    const Task& task = groups.tasks[index];
    float *sums = dw + (task.origin + task.output) * inputs, *gathered = scratch + inputFloats;
    if (isSmall(outputs, inputs)) {
      return kernels.small->weightGrad(alone, sums, {dy + task.output, outputs, task.slots}, {x, inputs, task.sources},
                                       task.count, task.outputs, inputs);
    }
    const size_t each = divideUp(task.count, divideUp(task.count, kBackwardSlots));
    for (size_t first = 0; first < task.count; first += each) {
      const size_t count = std::min(each, task.count - first);
      gatherInputs(scratch, x, task.sources + first, count, inputs);
      for (size_t i = 0; i < count; i++) {
        copyRow(gathered + i * task.outputs, dy + task.slots[first + i] * outputs + task.output, task.outputs);
      }
      (a.in16Bits ? a.in16Bits->weightGrad : kernels.linearWeightGrad)(alone, sums, gathered, scratch, count,
                                                                       task.outputs, inputs);
    }
  });
}

// The adapter works on the rows that were gathered for the base's product, while they are in the cache.
void adaptedExpertLinear(const Kernels& kernels, Workers& workers, float* y, float* narrow, const float* x,
                         Matrix stack, const Adapter& lora, const Assignment& a) {
  const size_t outputs = stack.outputs / a.experts, inputs = stack.inputs, width = lora.narrowWidth();
  Groups groups(a, outputs, kForwardSlots);
  groups.spread(workers.threads(), kPanel);
  workers.reserve(groups.largest * (inputs + width + outputs));
  workers.runNested(groups.tasks.size(), a.slots * outputs * inputs, [&](size_t index, float* rows, Workers& alone) {
    const Task& task = groups.tasks[index];
    float *narrowed = rows + task.count * inputs, *products = narrowed + task.count * width;
    gatherInputs(rows, x, task.sources, task.count, inputs);
    kernels.linear(alone, products, rows, Window(stack, task).matrix, task.count, nullptr, nullptr);
    kernels.training->adapter->add(alone, products, narrowed, rows, adapterFor(lora, task, outputs), task.count);
    scatterRows(y + task.output, outputs, task.slots, products, task.count, task.outputs);
    if (task.output == 0) scatterRows(narrow, width, task.slots, narrowed, task.count, width);
  });
}

void adaptedExpertLinearGrad(const Kernels& kernels, Workers& workers, float* dx, float* dDown, float* dUp,
                             const float* dy, const float* narrow, const float* x, Matrix stack, const Adapter& lora,
                             const Assignment& a) {
  const size_t outputs = stack.outputs / a.experts, inputs = stack.inputs, width = lora.narrowWidth();
  // An expert's slots stay in one task, so that its sums have one order.
  const Groups groups(a, outputs, std::max<size_t>(a.slots, 1));
  float* bySlot = a.sharing > 1 ? workers.shared(a.slots * inputs) : dx;
  const size_t most = std::min(groups.largest, kBackwardSlots);
  workers.reserve(most * (2 * inputs + width + outputs));
  workers.runNested(groups.tasks.size(), a.slots * outputs * inputs, [&](size_t index, float* rows, Workers& alone) {
    const Task& task = groups.tasks[index];
    const Adapter own = adapterFor(lora, task, outputs);
    float *dRows = rows + most * inputs, *narrowed = dRows + most * inputs, *dProducts = narrowed + most * width;
    const size_t each = divideUp(task.count, divideUp(task.count, kBackwardSlots));
    for (size_t first = 0; first < task.count; first += each) {
      const size_t count = std::min(each, task.count - first);
      const uint32_t* slots = task.slots + first;
      gatherInputs(dProducts, dy, slots, count, outputs);
      inputGradOf(kernels, a)(alone, dRows, dProducts, Window(stack, task).matrix, count);
      gatherInputs(rows, x, task.sources + first, count, inputs);
      gatherInputs(narrowed, narrow, slots, count, width);
      kernels.training->adapter->addGrad(alone, dRows, dDown + own.first * inputs, dUp + task.origin * own.rank(),
                                         dProducts, narrowed, rows, own, count);
      scatterRows(bySlot, inputs, slots, dRows, count, inputs);
    }
  });
  sumSlots(kernels, workers, dx, bySlot, a, inputs);
}

}  // namespace temperkit
