// Graphs from DIMACS, Matrix Market, Gset and edge-list files, told apart by their content.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/readers/numbers.h"

namespace spk {

struct GraphRequest {
  bool allowNegative = false;
  /// Overrides what the format says. If true, an undirected file gives an arc each way.
  std::optional<bool> directed;
};

struct GraphFile {
  int64_t vertices = 0;
  Buffer<int64_t> tail;  ///< From 0, in the file's order.
  Buffer<int64_t> head;
  Numbers length;        ///< 1 where the file has none.
  bool directed = true;  ///< If not, each edge is listed once.
  /// The file's number for vertex 0: 1, or 0 for an edge list that uses 0.
  int64_t firstId = 1;
  std::vector<std::string> names;  ///< Only for named vertices, in order of first appearance.
  std::optional<int64_t> source;   ///< Of a DIMACS maximum-flow problem, from 0.
  std::optional<int64_t> sink;
};

GraphFile readGraph(const std::filesystem::path& path, const GraphRequest& request = {});
/// Makes the graph directed or not, if the request says which.
void orient(GraphFile& graph, const GraphRequest& request);

}  // namespace spk
