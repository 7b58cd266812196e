// What has been asked of the emulated runtime since the program began.
#pragma once

#include <cstddef>

namespace emulation {

struct Counts {
  // `launches` leaves out the kernels of graphs, which `kernels` includes.
  size_t launches, kernels, blasCalls, graphLaunches, graphsBuilt, nodeUpdates;
  size_t pinnedUploads, pageableUploads, downloads, deviceCopies, syncs, allocations;
};

extern Counts counts;

}  // namespace emulation
