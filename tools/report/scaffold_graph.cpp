#include "tools/report/scaffold_graph.h"

#include <llvm/Support/raw_ostream.h>

#include <map>
#include <set>

#include "compiler/scaffold/printing.h"
#include "compiler/scaffold/templates.h"

namespace spk {
namespace {

/// A larger scaffold is shown only as text, and only this much of that.
constexpr size_t kMostNodes = 150;
constexpr size_t kMostText = 200'000;

class GraphBuilder {
 public:
  GraphBuilder(const Circuit& circuit, const Program& program) {
    for (const InputSite& input : circuit.inputs)
      addNode(input.name, "input", input.type.describe());
    for (const Population& population : circuit.populations) {
      if (population.kind == Population::Kind::Neurons && sizeOf(population.shape) > 0)
        addNode(population.name, "population", neuronsText(sizeOf(population.shape)));
    }
    for (const Instance& instance : circuit.instances) addCall(instance);
    addSynapses(program);
    for (const Output& output : circuit.outputs) {
      mapLeaves(output.value, [&](const Value& leaf) {
        const auto* signal = leaf.as<Signal>();
        if (!signal) return Value();
        addNode("output " + output.name, "output", "");
        addEdge(signal->wirings.front().producer, "output " + output.name, signal->type.describe());
        return Value();
      });
    }
  }

  std::vector<Value> nodes;
  std::vector<Value> edges;

 private:
  static std::string neuronsText(int64_t count) {
    return fmt::format("{} neuron{}", count, count == 1 ? "" : "s");
  }

  void addNode(const std::string& name, const std::string& kind, const std::string& detail) {
    if (!numbers_.try_emplace(name, nodes.size()).second) return;
    nodes.push_back(recordOf({{"name", name}, {"kind", kind}, {"detail", detail}}));
  }

  void addEdge(const std::string& from, const std::string& to, const std::string& label) {
    if (!numbers_.contains(from) || !linked_.emplace(numbers_[from], numbers_[to]).second) return;
    edges.push_back(recordOf({{"from", numbers_[from]}, {"to", numbers_[to]}, {"label", label}}));
  }

  void addCall(const Instance& instance) {
    addNode(
        instance.name, instance.circuit->body->kind == ast::Function::Kind::Cast ? "cast" : "brick",
        fmt::format("{}, {} {}", neuronsText(instance.circuit->neurons),
                    instance.start.anchor == kNoNode ? "step" : "done +", instance.start.offset));
    for (const Instance::Link& link : instance.links) {
      addEdge(link.producer, instance.name,
              link.type + (link.slack > 0 ? fmt::format(", +{}", link.slack) : ""));
    }
    calls_.insert(numbers_[instance.name]);
  }

  /// Between two calls there are only links, and their wires may pass through others.
  void addSynapses(const Program& program) {
    if (nodes.size() > kMostNodes) return;
    const size_t none = nodes.size();
    std::vector<size_t> nodeOf;
    for (const Group& group : program.manifest.origins.groups) {
      const auto node = numbers_.find(std::string(topLevelNameOf(group)));
      nodeOf.insert(nodeOf.end(), group.count, node == numbers_.end() ? none : node->second);
    }
    std::vector<int64_t> counts((none + 1) * (none + 1));
    for (const Synapse& synapse : program.network.synapses)
      ++counts[nodeOf[synapse.pre] * (none + 1) + nodeOf[synapse.post]];
    for (const auto& [fromName, from] : numbers_) {
      for (const auto& [toName, to] : numbers_) {
        const int64_t count = counts[from * (none + 1) + to];
        if (count > 0 && from != to && !calls_.contains(to))
          addEdge(fromName, toName, fmt::format("{} synapse{}", count, count == 1 ? "" : "s"));
      }
    }
  }

  std::map<std::string, size_t> numbers_;
  std::set<size_t> calls_;
  std::set<std::pair<size_t, size_t>> linked_;
};

}  // namespace

std::string_view topLevelNameOf(const Group& group) {
  return std::string_view(group.name).substr(0, group.name.find('.'));
}

Value scaffoldGraphOf(const Circuit& circuit, const Program& program) {
  std::string text;
  llvm::raw_string_ostream out(text);
  printScaffold(circuit, out);
  if (text.size() > kMostText)
    text =
        text.substr(0, text.rfind('\n', kMostText)) + "\n… spkc --emit=scaffold prints the rest.";
  GraphBuilder graph(circuit, program);
  if (graph.nodes.size() > kMostNodes) return recordOf({{"text", text}});
  return recordOf(
      {{"text", text}, {"nodes", std::move(graph.nodes)}, {"edges", std::move(graph.edges)}});
}

}  // namespace spk
