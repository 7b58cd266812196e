// Cuts a forest into the kernels' units of work. In `parents`, each token names -1 or an earlier token of its tree.
#pragma once

#include <algorithm>
#include <vector>

#include "delta.h"

namespace temperkit {

// Long enough to repay gathering a run's keys, short enough that one sequence keeps several threads busy.
constexpr size_t kTrainingRunTokens = 144;

class OwnedForest {
 public:
  explicit OwnedForest(std::vector<int32_t> parents) : parents_(std::move(parents)) {
    std::vector<size_t> positions(parents_.size());
    for (size_t row = 0; row < parents_.size(); row++) {
      const int32_t parent = parents_[row];
      if (parent < 0) trees_.push_back(runs_.size());
      positions[row] = parent < 0 ? 0 : positions[parent] + 1;
      longest_ = std::max(longest_, positions[row] + 1);
      if (parent >= 0 && parent + size_t{1} == row && runs_.back().count < kTrainingRunTokens) {
        runs_.back().count++;
      } else {
        runs_.push_back({row, 1, positions[row]});
      }
    }
    trees_.push_back(runs_.size());
  }

  Forest view() const {
    return {parents_.size(), longest_, parents_.data(), runs_.data(), runs_.size(), trees_.data(), trees_.size() - 1};
  }

 private:
  std::vector<int32_t> parents_;
  std::vector<Run> runs_;
  std::vector<size_t> trees_;
  size_t longest_ = 0;
};

// A slot is taken from a token until its last child, so a tree in depth-first order needs as many as its forks nest.
class SlottedForest {
 public:
  explicit SlottedForest(std::vector<int32_t> parents)
      : owned_(std::move(parents)), view{owned_.view(), nullptr, 0, 0} {
    std::vector<size_t> lastChild(view.tokens);
    for (size_t row = 0; row < view.tokens; row++) {
      const int32_t parent = view.parents[row];
      if (parent >= 0 && parent + size_t{1} != row) lastChild[parent] = row;
    }
    slots_.assign(view.tokens, -1);
    std::vector<int32_t> unused;
    for (size_t row = 0; row < view.tokens; row++) {
      const int32_t parent = view.parents[row];
      if (parent >= 0 && lastChild[parent] == row) unused.push_back(slots_[parent]);
      if (lastChild[row] == 0) continue;
      if (unused.empty()) unused.push_back(static_cast<int32_t>(view.slotCount++));
      slots_[row] = unused.back();
      unused.pop_back();
    }
    view.slots = slots_.data();
    for (size_t tree = 0; tree < view.treeCount; tree++) {
      view.largestTree = std::max(view.largestTree, view.firstRow(tree + 1) - view.firstRow(tree));
    }
  }

 private:
  OwnedForest owned_;
  std::vector<int32_t> slots_;

 public:
  DeltaForest view;
};

}  // namespace temperkit
