#include "compiler/readers/graph_formats.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "compiler/readers/cells.h"
#include "runtime/support/limits.h"
#include "runtime/support/parallel.h"

namespace spk {
namespace {

int64_t parseCount(const TextFile& file, std::string_view cell, std::string_view things) {
  const int64_t count = parseInteger(cell).value_or(-1);
  if (count >= 0) return count;
  throw Error(Fault::Data, "{} is not a number of {}", quote(cell), things).at(file.locate(cell));
}

Buffer<int64_t> takeVertices(const GraphFile& graph, const Body& body, Columns& read,
                             size_t column) {
  if (const auto* reals = std::get_if<Buffer<double>>(&read.numbers[column])) {
    const auto bad = std::ranges::find_if(*reals, [](double x) { return !asInteger(x); });
    throw Error(Fault::Data, "{} is not a vertex's number", *bad)
        .at(body.locate(bad - reals->begin(), column));
  }
  auto ids = std::get<Buffer<int64_t>>(std::move(read.numbers[column]));
  const int64_t first = graph.firstId;
  const int64_t last = first + graph.vertices - 1;
  const auto refuse = [&](size_t row) __attribute__((cold, noinline)) {
    throw Error(Fault::Data, "vertex {} is out of range", ids[row])
        .at(body.locate(row, column))
        .help(fmt::format("this graph's vertices are numbered from {} to {}", first, last));
  };
  setEach(ids, [&refuse, first, last, given = ids.data()](size_t row) {
    if (given[row] < first || given[row] > last) refuse(row);
    return given[row] - first;
  });
  return ids;
}

/// An arc, as the edge that it lies on.
struct EdgeKey {
  uint32_t low;
  uint32_t high;
  int64_t lengthBits;
  size_t arc;

  bool operator<(const EdgeKey& other) const {
    return std::tie(low, high, lengthBits, arc) <
           std::tie(other.low, other.high, other.lengthBits, other.arc);
  }
  bool sameEdge(const EdgeKey& other) const {
    return low == other.low && high == other.high && lengthBits == other.lengthBits;
  }
};

std::vector<EdgeKey> sortedEdges(const GraphFile& graph) {
  std::vector<EdgeKey> edges(graph.tail.size());
  std::visit(
      [&](const auto& lengths) {
        for (size_t i = 0; i < edges.size(); ++i) {
          const auto [low, high] = std::minmax(graph.tail[i], graph.head[i]);
          edges[i] = {static_cast<uint32_t>(low), static_cast<uint32_t>(high),
                      std::bit_cast<int64_t>(lengths[i]), i};
        }
      },
      graph.length.values);
  std::sort(edges.begin(), edges.end());
  return edges;
}

}  // namespace

std::vector<Role> EdgeColumns::roles(size_t width, Role ends) const {
  std::vector<Role> roles(width, Role::Skip);
  roles[tail] = roles[head] = ends;
  if (length) roles[*length] = inDictionary ? Role::Text : Role::Number;
  if (direction) roles[*direction] = Role::Text;
  return roles;
}

Body bodyAfter(const TextFile& file, std::string_view line) {
  std::string_view rest = file.text().substr(line.data() - file.text().data());
  takeLine(rest);
  const char separator = sniffSeparator(rest);
  return {&file, rest, separator == '\t' ? kBlanks : separator};
}

int64_t parseVertexCount(const TextFile& file, std::string_view cell) {
  const int64_t count = parseCount(file, cell, "vertices");
  if (count <= kMaxNeurons) return count;
  throw Error(Fault::Limit, "a graph may have at most {} vertices", kMaxNeurons)
      .at(file.locate(cell));
}

void checkEdgeCount(const TextFile& file, std::string_view promise, size_t found) {
  const size_t promised = parseCount(file, promise, "edges");
  if (found == promised) return;
  throw Error(Fault::Data, "the header promises {} edges, but the file has {}", promised, found)
      .at(file.locate(promise))
      .help(found < promised ? "the file may be cut short; if it is not, correct the header"
                             : "correct the header");
}

void takeEnds(GraphFile& graph, const Body& body, Columns& read, const EdgeColumns& columns) {
  graph.tail = takeVertices(graph, body, read, columns.tail);
  graph.head = takeVertices(graph, body, read, columns.head);
}

Numbers takeLengths(const Body& body, Columns& read, std::optional<size_t> column,
                    const GraphRequest& request) {
  const Shape shape{static_cast<int64_t>(read.rows)};
  if (!column) return {shape, Buffer<int64_t>(read.rows, 1)};
  const auto refuseNegative = [&, column = *column](const auto& lengths) {
    const auto bad = std::ranges::find_if(lengths, [](auto length) { return length < 0; });
    if (bad == lengths.end()) return;
    throw Error(Fault::Data, "the length {} is negative", *bad)
        .at(body.locate(bad - lengths.begin(), column))
        .help("lengths must be 0 or more");
  };
  if (!request.allowNegative) std::visit(refuseNegative, read.numbers[*column]);
  return {shape, std::move(read.numbers[*column])};
}

void keepEdges(GraphFile& graph, const std::vector<bool>& keep) {
  const auto filter = [&](auto& values) {
    size_t kept = 0;
    for (size_t i = 0; i < keep.size(); ++i) {
      if (keep[i]) values[kept++] = values[i];
    }
    values.resize(kept);
  };
  filter(graph.tail);
  filter(graph.head);
  std::visit(filter, graph.length.values);
  graph.length.shape = {static_cast<int64_t>(graph.tail.size())};
}

void mergeOppositeArcs(GraphFile& graph) {
  graph.directed = false;
  if (std::ranges::equal(graph.tail, graph.head, std::less_equal()) ||
      std::ranges::equal(graph.tail, graph.head, std::greater_equal())) {
    return;
  }
  const std::vector<EdgeKey> edges = sortedEdges(graph);
  std::vector<bool> keep(edges.size());
  int64_t unpaired = 0;  // Of this edge's arcs so far: those going up, less those going down.
  for (size_t i = 0; i < edges.size(); ++i) {
    if (i > 0 && !edges[i].sameEdge(edges[i - 1])) unpaired = 0;
    const int direction = graph.tail[edges[i].arc] == edges[i].low ? 1 : -1;
    keep[edges[i].arc] = unpaired * direction >= 0;
    unpaired += direction;
  }
  keepEdges(graph, keep);
}

}  // namespace spk
