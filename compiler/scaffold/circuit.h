// What a program or a brick's body builds. A circuit numbers its nodes from 0, those of the bricks
// that it calls included, so placing it inside another only adds an offset.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <memory>

#include "compiler/scaffold/settings.h"
#include "compiler/syntax/ast.h"
#include "runtime/network/manifest.h"

namespace spk {

/// A neuron, or a junction: a point where wires meet, which flattening replaces by the sums of the
/// paths through it. Ports, `begin`, constants and currents are all junctions.
enum NodeId : uint32_t {};
constexpr NodeId kNoNode{std::numeric_limits<uint32_t>::max()};

/// A step counted from the spike of `anchor`, or from the circuit's step 0 if there is none.
struct Time {
  NodeId anchor = kNoNode;
  int64_t offset = 0;
  bool operator==(const Time&) const = default;

  /// This time of a circuit whose nodes begin at `first` and which starts at `start`.
  Time placed(NodeId first, Time start) const;
  Time after(int64_t steps) const;
};

struct Population {
  enum class Kind : uint8_t { Neurons, Inputs, Junctions };
  struct Varying {
    double Neuron::*field;
    Ref<Array> values;  ///< In the population's shape.
  };

  Kind kind = Kind::Neurons;
  std::string name;
  Shape shape;
  Span span;
  NodeId first{};
  Neuron common;  ///< Each neuron, but for the fields in `varying`.
  std::vector<Varying> varying;
  std::vector<Ref<Array>> initialInRun;
  std::optional<VoltageRange> range;
  std::optional<int> core;
};

struct Wire {
  NodeId from;
  NodeId to;
  double weight;
  double delay;  ///< In steps. Only a wire into a junction may have none.
};

/// The wires from `first` up to the next span's came from one statement.
struct WireSpan {
  size_t first;
  Span span;
};

/// Consecutive neurons or wires that a tunable sets.
struct TunableUse {
  Ref<TunableValue> tunable;
  Tunable::Field field;
  size_t first;
  Ref<Array> elements;  ///< For each, its element of the tunable.
  Span span;
};

/// Consecutive wires that learn.
struct RuleUse {
  Ref<Rule> rule;
  size_t first;
  Shape shape;
  Span span;
};

struct InputSite {
  std::string name;
  Ref<Stimulus> stimulus;
  SignalType type;
  NodeId first{};
  Span span;
  bool windowed = true;
};

struct Output {
  std::string name;
  Value value;
  Span span;
};

class Circuit;
class Signal;

/// A call of a brick, with its body chosen.
struct Instance {
  /// How one argument reaches its port.
  struct Link {
    std::string parameter;
    std::string producer;
    std::string type;
    int64_t slack;
  };

  std::shared_ptr<const Circuit> circuit;
  std::string name;  ///< "add#2"
  Span call;
  NodeId first{};
  Time start;
  std::vector<Link> links;
};

/// Thrown when a body grows so large that another will surely be chosen.
struct OverBudget {
  int64_t neurons;
};

class Circuit {
 public:
  /// `body` is null for a whole network.
  explicit Circuit(const ast::Function* body = nullptr, int64_t neuronBudget = kNever);

  /// Throws if that many more neurons would pass the budget or the limit.
  void checkRoom(int64_t newNeurons) const;
  /// Sets the population's `first`, and returns its nodes.
  Ref<Array> add(Population population);
  Ref<Array> addJunctions(Shape shape, Span span);
  /// Sets the instance's `first`.
  const Instance& add(Instance instance);
  /// Says that `count` wires from this statement are about to be added to `wires`.
  void expectWires(int64_t count, Span span);
  void addWire(Wire wire, Span span);
  void addOutput(Output output);

  /// A junction that carries a spike at that time.
  NodeId pulse(Time time, Span span);
  /// "cell", then "cell#2"…
  std::string uniqueName(const std::string& name);
  /// "add#1", then "add#2"…
  std::string nextCallName(std::string_view brick);
  Ref<Array> arrayOf(NodeId node) const;
  /// Throws unless the neurons are this circuit's.
  const Array& checkOwn(const Array& neurons) const;
  bool isJunction(NodeId node) const;

  const CircuitId id;
  const ast::Function* const body;
  const int64_t neuronBudget;

  // Totals, with the circuits inside it.
  int64_t nodes = 0;
  int64_t neurons = 0;
  int64_t wireCount = 0;
  /// Whether a neuron in it would act before the circuit starts: by its bias or initial voltage.
  bool restless = false;

  std::vector<Population> populations;
  Buffer<Wire> wires;
  std::vector<WireSpan> wireSpans;
  bool hasWholeDelays = true;  ///< If false, some of `wires` may have a fractional delay.
  std::vector<Instance> instances;
  std::vector<TunableUse> tunableUses;
  std::vector<RuleUse> ruleUses;
  std::vector<Output> outputs;
  std::vector<NodeId> stopWhen;
  NodeId begin = kNoNode;

  // Of a brick:
  int64_t portNodes = 0;  ///< The ports are the first nodes.
  bool hasNullablePort = false;

  // Of a whole network:
  std::vector<InputSite> inputs;
  std::optional<double> stopAfter;
  std::optional<int64_t> runs;

  /// Signals whose coding may still be open. Emptied when the circuit is finished.
  std::vector<Value> unsettled;

 private:
  NodeId allocate(int64_t newNodes, int64_t newNeurons);

  llvm::StringMap<int> nameUses_;
};

}  // namespace spk
