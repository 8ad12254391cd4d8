#include "compiler/nir/graph.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "runtime/support/limits.h"

namespace spk::nir {
namespace {

constexpr std::array kTypeNames = {"Input",     "Output", "Identity", "Affine",    "Linear",
                                   "Scale",     "Conv1d", "Conv2d",   "SumPool2d", "AvgPool2d",
                                   "Flatten",   "Delay",  "I",        "LI",        "CubaLI",
                                   "Threshold", "IF",     "LIF",      "CubaLIF"};
constexpr int kNewestMajorVersion = 1;

std::string_view textIn(const Tree& group, std::string_view field) {
  const Tree* text = group.find(field);
  return text && text->strings.size() == 1 ? std::string_view(text->strings.front()) : "";
}

/// Where the edges to and from one name are attached: to a node, or to a graph's ports.
struct Ends {
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
};

class GraphReader {
 public:
  GraphReader(const Location& where, Console& console) : where_(where), console_(console) {}

  std::vector<Node> read(const Tree& top) {
    textIn(top, "type") == "NIRGraph" ? addGraph(top, "") : addNode(top, "node", false);
    addImpliedPorts();
    return inOrder();
  }

 private:
  size_t add(Node node) {
    if (nodes_.size() == kMaxNodes)
      throw Error(Fault::Limit, "the graph passes the limit of {} nodes", kMaxNodes);
    if (!ends_.try_emplace(node.name, Ends{{nodes_.size()}, {nodes_.size()}}).second)
      throw Error(Fault::Data, "two nodes are named '{}'", node.name);
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  Ends addNode(const Tree& fields, const std::string& name, bool nested) {
    const std::string_view typeName = textIn(fields, "type");
    if (typeName == "NIRGraph") {
      ends_[name] = addGraph(fields, name + ".");
      return {};
    }
    if (typeName.empty()) throw Error(Fault::Data, "the node '{}' has no type", name);
    const auto* known = std::ranges::find(kTypeNames, typeName);
    if (known == kTypeNames.end()) {
      throw Error(Fault::Data, "the node '{}' has the type {}, which is not supported", name,
                  typeName)
          .help(fmt::format("the supported types are NIRGraph, {}", fmt::join(kTypeNames, ", ")));
    }
    const auto type = static_cast<Type>(known - kTypeNames.begin());
    const bool isPort = type == Type::Input || type == Type::Output;
    const size_t id = add({name, nested && isPort ? Type::Identity : type, &fields});
    Ends ports;
    if (isPort) (type == Type::Input ? ports.inputs : ports.outputs).push_back(id);
    return ports;
  }

  Ends addGraph(const Tree& graph, const std::string& prefix) {
    const Tree* members = graph.find("nodes");
    const Tree* edges = graph.find("edges");
    const bool hasEdges = edges && edges->shape.size() == 2 && edges->shape[1] == 2 &&
                          edges->kind == Tree::Kind::Text;
    if (!members || members->children.empty() || !edges || (!hasEdges && sizeOf(edges->shape) > 0))
      throw Error(Fault::Data, "the graph '{}' needs nodes, and edges that are pairs of names",
                  prefix.empty() ? "node" : prefix.substr(0, prefix.size() - 1));
    Ends ports;
    for (const Tree& member : members->children) {
      const Ends own = addNode(member, prefix + member.name, !prefix.empty());
      llvm::append_range(ports.inputs, own.inputs);
      llvm::append_range(ports.outputs, own.outputs);
    }
    const std::vector<std::string> names = mended(edges->strings, *members, prefix);
    for (size_t i = 0; i < names.size(); i += 2) {
      const size_t from = endOf(prefix + names[i], &Ends::outputs);
      Node& to = nodes_[endOf(prefix + names[i + 1], &Ends::inputs)];
      if (to.type == Type::Input) throw to.fault("has an edge into it");
      // Old exporters repeat edges, and mean each once.
      if (!llvm::is_contained(to.sources, from)) to.sources.push_back(from);
    }
    return ports;
  }

  /// Some published files call a node one thing, and their edges call it another.
  std::vector<std::string> mended(std::vector<std::string> names, const Tree& members,
                                  const std::string& prefix) {
    std::set<std::string> unknown;
    std::set<std::string> unused;
    for (const Tree& member : members.children) unused.insert(member.name);
    for (const std::string& name : names) {
      unused.erase(name);
      if (!ends_.contains(prefix + name)) unknown.insert(name);
    }
    if (unknown.size() != 1 || unused.size() != 1) return names;
    console_.warn({where_, fmt::format("the edges name a node '{0}{1}' that does not exist; taking "
                                       "it for '{0}{2}', the only node without an edge",
                                       prefix, *unknown.begin(), *unused.begin())});
    std::ranges::replace(names, *unknown.begin(), *unused.begin());
    return names;
  }

  size_t endOf(const std::string& name, std::vector<size_t> Ends::*side) const {
    const auto found = ends_.find(name);
    if (found == ends_.end()) throw Error(Fault::Data, "an edge names no node: '{}'", name);
    const std::vector<size_t>& ports = found->second.*side;
    if (ports.size() == 1) return ports.front();
    throw Error(Fault::Data, "an edge names the graph '{}', which has {} {} nodes", name,
                ports.size(), side == &Ends::inputs ? "Input" : "Output")
        .help(fmt::format("name one of its nodes, as in '{}.NODE'", name));
  }

  /// As NIR does, gives an Input to a node that nothing feeds, and an Output to one that feeds
  /// nothing.
  void addImpliedPorts() {
    std::vector<bool> feeds(nodes_.size());
    for (const Node& node : nodes_) {
      for (const size_t source : node.sources) feeds[source] = true;
    }
    for (size_t id = 0; id < feeds.size(); ++id) {
      if (nodes_[id].type == Type::Input) continue;
      if (nodes_[id].sources.empty()) {
        const size_t input = add({"input_" + nodes_[id].name, Type::Input});
        nodes_[id].sources.push_back(input);
      }
      if (!feeds[id] && nodes_[id].type != Type::Output)
        add({"output_" + nodes_[id].name, Type::Output, nullptr, {id}});
    }
  }

  /// The reverse of the order in which a depth-first search from the inputs leaves the nodes.
  std::vector<Node> inOrder() {
    std::vector<std::vector<size_t>> targets(nodes_.size());
    for (size_t id = 0; id < nodes_.size(); ++id) {
      for (const size_t source : nodes_[id].sources) targets[source].push_back(id);
    }
    constexpr size_t kUnseen = kMaxNodes;
    std::vector<size_t> places(nodes_.size(), kUnseen);
    size_t next = nodes_.size();
    const auto visit = [&](const auto& self, size_t id) -> void {
      if (std::exchange(places[id], std::min(places[id], kUnseen - 1)) != kUnseen) return;
      for (const size_t target : targets[id]) self(self, target);
      places[id] = --next;
    };
    for (const bool inputs : {true, false}) {
      for (size_t id = 0; id < nodes_.size(); ++id) {
        if ((nodes_[id].type == Type::Input) == inputs) visit(visit, id);
      }
    }
    std::vector<Node> ordered(nodes_.size());
    for (size_t id = 0; id < nodes_.size(); ++id) {
      for (size_t& source : nodes_[id].sources) source = places[source];
      std::ranges::sort(nodes_[id].sources);
      ordered[places[id]] = std::move(nodes_[id]);
    }
    return ordered;
  }

  const Location& where_;
  Console& console_;
  std::vector<Node> nodes_;
  std::map<std::string, Ends> ends_;
};

}  // namespace

std::string_view nameOf(Type type) { return kTypeNames[static_cast<size_t>(type)]; }

const Tree& Node::array(std::string_view field) const {
  const Tree* found = find(field);
  if (!found || found->numbers.empty()) throw fault("has no numbers for '{}'", field);
  const auto bad = std::ranges::find_if(found->numbers, [](double x) { return !std::isfinite(x); });
  if (bad == found->numbers.end()) return *found;
  throw fault("has {} in {}{}", *bad, field,
              formatIndex(found->shape, bad - found->numbers.begin()));
}

Shape Node::integers(std::string_view field, int64_t least, size_t count) const {
  const std::vector<double>& numbers = array(field).numbers;
  if (count > 0 ? numbers.size() != 1 && numbers.size() != count : numbers.size() > kMaxAxes)
    throw fault("has {} numbers for '{}'", numbers.size(), field);
  Shape wholes;
  for (const double number : numbers) {
    if (number != std::floor(number) || number < static_cast<double>(least) ||
        number > kMaxNeurons) {
      throw fault("has {} in '{}', which takes whole numbers from {} to {}", number, field, least,
                  kMaxNeurons);
    }
    wholes.push_back(static_cast<int64_t>(number));
  }
  wholes.resize(std::max(wholes.size(), count), wholes.front());
  return wholes;
}

std::vector<double> Node::each(std::string_view field, const Shape& shape,
                               std::optional<double> fallback) const {
  std::vector<double> values(sizeOf(shape), fallback.value_or(0));
  if (fallback && !find(field)) return values;
  const Tree& given = array(field);
  if (given.numbers.size() == values.size()) return given.numbers;

  values = given.numbers;
  Shape own = given.shape;
  while (own.size() > shape.size() && own.front() == 1) own.erase(own.begin());
  if (own.size() < shape.size()) own.insert(own.begin(), shape.size() - own.size(), 1);
  for (size_t axis = own.size(); axis-- > 0;) {
    if (own.size() > shape.size() || (own[axis] != 1 && own[axis] != shape[axis])) {
      throw fault("needs '{}' in the shape {}, but has {}", field, formatShape(shape),
                  formatShape(given.shape));
    }
    const int64_t run = sizeOf(llvm::makeArrayRef(shape).drop_front(axis + 1));
    std::vector<double> repeated;
    for (auto first = values.begin(); first != values.end(); first += run) {
      for (int64_t copy = 0; copy < shape[axis] / own[axis]; ++copy)
        repeated.insert(repeated.end(), first, first + run);
    }
    values = std::move(repeated);
  }
  return values;
}

Graph graphIn(const Tree& file, const Location& where, Console& console) {
  const Tree* top = file.find("node");
  if (!top) throw Error(Fault::Data, "this HDF5 file holds no NIR graph: it has no group 'node'");
  const llvm::StringRef version = textIn(file, "version");
  if (int major = 0;
      llvm::to_integer(version.split('.').first, major) && major > kNewestMajorVersion) {
    throw Error(Fault::Data, "the file is from NIR {}; this spk reads versions up to {}.x",
                version.str(), kNewestMajorVersion);
  }
  Graph graph{GraphReader(where, console).read(*top)};
  const Tree* metadata = top->find("metadata");
  if (const Tree* dt = metadata ? metadata->find("dt") : nullptr; dt && dt->numbers.size() == 1)
    graph.dt = dt->numbers.front();
  return graph;
}

}  // namespace spk::nir
