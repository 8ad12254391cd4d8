// The DIMACS challenges' formats for shortest paths, maximum flow and colouring.
#include <llvm/ADT/STLExtras.h>

#include "compiler/readers/cells.h"
#include "compiler/readers/graph_formats.h"

namespace spk {
namespace {

constexpr int kMostTitleLines = 20;

bool is(llvm::StringRef word, llvm::StringRef wanted) { return word.equals_insensitive(wanted); }

bool isRemark(const Cells& words) {
  return words.empty() || is(words[0], "c") || is(words[0], "c:");
}

/// "a 1 2 5", "e 1 2" or "n 1 s".
bool isStatement(const Cells& words) {
  return words.size() >= 3 && (is(words[0], "a") || is(words[0], "e") || is(words[0], "n")) &&
         isNumber(words[1]);
}

void refuseStatementsAbove(const TextFile& file, std::string_view problem) {
  for (std::string_view above(file.text().data(), problem.data()); !above.empty();) {
    const std::string_view line = takeLine(above);
    if (!isStatement(splitWords(line))) continue;
    throw Error(Fault::Data, "this line comes before the 'p' line")
        .at(file.locate(line))
        .note(file.locate(problem), "move this one above it");
  }
}

/// Reads "n 1 s" or "n 9 t".
void readTerminal(GraphFile& graph, const TextFile& file, std::string_view line) {
  const Cells words = splitWords(line);
  const int64_t id = words.size() == 3 ? parseInteger(words[1]).value_or(0) : 0;
  if (id < 1 || id > graph.vertices || !(is(words[2], "s") || is(words[2], "t"))) {
    throw Error(Fault::Data, "expected 'n', a vertex from 1 to {}, and 's' or 't'", graph.vertices)
        .at(file.locate(line));
  }
  const bool isSource = is(words[2], "s");
  std::optional<int64_t>& terminal = isSource ? graph.source : graph.sink;
  if (terminal) {
    throw Error(Fault::Data, "the graph has a {} already", isSource ? "source" : "sink")
        .at(file.locate(line));
  }
  terminal = id - 1;
}

void readOtherLines(GraphFile& graph, const Body& body, llvm::ArrayRef<std::string_view> lines) {
  for (const std::string_view line : lines) {
    const Cells words = splitWords(line);
    if (isRemark(words)) continue;
    if (!is(words[0], "n") || !graph.directed) {
      throw Error(Fault::Data, "expected a line that starts with '{}', or a comment", body.tag)
          .at(body.file->locate(words[0]))
          .help("start a comment with 'c' and a space");
    }
    readTerminal(graph, *body.file, line);
  }
}

}  // namespace

std::optional<std::string_view> findDimacsProblem(std::string_view text) {
  for (int titleLines = 0; !text.empty() && titleLines < kMostTitleLines;) {
    const std::string_view line = takeLine(text);
    const Cells words = splitWords(line);
    if (isRemark(words) || startsWithComment(line)) continue;
    if (words.size() >= 4 && is(words[0], "p") && !isNumber(words[1]) && words[1].size() > 1 &&
        isNumber(words[2]) && isNumber(words[3])) {
      return line;
    }
    ++titleLines;
  }
  return std::nullopt;
}

GraphFile readDimacs(const TextFile& file, std::string_view problem, const GraphRequest& request) {
  const Cells words = splitWords(problem);
  const std::string_view kind = words[1];
  GraphFile graph;
  graph.directed = is(kind, "sp") || is(kind, "max");
  if (!graph.directed && !is(kind, "edge") && !is(kind, "edges") && !is(kind, "col")) {
    throw Error(Fault::Data, "a DIMACS {} problem cannot be read as a graph", quote(kind))
        .at(file.locate(kind))
        .help("the kinds that can are sp, max, edge and col");
  }
  graph.vertices = parseVertexCount(file, words[2]);
  refuseStatementsAbove(file, problem);

  Body body = bodyAfter(file, problem);
  body.tag = graph.directed ? 'a' : 'e';
  EdgeColumns columns{1, 2};
  if (graph.directed || body.firstRow().size() > 3) columns.length = 3;
  Columns read = readColumns(body, columns.roles(columns.length ? 4 : 3, Role::Number));
  readOtherLines(graph, body, read.untagged);
  takeEnds(graph, body, read, columns);
  graph.length = takeLengths(body, read, columns.length, request);

  // Some colouring files list each edge both ways, and their headers count it once or twice.
  if (!graph.directed) mergeOppositeArcs(graph);
  const bool countsOnce = read.rows == 2 * graph.tail.size() &&
                          parseInteger(words[3]) == static_cast<int64_t>(graph.tail.size());
  if (!countsOnce) checkEdgeCount(file, words[3], read.rows);
  return graph;
}

}  // namespace spk
