// The readers of each graph format, and what they share.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/readers/columns.h"
#include "compiler/readers/graph_file.h"

namespace spk {

/// The "p sp 4 5" line, if the text is DIMACS.
std::optional<std::string_view> findDimacsProblem(std::string_view text);
GraphFile readDimacs(const TextFile& file, std::string_view problem, const GraphRequest& request);

std::optional<std::string_view> findMatrixMarketBanner(std::string_view text);
GraphFile readMatrixMarket(const TextFile& file, std::string_view banner,
                           const GraphRequest& request);

/// Reads Gset too, which is an edge list below a line of counts.
GraphFile readEdgeList(const TextFile& file, const GraphRequest& request);

/// Which of a file's columns describe an edge.
struct EdgeColumns {
  size_t tail = 0;
  size_t head = 1;
  std::optional<size_t> length;
  std::optional<size_t> direction;  ///< Holds "Directed" or "Undirected".
  bool inDictionary = false;        ///< Whether the length is among NetworkX's attributes.

  std::vector<Role> roles(size_t width, Role ends) const;
};

/// The rows from the line after `line` on, for formats whose cells hold no spaces.
Body bodyAfter(const TextFile& file, std::string_view line);

int64_t parseVertexCount(const TextFile& file, std::string_view cell);
/// Throws unless `promise`, a cell of the header, is the number `found`.
void checkEdgeCount(const TextFile& file, std::string_view promise, size_t found);

/// Checks vertices against the graph's `vertices` and `firstId`, and moves them into it.
void takeEnds(GraphFile& graph, const Body& body, Columns& read, const EdgeColumns& columns);
Numbers takeLengths(const Body& body, Columns& read, std::optional<size_t> column,
                    const GraphRequest& request);

void keepEdges(GraphFile& graph, const std::vector<bool>& keep);
/// Makes the graph undirected. Two opposite arcs of the same length become one edge.
void mergeOppositeArcs(GraphFile& graph);

}  // namespace spk
