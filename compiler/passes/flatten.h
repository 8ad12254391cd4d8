// Flattening: gives each neuron of each placed brick a number, and replaces each path through
// junctions by one synapse. Assumes a finished circuit. Bricks that start late still need waking.
#pragma once

#include <map>

#include "compiler/passes/time_grid.h"
#include "compiler/scaffold/circuit.h"

namespace spk {

/// One path into a node: a spike of `neuron` reaches it `lag` ticks later, `weight` times over.
struct Term {
  NeuronId neuron;
  Tick lag = 0;
  double weight = 1;
};

/// The neurons of one brick that does not start at step 0, and might act before it does.
struct LateStart {
  std::string path;
  Term start;
  std::vector<size_t> groups;
  LocationId call;
};

/// Where each element of a tunable went.
struct TunableSites {
  Ref<TunableValue> tunable;
  std::vector<std::vector<TunableId>> ofElement;
};

struct LearningSites {
  Shape shape;
  std::vector<SynapseId> synapses;
};

class Flattener {
 public:
  /// If it `spendsWires`, those of `top` give way in memory to the synapses, and are lost.
  Flattener(const Circuit& top, bool spendsWires);

  /// The paths into a node. Valid until the next call.
  llvm::ArrayRef<Term> termsOf(uint32_t node) {
    if (node == kNoNode || isJunction(node)) return termsBehind(node);
    self_.neuron = NeuronId{numbers_[node]};
    return self_;
  }
  /// The one neuron whose spike the node carries. Throws if there are more, or none.
  Term sourceOf(uint32_t node);
  Moment momentOf(Time time);
  LocationId locate(Span span);

  Program program;
  TimeGrid grid;
  Span fractionalTime;  ///< The first statement that made the grid finer than a step.
  std::vector<LateStart> lateStarts;
  std::map<const Object*, TunableSites> tunables;
  std::map<const Object*, LearningSites> learning;

 private:
  /// A circuit at its place in the whole.
  struct Placement {
    const Circuit* circuit;
    NodeId first;
    std::string path;  ///< "add#2.", or "" at the top.
    Time start;
    Span call;
    std::vector<size_t> groups;
  };
  struct Junction {
    enum class State : uint8_t { Unresolved, Resolving, Resolved };
    State state = State::Unresolved;
    uint32_t lastFeed = kNoNode;
    size_t firstTerm = 0;
    size_t terms = 0;
  };
  /// A wire into a junction. Those of one junction form a list, latest first.
  struct Feed {
    uint32_t from;  ///< kNoNode stands for step 0.
    uint32_t previous;
    Tick lag;
    double weight;
  };

  void place(const Circuit& circuit, NodeId first, const std::string& path, Time start, Span call);
  void chooseGrid();
  void numberNodes();
  void addNeurons(Placement& placement, const Population& population);
  void addRunInitials();
  void addInputs();
  void feedJunctions();
  void addSynapses(const Placement& placement);
  bool areSynapsesAlready(const Placement& placement, llvm::ArrayRef<Wire> wires) const;
  void copyWires(NodeId first, llvm::ArrayRef<Wire> wires);
  /// Returns the synapse, if just one stands for the wire.
  SynapseId addPaths(NodeId first, const Wire& wire);
  NeuronId targetAt(uint32_t node) const;
  void addTunables(const Placement& placement, llvm::ArrayRef<SynapseId> synapseOfWire);
  void addPlasticity(const Placement& placement, llvm::ArrayRef<SynapseId> synapseOfWire);
  void addStops();
  void findLateStarts();

  void feed(uint32_t junction, uint32_t from, Tick lag, double weight);
  llvm::ArrayRef<Term> termsBehind(uint32_t node);
  void resolve(Junction& junction);
  NeuronId origin();
  bool isJunction(uint32_t node) const { return numbers_[node] >= kFirstJunction; }
  /// Each calls `visit(wires or wire, span)`, and locates what it throws.
  static void forEachStatement(const Circuit& circuit, auto visit);
  static void forEachWire(const Circuit& circuit, auto visit);

  static constexpr uint32_t kFirstJunction = 1U << 31;

  const Circuit& top_;
  bool spendsWires_;
  std::vector<Placement> placements_;
  Buffer<uint32_t> numbers_;  ///< For each node its neuron, or kFirstJunction + its junction.
  Buffer<Junction> junctions_;
  Buffer<Feed> feeds_;
  Buffer<Term> terms_;
  Term self_{};
  NeuronId origin_ = kNoNeuron;
  std::vector<const Population*> runDependent_;
  std::map<Span, LocationId> locations_;
};

/// Adds neurons, all like `neuron`, whose draws are keyed by the group's name.
const Group& addGroup(Program& program, Group group, const Neuron& neuron);

}  // namespace spk
