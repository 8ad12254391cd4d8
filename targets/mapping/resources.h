// The table of resources that `spkc` prints.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <span>
#include <string_view>

#include "targets/mapping/source_map.h"

namespace spk::mapping {

/// One resource, summed over the cores in use or over the board.
struct Resource {
  std::string_view name;
  int64_t used = 0;
  int64_t available = 0;
  /// The share in use on the core that has the least left; below 0 if it is not a core's.
  double fullest = -1;

  void addCore(int64_t need, int64_t limit);
};

/// Prints the table, the time map and the map's notes.
void printReport(std::span<const Resource> resources, const SourceMap& map, llvm::raw_ostream& out);

}  // namespace spk::mapping
