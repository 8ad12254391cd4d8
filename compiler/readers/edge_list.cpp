// A table with a row for each edge, and Gset, which puts the counts of vertices and edges above it.
#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "compiler/readers/cells.h"
#include "compiler/readers/graph_formats.h"
#include "compiler/readers/layout.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

// Folded, and in order of preference.
constexpr auto kTailNames = std::to_array<std::string_view>(
    {"from", "source", "src", "tail", "origin", "start", "pre", "node1", "vertex1", "fromnode",
     "fromnodeid", "sourceid", "fromid", "startnode"});
constexpr auto kHeadNames = std::to_array<std::string_view>(
    {"to", "target", "dst", "head", "destination", "end", "post", "node2", "vertex2", "tonode",
     "tonodeid", "targetid", "toid", "endnode", "dest"});
constexpr auto kLengthNames = std::to_array<std::string_view>(
    {"length", "weight", "distance", "cost", "capacity", "len", "dist"});
constexpr auto kIndexNames =
    std::to_array<std::string_view>({"", "id", "index", "edge", "edgeid", "key"});

std::optional<size_t> findColumn(const Cells& header, llvm::ArrayRef<std::string_view> names) {
  llvm::SmallVector<std::string, 4> folded;
  for (const std::string_view heading : header) folded.push_back(foldName(heading));
  for (const std::string_view name : names) {
    if (auto* match = llvm::find(folded, name); match != folded.end())
      return match - folded.begin();
  }
  return std::nullopt;
}

bool namesColumns(const Cells& cells) {
  return llvm::none_of(cells, isNumber) && findColumn(cells, kTailNames) &&
         findColumn(cells, kHeadNames);
}

/// Columns that no known heading claims are taken in order: tail, head, length.
EdgeColumns columnsByHeader(const Layout& layout) {
  const Cells& header = layout.header;
  const TextFile& file = *layout.body.file;
  const auto tail = findColumn(header, kTailNames);
  const auto head = findColumn(header, kHeadNames);
  auto length = findColumn(header, kLengthNames);
  std::vector<size_t> others;
  for (size_t i = 0; i < header.size(); ++i) {
    if (i == tail || i == head || i == length) continue;
    if (header.size() == 2 || !llvm::is_contained(kIndexNames, foldName(header[i]))) {
      others.push_back(i);
    }
  }
  const auto takeOther = [&] {
    if (others.empty()) {
      throw Error(Fault::Data, "the table does not give both ends of an edge")
          .at(file.locate(header[0]))
          .help("name two columns 'from' and 'to'");
    }
    const size_t first = others.front();
    others.erase(others.begin());
    return first;
  };
  EdgeColumns columns{tail ? *tail : takeOther(), head ? *head : takeOther(), length};
  if (length) return columns;

  const Cells first = layout.body.firstRow();
  llvm::erase_if(others, [&](size_t i) {
    // "5 km" was meant as a length, and must be refused as one.
    return !layout.isNumeric(i) && (i >= first.size() || first[i].find_first_of("0123456789") != 0);
  });
  if (others.size() > 1) {
    throw Error(Fault::Data, "the length may be {} or {}", quote(header[others[0]]),
                quote(header[others[1]]))
        .at(file.locate(header[others[0]]))
        .help("name its column 'length'");
  }
  if (!others.empty()) columns.length = others[0];
  return columns;
}

bool looksLikeDimacs(Body body) {
  const Cells first = body.firstRow();
  const char tag = first.size() == 4 ? 'a' : 'e';
  size_t rows = 0;
  for (Cells cells; body.takeRow(cells); ++rows) {
    if (cells.size() < 3 || cells[0] != std::string_view(&tag, 1) || !isNumber(cells[1]))
      return false;
  }
  return rows > 0;
}

EdgeColumns columnsByPosition(const Layout& layout) {
  const size_t width = layout.width();
  if (looksLikeDimacs(layout.body)) {
    throw Error(Fault::Data, "this looks like DIMACS, but it has no 'p' line")
        .at(layout.body.locate(0, 0))
        .help("add 'p sp VERTICES ARCS' or 'p edge VERTICES EDGES' above it");
  }
  if (width == 2) return {};
  if (width == 3) return {.length = 2};
  throw Error(Fault::Data,
              "an edge has two vertices and perhaps a length, but rows here have {} {}", width,
              width == 1 ? "cell" : "cells")
      .at(layout.body.locate(0, 0))
      .help("add a header that names columns 'from', 'to' and 'length'");
}

/// The same for texts that look alike: accents composed, full-width letters and control characters
/// plain, and nothing invisible.
std::string normalForm(llvm::StringRef text, bool foldsCase) {
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                                     UTF8PROC_STRIPCC | (foldsCase ? UTF8PROC_CASEFOLD : 0));
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(text.bytes_begin(), std::ssize(text), &mapped, options);
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? text.str() : std::string(mapped, mapped + size);
}

/// "Rome" and "rome." are more likely a slip than two places, which "A" and "a" are not.
void refuseLookalikes(const TextFile& file, llvm::ArrayRef<std::string_view> names) {
  llvm::StringMap<std::string_view> spellings;
  const bool allPlain =
      llvm::all_of(names, [](std::string_view name) { return llvm::all_of(name, llvm::isPrint); });
  for (const llvm::StringRef name : names) {
    const bool isWord = name.size() >= 3 && llvm::none_of(name, llvm::isDigit);
    if (allPlain && !isWord) continue;
    const auto [first, isNew] =
        spellings.try_emplace(normalForm(isWord ? name.rtrim('.') : name, isWord), name);
    if (isNew) continue;
    throw Error(Fault::Data, "{} may or may not be the vertex {}", quote(name),
                quote(first->second))
        .at(file.locate(name))
        .note(file.locate(first->second), "the other spelling")
        .help("spell them alike, or make them differ by more than case, encoding or a full stop");
  }
}

void takeNames(GraphFile& graph, const TextFile& file, const Columns& read,
               const EdgeColumns& columns) {
  llvm::DenseMap<llvm::CachedHashStringRef, int64_t> vertexNamed;
  std::vector<std::string_view> names;
  const auto vertexOf = [&](std::string_view name) {
    if (name.empty()) throw Error(Fault::Data, "a vertex is missing").at(file.locate(name));
    const auto [entry, isNew] =
        vertexNamed.try_emplace(llvm::CachedHashStringRef(name), names.size());
    if (isNew) names.push_back(name);
    return entry->second;
  };
  for (size_t row = 0; row < read.rows; ++row) {
    graph.tail.push_back(vertexOf(read.texts[columns.tail][row]));
    graph.head.push_back(vertexOf(read.texts[columns.head][row]));
  }
  refuseLookalikes(file, names);
  llvm::transform(names, std::back_inserter(graph.names), textOf);
  graph.vertices = std::ssize(names);
}

/// Among rows of two names, a header or a title of two words looks just like an edge.
void refuseDoubtfulTop(const Layout& layout, const GraphFile& graph) {
  const TextFile& file = *layout.body.file;
  for (const std::string_view heading : layout.header) {
    if (!llvm::is_contained(graph.names, heading)) continue;
    throw Error(Fault::Data, "{} is a vertex, so this line may be a header or an edge",
                quote(heading))
        .at(file.locate(heading))
        .help("start the file with one header whose names are no vertices, such as 'node1 node2'");
  }
  if (!layout.header.empty() || graph.tail.size() < 2) return;

  Body rest = layout.body;
  Cells first;
  rest.takeRow(first);
  const auto isFirstRows = [](int64_t vertex) { return vertex < 2; };
  const auto uses =
      llvm::count_if(graph.tail, isFirstRows) + llvm::count_if(graph.head, isFirstRows);
  if (uses > 2 || !takeLine(rest.text).empty()) return;
  throw Error(Fault::Data, "this line may be a title or an edge")
      .at(file.locate(first[0]))
      .help("start a title with #, or remove the empty line after an edge");
}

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
    takeNames(graph, *body.file, read, columns);
    if (layout.width() == 2) refuseDoubtfulTop(layout, graph);
  } else {
    graph.firstId = range.lowest <= 0 ? 0 : 1;
    graph.vertices = range.highest + 1 - graph.firstId;
    takeEnds(graph, body, read, columns);
  }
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
  } catch (Error& error) {
    error.note({}, "if this line is an edge, and not Gset's header, it lacks its length");
    throw;
  }
  takeEnds(graph, rest, read, columns);
  graph.length = takeLengths(rest, read, columns.length, request);
  return graph;
}

}  // namespace

GraphFile readEdgeList(const TextFile& file, const GraphRequest& request) {
  const Layout layout = findLayout(file, namesColumns);
  // A title of three words passes for a header, but only one that names columns rules out Gset.
  if (!namesColumns(layout.header) && (layout.header.empty() || layout.width() == 3)) {
    if (auto graph = readGset(layout, request)) return std::move(*graph);
  }
  return readEdges(
      layout, layout.header.empty() ? columnsByPosition(layout) : columnsByHeader(layout), request);
}

}  // namespace spk
