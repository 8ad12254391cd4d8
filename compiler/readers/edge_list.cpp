// A table with a row for each edge, and Gset, which puts the counts of vertices and edges above it.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/readers/cells.h"
#include "compiler/readers/edge_columns.h"
#include "compiler/readers/vertex_names.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

struct IdRange {
  int64_t lowest = 1;
  int64_t highest = 0;
};

IdRange rangeOf(const Columns& read, const EdgeColumns& columns) {
  IdRange range;
  for (const size_t column : {columns.tail, columns.head}) {
    const auto* ids = std::get_if<Buffer<int64_t>>(&read.numbers[column]);
    if (!ids) return {0, kMaxNeurons - 1};  // So that the fraction is the fault that is reported.
    for (const int64_t id : *ids) range = {std::min(range.lowest, id), std::max(range.highest, id)};
  }
  return range;
}

bool areDirected(const TextFile& file, llvm::ArrayRef<std::string_view> kinds) {
  for (const llvm::StringRef kind : kinds) {
    if (kind.equals_insensitive(kinds[0])) continue;
    throw Error(Fault::Data, "this edge is {}, but the first is {}", quote(kind), quote(kinds[0]))
        .at(file.locate(kind))
        .help("make them all directed, with a row for each way");
  }
  return foldName(kinds[0]) == "directed";
}

GraphFile readEdges(const Layout& layout, const EdgeColumns& columns, const GraphRequest& request) {
  const Body& body = layout.body;
  Columns read = readColumns(body, columns.roles(layout.width(), Role::NumberOrText));
  const bool tailsAreText = read.roles[columns.tail] == Role::Text;
  const bool headsAreText = read.roles[columns.head] == Role::Text;
  const IdRange range = rangeOf(read, columns);
  GraphFile graph;
  // Numbers too large to count vertices by, such as a map's, serve as names.
  if (tailsAreText || headsAreText || range.highest >= kMaxNeurons) {
    if (!tailsAreText || !headsAreText)
      read = readColumns(body, columns.roles(layout.width(), Role::Text));
    if (layout.isNumeric(columns.tail) && layout.isNumeric(columns.head)) {
      refuseDamagedNumbers(*body.file, read.texts[columns.tail]);
      refuseDamagedNumbers(*body.file, read.texts[columns.head]);
    }
    takeNames(graph, layout, read, columns);
  } else {
    graph.firstId = range.lowest <= 0 ? 0 : 1;
    graph.vertices = range.highest + 1 - graph.firstId;
    takeEnds(graph, body, read, columns);
  }
  if (columns.direction) graph.directed = areDirected(*body.file, read.texts[*columns.direction]);
  if (const auto length = columns.length; length && columns.inDictionary)
    read.numbers[*length] = lengthsIn(*body.file, read.texts[*length]);
  graph.length = takeLengths(body, read, columns.length, request);
  return graph;
}

/// Whether two numbers above rows of two numbers count them, and are no edge themselves.
bool countsPlainEdges(const Cells& counts, const Body& rest, int64_t vertices, int64_t edges) {
  // A row takes at least 4 bytes and seldom 64, which spares most edge lists a second reading.
  const auto bytes = static_cast<int64_t>(rest.text.size());
  if (edges > bytes || edges < bytes / 64 - 64) return false;
  const Columns read = readColumns(rest, {Role::NumberOrText, Role::NumberOrText});
  if (static_cast<int64_t>(read.rows) != edges || llvm::is_contained(read.roles, Role::Text))
    return false;
  const IdRange range = rangeOf(read, {});
  if (range.highest - (range.lowest > 0) >= vertices) return false;
  if (edges > vertices + 1) return true;
  throw Error(Fault::Data, "this may be an edge, or say that there are {} vertices and {} edges",
              vertices, edges)
      .at(rest.file->locate(counts[0]))
      .help("if it is an edge, add the header 'from to'; if not, put that header in its place");
}

/// Gives nothing if the first row is an edge like the others.
std::optional<GraphFile> readGset(const Layout& layout, const GraphRequest& request) {
  Body rest = layout.body;
  Cells counts;
  if (!rest.takeRow(counts) || counts.size() < 2 || counts.size() > 3) return std::nullopt;
  // The first graph of Gset has a stray letter after its counts.
  if (counts.size() == 3 && (counts[2].size() > 1 || !llvm::isAlpha(counts[2][0])))
    return std::nullopt;
  const int64_t vertices = parseInteger(counts[0]).value_or(0);
  const int64_t edges = parseInteger(counts[1]).value_or(0);
  const size_t width = rest.firstRow().size();
  if (vertices < 1 || edges < 1) return std::nullopt;
  const bool weighted = width == 3;
  if (!weighted && (width != 2 || !countsPlainEdges(counts, rest, vertices, edges)))
    return std::nullopt;

  GraphFile graph;
  graph.directed = false;
  graph.vertices = parseVertexCount(*rest.file, counts[0]);
  EdgeColumns columns;
  if (weighted) columns.length = 2;
  Columns read = readColumns(rest, columns.roles(width, Role::Number));
  try {
    checkEdgeCount(*rest.file, counts[1], read.rows);
    takeEnds(graph, rest, read, columns);
  } catch (Error& error) {
    error.note({}, "if this line is an edge, and not Gset's header, it lacks its length");
    throw;
  }
  graph.length = takeLengths(rest, read, columns.length, request);
  return graph;
}

/// GraphML, GEXF, Pajek, JSON, GML and DOT, by how they open.
void refuseOtherFormats(const TextFile& file) {
  std::string_view text = llvm::StringRef(file.text()).ltrim();
  const llvm::StringRef line = takeLine(text);
  const bool opens = line.startswith("<?xml") || line.startswith_insensitive("*vertices") ||
                     line.startswith("{") || line.endswith("[") || line.endswith("{");
  if (!opens || startsWithComment(line)) return;
  throw Error(Fault::Data,
              "a graph must be a list of edges, or in the DIMACS, Gset or Matrix Market format")
      .at(file.locate(line.take_front(1)))
      .help("NetworkX reads most others, and its write_edgelist gives a list of edges");
}

}  // namespace

GraphFile readEdgeList(const TextFile& file, const GraphRequest& request) {
  refuseOtherFormats(file);
  const Layout layout = findLayout(file, 2, namesEdgeColumns);
  // A title of three words passes for a header, but only one that names columns rules out Gset.
  if (!namesEdgeColumns(layout.header) && (layout.header.empty() || layout.width() == 3)) {
    if (auto graph = readGset(layout, request)) return std::move(*graph);
  }
  return readEdges(layout, edgeColumnsOf(layout), request);
}

}  // namespace spk
