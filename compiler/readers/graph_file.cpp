#include "compiler/readers/graph_file.h"

#include "compiler/readers/graph_formats.h"

namespace spk {
namespace {

GraphFile readAsWritten(const TextFile& file, const GraphRequest& request) {
  if (const auto banner = findMatrixMarketBanner(file.text())) {
    return readMatrixMarket(file, *banner, request);
  }
  if (const auto problem = findDimacsProblem(file.text()))
    return readDimacs(file, *problem, request);
  return readEdgeList(file, request);
}

void addOppositeArcs(GraphFile& graph) {
  const auto add = [&](auto& lengths) {
    for (size_t i = 0, edges = lengths.size(); i < edges; ++i) {
      if (graph.tail[i] == graph.head[i]) continue;
      graph.tail.push_back(graph.head[i]);
      graph.head.push_back(graph.tail[i]);
      lengths.push_back(lengths[i]);
    }
  };
  std::visit(add, graph.length.values);
  graph.length.shape = {static_cast<int64_t>(graph.tail.size())};
  graph.directed = true;
}

}  // namespace

void orient(GraphFile& graph, const GraphRequest& request) {
  if (request.directed.value_or(graph.directed) == graph.directed) return;
  graph.directed ? mergeOppositeArcs(graph) : addOppositeArcs(graph);
}

GraphFile readGraph(const std::filesystem::path& path, const GraphRequest& request) {
  GraphFile graph = readAsWritten(TextFile(path), request);
  orient(graph, request);
  return graph;
}

}  // namespace spk
