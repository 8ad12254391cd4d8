#include "compiler/readers/edge_columns.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "compiler/readers/cells.h"

namespace spk {
namespace {

// Folded, and in order of preference.
constexpr auto kTailNames = std::to_array<std::string_view>(
    {"from", "source", "src", "tail", "origin", "start", "pre", "node1", "vertex1", "fromnode",
     "fromnodeid", "sourceid", "fromid", "startnode", "parent"});
constexpr auto kHeadNames = std::to_array<std::string_view>(
    {"to", "target", "dst", "head", "destination", "end", "post", "node2", "vertex2", "tonode",
     "tonodeid", "targetid", "toid", "endnode", "dest", "child"});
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

/// As "Origin city" does.
bool startsWithOneOf(llvm::StringRef heading, llvm::ArrayRef<std::string_view> names) {
  return llvm::is_contained(names, heading.take_while(llvm::isAlpha).lower());
}

/// "distance_km" or "Length (miles)", but not "cost_centre" or "cost_id".
bool namesLengthAndUnit(llvm::StringRef heading) {
  const llvm::StringRef unit = heading.drop_while(llvm::isAlpha).ltrim(" _");
  return startsWithOneOf(heading, kLengthNames) && !unit.equals_insensitive("id") &&
         (unit.size() <= 3 || unit.startswith("(") || unit.startswith("["));
}

/// Gephi says of each edge whether it is directed.
std::optional<size_t> findDirection(const Cells& header, const Cells& row) {
  const auto column = findColumn(header, {"type"});
  const std::string kind = column && *column < row.size() ? foldName(row[*column]) : "";
  return kind == "directed" || kind == "undirected" ? column : std::nullopt;
}

/// Columns that no known heading claims are taken in order: tail, head, length.
EdgeColumns columnsByHeader(const Layout& layout) {
  const Cells& header = layout.header;
  const TextFile& file = *layout.body.file;
  const auto tail = findColumn(header, kTailNames);
  const auto head = findColumn(header, kHeadNames);
  const auto length = findColumn(header, kLengthNames);
  const Cells first = layout.body.firstRow();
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
    const size_t next = others.front();
    others.erase(others.begin());
    return next;
  };
  EdgeColumns columns{tail ? *tail : takeOther(), head ? *head : takeOther(), length,
                      findDirection(header, first)};
  if (startsWithOneOf(header[columns.tail], kHeadNames) &&
      startsWithOneOf(header[columns.head], kTailNames))
    std::swap(columns.tail, columns.head);
  if (length) return columns;

  llvm::erase_if(others, [&](size_t i) {
    // "5 km" was meant as a length, and must be refused as one.
    return !layout.isNumeric(i) && (i >= first.size() || first[i].find_first_of("0123456789") != 0);
  });
  const auto isOther = [&](size_t i) { return !namesLengthAndUnit(header[i]); };
  if (!llvm::all_of(others, isOther)) llvm::erase_if(others, isOther);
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
  if (width == 3)
    return {.length = 2, .inDictionary = layout.body.firstRow().back().starts_with('{')};
  throw Error(Fault::Data,
              "an edge has two vertices and perhaps a length, but rows here have {} {}", width,
              width == 1 ? "cell" : "cells")
      .at(layout.body.locate(0, 0))
      .help(
          "add a header that names columns 'from', 'to' and 'length'; an adjacency matrix must be "
          "Matrix Market");
}

/// Such rows would pass for edges between vertices with odd names.
void refuseOtherNotations(const Layout& layout) {
  const TextFile& file = *layout.body.file;
  const Cells& header = layout.header;
  const Cells first = layout.body.firstRow();
  if (first.size() < 2) return;
  constexpr std::array kArrows = {"->", "--", "=>", "<->", "\u2192"};
  const llvm::StringRef start = first[0];
  const bool opens = start.find_first_of("([") == 0 && start.find_first_of(")]") == start.npos;
  if (opens || llvm::is_contained(kArrows, first[1])) {
    throw Error(Fault::Data, "an edge is written without brackets or arrows")
        .at(file.locate(first[opens ? 0 : 1]))
        .help("give each edge a line with its two vertices, and perhaps its length");
  }
  if (header.size() > 2 && header[1] == first[0] && layout.isNumeric(1) && !layout.isNumeric(0)) {
    throw Error(Fault::Data, "this looks like an adjacency matrix, and not a list of edges")
        .at(file.locate(header[1]))
        .help("list the edges under 'from,to,length', or save the matrix as Matrix Market");
  }
}

double lengthIn(const TextFile& file, llvm::StringRef dictionary) {
  std::optional<double> length;
  std::string_view unclaimed;
  const auto* best = kLengthNames.end();
  for (llvm::StringRef rest = dictionary.drop_front(); !rest.empty();) {
    const auto [entry, others] = rest.split(", ");
    const auto [key, value] = entry.rtrim('}').split(": ");
    rest = others;
    const auto* name = llvm::find(kLengthNames, foldName(key.trim('\'')));
    const auto number = parseNumber(value);
    if (number) unclaimed = key;
    if (name >= best) continue;
    if (!number) throw notANumber(file, value);
    best = name;
    length = std::visit([](auto held) { return static_cast<double>(held); }, *number);
  }
  if (!dictionary.startswith("{") || !dictionary.endswith("}"))
    throw Error(Fault::Data, "expected attributes in braces").at(file.locate(dictionary));
  if (length || unclaimed.empty()) return length.value_or(1);
  throw Error(Fault::Data, "{} may or may not be the length", unclaimed)
      .at(file.locate(unclaimed))
      .help("give the edges a 'weight'");
}

}  // namespace

bool namesEdgeColumns(const Cells& cells) {
  return llvm::none_of(cells, isNumber) && findColumn(cells, kTailNames) &&
         findColumn(cells, kHeadNames);
}

EdgeColumns edgeColumnsOf(const Layout& layout) {
  refuseOtherNotations(layout);
  return layout.header.empty() ? columnsByPosition(layout) : columnsByHeader(layout);
}

NumberBuffer lengthsIn(const TextFile& file, llvm::ArrayRef<std::string_view> dictionaries) {
  Buffer<double> lengths(dictionaries.size());
  llvm::transform(dictionaries, lengths.begin(),
                  [&](std::string_view dictionary) { return lengthIn(file, dictionary); });
  return narrowed(std::move(lengths));
}

}  // namespace spk
