// Reads the argument `parents`, and cuts the forest that it describes into runs.
#pragma once

#include <algorithm>

#include "arguments.h"

namespace temperkit {

// Long enough to repay gathering a run's keys, short enough that one sequence keeps several threads busy.
constexpr size_t kTrainingRunTokens = 144;

class OwnedForest {
 public:
  explicit OwnedForest(Arguments& a) : parents_(a.indices("parents", -1, INT32_MAX)) {
    std::vector<size_t> positions(parents_.size());
    int32_t root = 0;
    for (size_t row = 0; row < parents_.size(); row++) {
      const int32_t parent = parents_[row], self = static_cast<int32_t>(row);
      if (parent < 0) {
        root = self;
        trees_.push_back(runs_.size());
      } else if (parent < root || parent >= self) {
        a.fail("parents[" + std::to_string(row) + "] must be -1 or an earlier token of the same tree");
      }
      positions[row] = parent < 0 ? 0 : positions[parent] + 1;
      longest_ = std::max(longest_, positions[row] + 1);
      if (parent >= 0 && parent == self - 1 && runs_.back().count < kTrainingRunTokens) {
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

}  // namespace temperkit
