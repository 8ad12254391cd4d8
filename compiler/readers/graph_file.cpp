#include "compiler/readers/graph_file.h"

#include <functional>

#include "compiler/readers/graph_formats.h"
#include "runtime/support/parallel.h"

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
  const size_t edges = graph.tail.size();
  const auto isTwoWay = [&](size_t i) { return graph.tail[i] != graph.head[i]; };
  const bool hasLoops = findFirst(edges, std::not_fn(isTwoWay)) < edges;
  const auto joined = [&]<typename T>(const Buffer<T>& there, const Buffer<T>& back) {
    Buffer<T> both(hasLoops ? edges : 2 * edges);
    setEach(both, [edges, first = there.data(), second = back.data()](size_t i) {
      return i < edges ? first[i] : second[i - edges];
    });
    if (hasLoops) appendEach(both, edges, isTwoWay, [&](size_t i) { return back[i]; });
    return both;
  };
  Buffer<int64_t> tail = joined(graph.tail, graph.head);
  graph.head = joined(graph.head, graph.tail);
  graph.tail = std::move(tail);
  std::visit([&](auto& lengths) { lengths = joined(lengths, lengths); }, graph.length.values);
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
