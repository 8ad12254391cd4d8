// Matrix Market files as graphs: the entry in row i and column j is an arc from i to j.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/readers/cells.h"
#include "compiler/readers/graph_formats.h"

namespace spk {
namespace {

constexpr int kMostLinesAboveBanner = 8;

/// The banner's word at `index`, in lower case. It must be one of `choices`.
std::string choiceAt(const TextFile& file, std::string_view banner, size_t index,
                     llvm::ArrayRef<llvm::StringRef> choices) {
  const Cells words = splitWords(banner);
  const std::string_view word = index < words.size() ? words[index] : banner.substr(banner.size());
  std::string lower = llvm::StringRef(word).lower();
  if (llvm::is_contained(choices, lower)) return lower;
  throw Error(Fault::Data, "for a graph, this word must be one of: {}", llvm::join(choices, ", "))
      .at(file.locate(word));
}

/// The first line after the banner and its comments.
std::string_view findSizes(const TextFile& file, std::string_view banner) {
  std::string_view rest = file.text().substr(banner.data() - file.text().data());
  for (takeLine(rest); !rest.empty();) {
    const std::string_view line = takeLine(rest);
    if (!startsWithComment(line) && !splitWords(line).empty()) return line;
  }
  throw Error(Fault::Data, "the file ends before it gives the matrix's size")
      .at(file.locate(banner));
}

/// A dense matrix comes column by column, or only its lower triangle does. A zero is no edge.
void readDense(GraphFile& graph, const Body& body, std::string_view sizes,
               const GraphRequest& request) {
  const int64_t n = graph.vertices;
  const size_t entries = graph.directed ? n * n : n * (n + 1) / 2;
  Columns read = readColumns(body, {Role::Number});
  if (read.rows != entries) {
    throw Error(Fault::Data, "the header promises {} entries, but the file has {}", entries,
                read.rows)
        .at(body.file->locate(sizes));
  }
  graph.length = takeLengths(body, read, 0, request);
  for (int64_t column = 0; column < n; ++column) {
    for (int64_t row = graph.directed ? 0 : column; row < n; ++row) {
      graph.tail.push_back(row);
      graph.head.push_back(column);
    }
  }
  std::vector<bool> keep;
  std::visit([&](const auto& lengths) { keep.assign(lengths.begin(), lengths.end()); },
             graph.length.values);
  keepEdges(graph, keep);
}

void dropSelfLoops(GraphFile& graph) {
  std::vector<bool> keep(graph.tail.size());
  for (size_t i = 0; i < keep.size(); ++i) keep[i] = graph.tail[i] != graph.head[i];
  keepEdges(graph, keep);
}

}  // namespace

std::optional<std::string_view> findMatrixMarketBanner(std::string_view text) {
  for (int i = 0; i < kMostLinesAboveBanner; ++i) {
    const llvm::StringRef line = takeLine(text);
    if (line.contains_insensitive("%MatrixMarket")) return line;
  }
  return std::nullopt;
}

GraphFile readMatrixMarket(const TextFile& file, std::string_view banner,
                           const GraphRequest& request) {
  choiceAt(file, banner, 1, {"matrix"});
  const bool dense = choiceAt(file, banner, 2, {"coordinate", "array"}) == "array";
  const bool pattern =
      choiceAt(file, banner, 3, {"real", "double", "integer", "pattern"}) == "pattern";
  GraphFile graph;
  graph.directed = choiceAt(file, banner, 4, {"general", "symmetric"}) == "general";

  const std::string_view line = findSizes(file, banner);
  const Cells sizes = splitWords(line);
  if (sizes.size() != (dense ? 2 : 3)) {
    throw Error(Fault::Data, "expected the numbers of {}",
                dense ? "rows and columns" : "rows, columns and entries")
        .at(file.locate(line));
  }
  graph.vertices = parseVertexCount(file, sizes[0]);
  if (parseVertexCount(file, sizes[1]) != graph.vertices) {
    throw Error(Fault::Data, "a graph's matrix must be square").at(file.locate(line));
  }

  Body body = bodyAfter(file, line);
  if (dense) {
    body.separator = kBlanks;  // With one number on a line, a comma can only be decimal.
    readDense(graph, body, line, request);
    return graph;
  }
  EdgeColumns columns;
  if (!pattern) columns.length = 2;
  Columns read = readColumns(body, columns.roles(pattern ? 2 : 3, Role::Number));
  checkEdgeCount(file, sizes[2], read.rows);
  takeEnds(graph, body, read, columns);
  graph.length = takeLengths(body, read, columns.length, request);
  // Such a matrix is a mesh's, whose diagonal is full whatever the edges are.
  if (pattern && !graph.directed) dropSelfLoops(graph);
  return graph;
}

}  // namespace spk
