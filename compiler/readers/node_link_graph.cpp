#include "compiler/readers/node_link_graph.h"

#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <simdjson.h>

#include <array>
#include <utility>

#include "compiler/readers/cells.h"
#include "compiler/readers/fugu_attributes.h"
#include "compiler/readers/json_syntax.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

namespace json = simdjson::ondemand;

constexpr std::array<llvm::StringLiteral, 5> kGraphKeys = {"directed", "multigraph", "nodes",
                                                           "links", "edges"};

class Parser {
 public:
  explicit Parser(const TextFile& file) : file_(file), padded_(file.text()) {}

  NodeLinkGraph parse() && {
    json::document document = parser_.iterate(padded_);
    if (document.type() != json::json_type::object) {
      throw Error(Fault::Data, "expected an object with 'nodes' and 'links'")
          .at(file_.locate(0, 1));
    }
    for (json::field field : document.get_object()) readMember(field);
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) checkJsonSyntax(file_);
    if (!sawNodes_ || !sawLinks_) {
      throw Error(Fault::Data, "the graph has no '{}'", sawNodes_ ? "links" : "nodes")
          .at(file_.locate(0, 1))
          .help("write it with NetworkX's node_link_data");
    }
    if (linksCameFirst_) {
      document.rewind();
      for (json::field field : document.get_object()) {
        if (field.key() == "links" || field.key() == "edges") readLinks(field.value());
      }
    }
    return std::move(graph_);
  }

 private:
  static std::string_view tokenOf(json::value& value) {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && llvm::isSpace(token.back())) token.remove_suffix(1);
    return token;
  }
  Location locate(std::string_view token) const {
    return file_.locate(token.data() - padded_.data(), token.size());
  }
  Error fault(std::string_view token, std::string_view message) const {
    return Error(Fault::Data, "{}", message).at(locate(token));
  }
  /// Places what `check` throws.
  auto at(std::string_view token, auto check) const {
    try {
      return check();
    } catch (Error& error) {
      error.at(locate(token));
      throw;
    }
  }
  void expect(json::value& value, json::json_type type, std::string_view what) const {
    if (value.type() != type) throw fault(tokenOf(value), fmt::format("expected {}", what));
  }

  double number(json::value& value, std::string_view key) const {
    const std::string_view token = tokenOf(value);
    double number = 0;
    if (value.get_double().get(number) == simdjson::SUCCESS) return number;
    throw fault(token, fmt::format("'{}' must be a finite number", key));
  }
  Tick ticks(json::value& value, std::string_view key, Tick least) const {
    const std::string_view token = tokenOf(value);
    const Tick ticks = at(token, [&] { return wholeSteps(number(value, key), key, least); });
    return ticks < (Tick{1} << 53) ? ticks : parseInteger(token).value_or(kNever - 1);
  }
  bool flag(json::value& value) const {
    expect(value, json::json_type::boolean, "true or false");
    return value.get_bool();
  }
  /// The view lasts until the document is rewound.
  std::string_view id(json::value& value) const {
    if (value.type() == json::json_type::string) return value.get_string();
    expect(value, json::json_type::number, "a string or a number as an id");
    const llvm::StringRef token = tokenOf(value);
    return token.endswith(".0") ? token.drop_back(2) : token;
  }

  void skipLabel(llvm::StringRef key, json::value& value,
                 std::span<const llvm::StringLiteral> known) const {
    at(tokenOf(value), [&] { refuseMisspelt(key, known); });
  }

  void readMember(json::field& field) {
    const std::string_view key = field.unescaped_key();
    json::value& value = field.value();
    const std::string_view token = tokenOf(value);
    if (key == "nodes") {
      if (std::exchange(sawNodes_, true)) throw fault(token, "the graph has nodes already");
      readNodes(value);
    } else if (key == "links" || key == "edges") {
      if (std::exchange(sawLinks_, true)) throw fault(token, "the graph has links already");
      linksCameFirst_ = !sawNodes_;
      if (sawNodes_) readLinks(value);
    } else if (key == "multigraph") {
      graph_.multigraph = flag(value);
    } else if (key == "directed") {
      if (!flag(value)) throw fault(token, "a network must be a directed graph");
    } else if (key == "graph" && value.type() == json::json_type::object) {
      readVersion(value);
    } else {
      skipLabel(key, value, kGraphKeys);
    }
  }

  void readVersion(json::value& attributes) {
    for (json::field field : attributes.get_object()) {
      if (std::string_view(field.unescaped_key()) != kNodeLinkVersionKey) continue;
      const std::string_view token = tokenOf(field.value());
      if (parseInteger(token) != kNodeLinkVersion) {
        throw fault(token, "this file comes from another version of spk");
      }
      graph_.writtenBySpk = true;
    }
  }

  void readNodes(json::value& list) {
    expect(list, json::json_type::array, "a list of nodes");
    std::vector<std::string_view> starts;
    for (json::value node : list.get_array()) {
      starts.push_back(tokenOf(node));
      readNode(node);
    }
    if (graph_.nodes.size() > kMaxNeurons) {
      throw Error(Fault::Limit, "a network may have at most {} neurons", kMaxNeurons)
          .at({file_.name()});
    }
    nodeWithId_.reserve(starts.size());
    for (uint32_t i = 0; i < starts.size(); ++i) {
      if (!nodeWithId_.try_emplace(llvm::CachedHashStringRef(graph_.ids[i]), NeuronId{i}).second) {
        throw fault(starts[i],
                    fmt::format("there are two nodes with the id {}", quote(graph_.ids[i])));
      }
    }
  }

  void readNode(json::value& node) {
    expect(node, json::json_type::object, "a node, which is an object");
    const std::string_view start = tokenOf(node);
    NodeAttributes attributes;
    uint64_t identity = graph_.nodes.size();
    bool isInput = false;
    std::optional<std::string_view> name;
    for (json::field field : node.get_object()) {
      const std::string_view key = field.unescaped_key();
      json::value& value = field.value();
      const auto take = [&] { return attributes.take(key, [&] { return number(value, key); }); };
      if (key == "id") {
        name = id(value);
      } else if (key == "spike_times") {
        if (std::exchange(isInput, true)) graph_.stimuli.pop_back();
        readSpikeTimes(value);
      } else if (key == "spk_identity") {
        identity = value.get_uint64();
      } else if (!at(tokenOf(value), take)) {
        skipLabel(key, value, kNodeKeys);
      }
    }
    if (!name) throw fault(start, "this node has no 'id'");
    graph_.ids.emplace_back(*name);
    graph_.nodes.push_back(attributes.neuron(identity, isInput));
  }

  void readSpikeTimes(json::value& list) {
    expect(list, json::json_type::array, "a list of steps");
    std::vector<Tick> times;
    for (json::value time : list.get_array()) {
      const std::string_view token = tokenOf(time);
      times.push_back(ticks(time, "spike_times", 0));
      if (!parseInteger(token)) throw fault(token, "a spike's time must be a whole number");
    }
    graph_.stimuli.push_back({static_cast<NeuronId>(graph_.nodes.size()), std::move(times)});
  }

  NeuronId nodeNamedBy(json::value& value) const {
    const std::string_view token = tokenOf(value);
    const std::string_view name = id(value);
    const auto found = nodeWithId_.find(llvm::CachedHashStringRef(name));
    if (found != nodeWithId_.end()) return found->second;
    throw fault(token, fmt::format("there is no node {}", quote(name)))
        .help(suggestName(name, graph_.ids));
  }

  void readLinks(json::value& list) {
    expect(list, json::json_type::array, "a list of links");
    for (json::value link : list.get_array()) readLink(link);
  }

  void readLink(json::value& link) {
    expect(link, json::json_type::object, "a link, which is an object");
    const std::string_view start = tokenOf(link);
    Synapse synapse{kNoNeuron, kNoNeuron, NodeLinkGraph::kNoWeight, NodeLinkGraph::kNoDelay};
    for (json::field field : link.get_object()) {
      const std::string_view key = field.unescaped_key();
      json::value& value = field.value();
      if (key == "source") {
        synapse.pre = nodeNamedBy(value);
      } else if (key == "target") {
        synapse.post = nodeNamedBy(value);
      } else if (key == "weight") {
        synapse.weight = number(value, key);
      } else if (key == "delay") {
        synapse.delay = ticks(value, key, 1);
      } else {
        skipLabel(key, value, kLinkKeys);
      }
    }
    if (synapse.pre == kNoNeuron) throw fault(start, "this link has no 'source'");
    if (synapse.post == kNoNeuron) throw fault(start, "this link has no 'target'");
    if (graph_.nodes[synapse.post].isInput)
      at(start, [&] { refuseLinkToInput(graph_.ids[synapse.post]); });
    graph_.links.push_back(synapse);
  }

  const TextFile& file_;
  simdjson::padded_string padded_;
  json::parser parser_;
  NodeLinkGraph graph_;
  llvm::DenseMap<llvm::CachedHashStringRef, NeuronId> nodeWithId_;
  bool sawNodes_ = false;
  bool sawLinks_ = false;
  bool linksCameFirst_ = false;
};

}  // namespace

NodeLinkGraph parseNodeLink(const TextFile& file) {
  // A fault in the syntax explains any other, so it is reported first.
  try {
    return Parser(file).parse();
  } catch (const simdjson::simdjson_error& problem) {
    checkJsonSyntax(file);
    throw Error(Fault::Data, "cannot read the JSON: {}", problem.what()).at({file.name()});
  } catch (const Error&) {
    checkJsonSyntax(file);
    throw;
  }
}

}  // namespace spk
