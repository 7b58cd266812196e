// Cuts a batch into attention's tiles, on the host. A chain is consecutive rows that are consecutive tokens.
//
// The queries that read one key head are counted together: query q of a chain is head q % group of its token q / group.
#pragma once

#include <algorithm>
#include <vector>

#include "../shapes.h"

namespace temperkit::cuda {

// Of a block: queries in the forward pass and for their gradient, keys for theirs.
constexpr unsigned kBlockRows = 64;

struct Chain {
  // `position` is that of its first token. `table` is where its sequence starts in a list of pages, or of rows.
  unsigned row, position, count, table;
};

// `count` queries from `first` on.
struct QueryTile {
  Chain chain;
  unsigned first, count;
};

// The last come first, since they have the most keys.
inline std::vector<QueryTile> queryTilesOf(const std::vector<Chain>& chains, unsigned group) {
  std::vector<QueryTile> tiles;
  for (const Chain& chain : chains) {
    for (unsigned first = 0; first < chain.count * group; first += kBlockRows) {
      tiles.push_back({chain, first, std::min(kBlockRows, chain.count * group - first)});
    }
  }
  std::reverse(tiles.begin(), tiles.end());
  return tiles;
}

struct ForestChains {
  std::vector<Chain> chains;
  // For each chain, the rows from its root to its end.
  std::vector<uint32_t> paths;
  // For each chain, the one that it branches from, or itself.
  std::vector<size_t> parents;

  explicit ForestChains(const Forest& forest) {
    for (const Run* run = forest.runs; run < forest.runs + forest.runCount; run++) {
      const int32_t parent = forest.parents[run->row];
      if (parent < 0 || parent + size_t{1} != run->row) branch(*run, parent);
      for (size_t i = 0; i < run->count; i++) paths.push_back(run->row + i);
      chains.back().count += run->count;
    }
  }

 private:
  void branch(const Run& run, int32_t parent) {
    const auto isBefore = [](int32_t row, const Chain& chain) { return row < static_cast<int32_t>(chain.row); };
    const size_t after = std::upper_bound(chains.begin(), chains.end(), parent, isBefore) - chains.begin();
    parents.push_back(parent < 0 ? chains.size() : after - 1);
    chains.push_back({unsigned(run.row), unsigned(run.position), 0, unsigned(paths.size())});
    for (size_t i = 0; i < run.position; i++) paths.push_back(paths[chains[after - 1].table + i]);
  }
};

// A chain whose queries see another's keys, below the position `limit`.
struct Visitor {
  Chain chain;
  unsigned limit;
};

struct KeyTile {
  Chain keys;
  unsigned firstVisitor, visitors;
};

struct KeyTiles {
  std::vector<KeyTile> tiles;
  std::vector<Visitor> visitors;

  explicit KeyTiles(const ForestChains& forest) {
    const std::vector<Chain>& chains = forest.chains;
    std::vector<std::vector<Visitor>> byChain(chains.size());
    for (size_t i = 0; i < chains.size(); i++) {
      byChain[i].push_back({chains[i], chains[i].position + chains[i].count});
      for (size_t at = i; forest.parents[at] != at; at = forest.parents[at]) {
        byChain[forest.parents[at]].push_back({chains[i], chains[at].position});
      }
    }
    for (size_t i = 0; i < chains.size(); i++) {
      const auto [row, position, count, table] = chains[i];
      for (unsigned first = 0; first < count; first += kBlockRows) {
        const Chain keys{row + first, position + first, std::min(kBlockRows, count - first), table};
        tiles.push_back({keys, unsigned(visitors.size()), unsigned(byChain[i].size())});
      }
      visitors.insert(visitors.end(), byChain[i].begin(), byChain[i].end());
    }
  }
};

}  // namespace temperkit::cuda
