// Sorts rows by an id on the host, so that one thread or block can take all the rows of an id, in their order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace temperkit::cuda {

// The rows `order[first]` to `order[first + count - 1]`.
struct Group {
  size_t id, first, count;
};

struct Groups {
  std::vector<uint32_t> order;
  // Only of the ids that occur.
  std::vector<Group> all;

  Groups(const int32_t* ids, size_t count) : order(count) {
    std::iota(order.begin(), order.end(), 0u);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return ids[a] < ids[b]; });
    for (size_t place = 0; place < count; place++) {
      const size_t id = ids[order[place]];
      if (all.empty() || all.back().id != id) all.push_back({id, place, 0});
      all.back().count++;
    }
  }
};

}  // namespace temperkit::cuda
