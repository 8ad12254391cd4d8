// Each group of neurons becomes a node for each kind of neuron in it. The synapses from one node to
// another become a matrix for each of their delays.
#include "compiler/nir/writer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/nir/graph.h"
#include "compiler/nir/request.h"
#include "runtime/session/lags.h"

namespace spk::nir {
namespace {

constexpr const char* kVersion = "1.0.8";

/// NIR has no neuron that fires at step 0 alone. This one does, and never climbs back.
constexpr Neuron kOnce{.bias = 1, .reset = -0x1p60};

Error inexpressible(std::string_view what, const Location& where = {}) {
  return Error(Fault::Target, "NIR has no way to say {}", what).at(where);
}

std::string_view obstacleIn(const Neuron& neuron) {
  if (neuron.p < 1) return "that a neuron fires by chance";
  if (neuron.subtracts) return "that a reset subtracts";
  if (neuron.currentDecay == 1) return "";
  if (neuron.decay == 0 || neuron.currentDecay == 0) return "that a lasting current meets no leak";
  const bool startsAway = neuron.initial != 0 || (neuron.threshold < 0 && neuron.bias != 0);
  if (startsAway || (neuron.decay == 1 && neuron.reset != 0))
    return "where a neuron with a lasting current starts";
  return "";
}

Type typeOf(const Neuron& neuron) {
  if (neuron.isInput) return Type::Input;
  return neuron.currentDecay < 1 ? Type::CubaLIF : neuron.decay > 0 ? Type::LIF : Type::IF;
}

Tree textOf(std::string name, std::string_view text) {
  return {.name = std::move(name), .kind = Tree::Kind::Text, .strings = {std::string(text)}};
}
Tree realsOf(std::string name, Shape shape, std::vector<double> numbers) {
  return {std::move(name), Tree::Kind::Reals, std::move(shape), std::move(numbers)};
}
Tree shapeOf(int64_t size) {
  return {"shape", Tree::Kind::Integers, {1}, {static_cast<double>(size)}};
}

class Exporter {
 public:
  Exporter(Program program, double dt) : program_(std::move(program)), dt_(dt) {}

  Tree run() {
    removeLags(program_);
    checkExpressible();
    findParts();
    addSynapsesForState();
    findBlocks();
    for (Part& part : parts_) addNeuronNode(part);
    addMatrices();
    addOutputs();

    edges_.shape = {std::ssize(edges_.strings) / 2, 2};
    Tree graph{.name = "node"};
    graph.children.push_back(textOf("type", "NIRGraph"));
    graph.children.push_back({.name = "metadata", .children = {realsOf("dt", {}, {dt_})}});
    graph.children.push_back(std::move(edges_));
    graph.children.push_back(std::move(nodes_));
    Tree file{.children = {textOf("version", kVersion)}};
    file.children.push_back(std::move(graph));
    return file;
  }

 private:
  /// The neurons of one node.
  struct Part {
    std::string name;
    Type type;
    std::vector<uint32_t> neurons;
    bool hasBias = false;  ///< Whether a matrix into it has been given its bias.

    int64_t size() const { return std::ssize(neurons); }
  };
  struct Place {
    uint32_t part;
    uint32_t index;
  };
  struct Block {
    uint32_t to;
    uint32_t from;
    Tick delay;
    auto operator<=>(const Block&) const = default;
  };

  void checkExpressible() const {
    const Origins& origins = program_.manifest.origins;
    if (network_.ticksPerStep != 1) throw inexpressible("that a delay is part of a step");
    if (!network_.plasticity.empty())
      throw inexpressible("that synapses learn", origins[network_.plasticity[0].location]);
    if (const auto& varied = network_.runInitials.neurons; !varied.empty())
      throw inexpressible("that voltages differ between runs", origins.locationOf(varied[0]));
    for (uint32_t id = 0; id < network_.neurons.size(); ++id) {
      const Neuron& neuron = network_.neurons[id];
      if (neuron.isInput || obstacleIn(neuron).empty()) continue;
      throw inexpressible(obstacleIn(neuron), origins.locationOf(NeuronId{id}));
    }
  }

  void findParts() {
    for (const Input& input : program_.manifest.inputs) {
      if (input.fixed) network_.neurons[begin_ = input.first] = kOnce;
    }
    for (const Group& group : program_.manifest.origins.groups) {
      std::map<Type, uint32_t> partOf;
      for (uint32_t id = group.first; id < group.first + group.count; ++id) {
        const Type type = typeOf(network_.neurons[id]);
        const auto [part, added] = partOf.try_emplace(type, parts_.size());
        const char* fallback = type == Type::Input ? "input" : "neurons";
        if (added) parts_.push_back({group.name.empty() ? fallback : group.name, type});
        places_.push_back({part->second, static_cast<uint32_t>(parts_[part->second].size())});
        parts_[part->second].neurons.push_back(id);
      }
    }
    // NIR's tools need an input, used or not.
    if (std::ranges::count(parts_, Type::Input, &Part::type) == 0)
      addPart("input", {.isInput = true});
  }

  NeuronId addPart(std::string name, const Neuron& neuron) {
    const auto id = NeuronId(network_.neurons.size());
    network_.neurons.push_back(neuron);
    places_.push_back({static_cast<uint32_t>(parts_.size()), 0});
    parts_.push_back({std::move(name), typeOf(neuron), {id}});
    return id;
  }

  /// NIR has no initial voltage, and a neuron that forgets at once also forgets its reset.
  void addSynapsesForState() {
    for (uint32_t id = 0, count = network_.neurons.size(); id < count; ++id) {
      const Neuron neuron = network_.neurons[id];
      if (neuron.isInput) continue;
      if (neuron.decay == 1 && neuron.reset != 0)
        network_.synapses.push_back({NeuronId{id}, NeuronId{id}, neuron.reset, 1});
      if (neuron.initial == 0) continue;
      if (begin_ == kNoNeuron) begin_ = addPart("begin", kOnce);
      network_.synapses.push_back({begin_, NeuronId{id}, neuron.initial, 0});
    }
  }

  Block blockOf(const Synapse& synapse) const {
    return {places_[synapse.post].part, places_[synapse.pre].part, synapse.delay};
  }

  void findBlocks() {
    std::vector<bool> fed(parts_.size());
    bool usesInput = false;
    for (const Synapse& synapse : network_.synapses) {
      const Block block = blockOf(synapse);
      matrices_.try_emplace(block);
      checkNodes(matrices_.size());
      fed[block.to] = true;
      usesInput |= parts_[block.from].type == Type::Input;
    }
    // NIR would take a node without edges for an input, so it gets a matrix of zeros.
    const auto input = static_cast<uint32_t>(
        std::ranges::min_element(
            parts_, {},
            [](const Part& part) { return std::pair(part.type != Type::Input, part.size()); }) -
        parts_.begin());
    for (uint32_t to = 0; to < parts_.size(); ++to) {
      if (parts_[to].type != Type::Input && (!std::exchange(usesInput, true) || !fed[to]))
        matrices_.try_emplace({to, input, 0});
    }

    int64_t numbers = 0;
    for (const auto& [block, matrix] : matrices_) {
      numbers += parts_[block.to].size() * parts_[block.from].size();
      if (numbers <= kMaxNumbers / 2) continue;
      throw Error(Fault::Limit, "NIR's matrices are dense, and these pass the limit of {} numbers",
                  kMaxNumbers / 2)
          .help("--emit=networkx lists only the synapses that exist");
    }
    for (auto& [block, matrix] : matrices_)
      matrix.resize(parts_[block.to].size() * parts_[block.from].size());
    for (const Synapse& synapse : network_.synapses) {
      const Block block = blockOf(synapse);
      matrices_[block][places_[synapse.post].index * parts_[block.from].size() +
                       places_[synapse.pre].index] += synapse.weight;
    }
  }

  static void checkNodes(size_t count) {
    if (count <= kMaxNodes) return;
    throw Error(Fault::Limit, "this network passes the limit of {} NIR nodes", kMaxNodes)
        .help("each population, and each delay between two, needs one; try --emit=networkx");
  }

  /// Returns the name that it got.
  std::string addNode(std::string name, Type type, std::vector<Tree> fields) {
    checkNodes(nodes_.children.size() + 1);
    std::ranges::replace(name, '/', '_');
    while (!names_.insert(name).second) name += fmt::format("#{}", nodes_.children.size());
    fields.push_back(textOf("type", nameOf(type)));
    nodes_.children.push_back({.name = name, .children = std::move(fields)});
    return name;
  }

  void addEdge(const std::string& from, const std::string& to) {
    edges_.strings.insert(edges_.strings.end(), {from, to});
  }

  Tree fieldOf(const Part& part, std::string name, const auto& valueOf) const {
    std::vector<double> values;
    values.reserve(part.neurons.size());
    for (const uint32_t id : part.neurons) values.push_back(valueOf(network_.neurons[id]));
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      throw inexpressible(fmt::format("'{}' for '{}', as it overflows", name, part.name));
    return realsOf(std::move(name), {part.size()}, std::move(values));
  }

  void addNeuronNode(Part& part) {
    using N = const Neuron&;
    std::vector<Tree> fields;
    const auto add = [&](const char* name, const auto& valueOf) {
      fields.push_back(fieldOf(part, name, valueOf));
    };
    const bool hasCurrent = part.type == Type::CubaLIF;
    if (part.type == Type::Input) {
      fields.push_back(shapeOf(part.size()));
    } else {
      add("r", [](N n) { return n.decay == 0 ? 1 : 1 / n.decay; });
      add("v_threshold", [](N n) { return n.threshold; });
      add("v_reset", [](N n) { return n.decay == 1 ? 0 : n.reset / (1 - n.decay); });
    }
    if (hasCurrent || part.type == Type::LIF) {
      add(hasCurrent ? "tau_mem" : "tau", [&](N n) { return dt_ / n.decay; });
      add("v_leak", [&](N n) { return hasCurrent ? n.bias / n.decay : 0; });
    }
    if (hasCurrent) {
      add("tau_syn", [&](N n) { return dt_ / n.currentDecay; });
      add("w_in", [](N n) { return 1 / n.currentDecay; });
    }
    part.hasBias = hasCurrent;
    part.name = addNode(part.name, part.type, std::move(fields));
  }

  /// The node that gives a block's spikes, after its delay. A loop on one node takes a step anyway.
  std::string senderOf(const Block& block) {
    const Part& from = parts_[block.from];
    if (block.delay == (block.from == block.to ? 1 : 0)) return from.name;
    std::string& name = delays_[{block.from, block.delay}];
    if (name.empty()) {
      const auto seconds = [&](const Neuron&) { return static_cast<double>(block.delay) * dt_; };
      name = addNode(fmt::format("{}_after_{}", from.name, block.delay), Type::Delay,
                     {fieldOf(from, "delay", seconds)});
      addEdge(from.name, name);
    }
    return name;
  }

  void addMatrices() {
    for (auto& [block, matrix] : matrices_) {
      Part& to = parts_[block.to];
      std::vector<Tree> fields;
      fields.push_back(
          realsOf("weight", {to.size(), parts_[block.from].size()}, std::move(matrix)));
      if (!std::exchange(to.hasBias, true)) {
        Tree bias = fieldOf(to, "bias", [](const Neuron& neuron) { return neuron.bias; });
        if (std::ranges::count(bias.numbers, 0) < to.size()) fields.push_back(std::move(bias));
      }
      const std::string sender = senderOf(block);
      const Type type = fields.size() > 1 ? Type::Affine : Type::Linear;
      const std::string name =
          addNode(fmt::format("{}_to_{}", sender, to.name), type, std::move(fields));
      addEdge(sender, name);
      addEdge(name, to.name);
    }
  }

  /// For each node that the program observes; or for all, if it observes none.
  void addOutputs() {
    const std::vector<bool> watched = program_.manifest.watchedNeurons();
    std::vector<const Part*> shown;
    for (const Part& part : parts_) {
      if (llvm::any_of(part.neurons,
                       [&](uint32_t id) { return id < watched.size() && watched[id]; }))
        shown.push_back(&part);
    }
    for (size_t i = 0, count = shown.empty() ? parts_.size() : 0; i < count; ++i)
      shown.push_back(&parts_[i]);
    for (const Part* part : shown) {
      const std::string name = shown.size() == 1 ? "output" : "output_" + part->name;
      addEdge(part->name, addNode(name, Type::Output, {shapeOf(part->size())}));
    }
  }

  Program program_;
  Network& network_ = program_.network;
  double dt_;
  NeuronId begin_ = kNoNeuron;
  std::vector<Part> parts_;
  std::vector<Place> places_;  ///< Of each neuron.
  std::map<Block, std::vector<double>> matrices_;
  std::map<std::pair<uint32_t, Tick>, std::string> delays_;
  llvm::StringSet<> names_{"."};
  Tree nodes_{.name = "nodes"};
  Tree edges_{.name = "edges", .kind = Tree::Kind::Text};
};

}  // namespace

void writeNir(Program program, std::optional<double> dt, llvm::raw_ostream& out) {
  if (out.is_displayed()) throw Error(Fault::File, "NIR is a binary format").help("give -o FILE");
  out << encodeHdf5(Exporter(std::move(program), dt.value_or(kDefaultDt)).run());
}

}  // namespace spk::nir
