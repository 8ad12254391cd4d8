#include "compiler/nir/placement.h"

#include <algorithm>

#include "compiler/scaffold/deferred.h"

namespace spk::nir {
namespace {

constexpr std::array kFields = {&Neuron::threshold, &Neuron::decay,   &Neuron::bias,
                                &Neuron::reset,     &Neuron::initial, &Neuron::currentDecay};

bool usesConstants(const Drive& drive) {
  return std::ranges::any_of(drive.terms, [](Term term) { return term.sender == kClock; });
}

}  // namespace

Placement::Placement(const Model& model, Linker& linker, llvm::ArrayRef<int64_t> inputs,
                     int64_t steps, Span span)
    : model_(model),
      linker_(linker),
      circuit_(linker.circuit()),
      steps_(steps),
      span_(span),
      nodes_(kFirstSender, kNoNode) {
  for (const int64_t input : inputs) nodes_.push_back(NodeId(input));
  for (const Layer& layer : model.layers) {
    if (!layer.isInput()) addNeurons(layer);
  }
  if (std::ranges::any_of(model.layers, usesConstants, &Layer::drive) ||
      std::ranges::any_of(model.outputs, usesConstants, &OutputPort::drive))
    addClock();
  size_t wires = circuit_.wires.size();
  for (const Layer& layer : model.layers) wires += layer.drive.terms.size();
  circuit_.wires.reserve(wires + wires / 2);  // So that the outputs' wires do not move them all.
  for (const Layer& layer : model.layers) addSynapses(layer);
}

// Its neurons wait for their lag by themselves, so they do not make the circuit restless.
void Placement::addNeurons(const Layer& layer) {
  Population population{.name = circuit_.uniqueName(layer.name),
                        .shape = layer.shape,
                        .span = span_,
                        .common = layer.neurons.front()};
  // They can differ only after a Threshold, which takes off 0: that suits those that forget too.
  population.common.subtracts = std::ranges::any_of(layer.neurons, &Neuron::subtracts);
  for (double Neuron::*field : kFields) {
    std::vector<double> values(layer.neurons.size());
    std::ranges::transform(layer.neurons, values.begin(), field);
    if (!llvm::is_splat(values))
      population.varying.push_back({field, arrayOf(values, layer.shape)});
  }
  const Ref<Array> added = circuit_.add(std::move(population));
  for (const int64_t node : added->words) nodes_.push_back(NodeId(node));
}

void Placement::addClock() {
  clockName_ = circuit_.uniqueName("bias_clock");
  const auto clock =
      NodeId(circuit_.add(Population{.name = clockName_, .span = span_, .common = {.decay = 1}})
                 ->words[0]);
  nodes_[kClock] = clock;
  circuit_.addWire({nodeOf(kBegin), clock, 1, 1}, span_);
  circuit_.addWire({clock, clock, 1, 1}, span_);
  if (steps_ != kOpenWindow)
    circuit_.addWire({nodeOf(kBegin), clock, -1, static_cast<double>(std::max<int64_t>(steps_, 1))},
                     span_);
}

NodeId Placement::nodeOf(uint32_t sender) {
  return sender == kBegin ? circuit_.pulse({}, span_) : nodes_[sender];
}

void Placement::addSynapses(const Layer& layer) {
  circuit_.expectWires(std::ssize(layer.drive.terms), span_);
  for (size_t i = 0; i < layer.drive.size(); ++i) {
    for (const Term& term : layer.drive[i]) {
      // Only a synapse that closes a loop can come out shorter than a step.
      const Tick delay = std::max<Tick>(layer.lag - model_.lagOf(term.sender) + term.delay, 1);
      circuit_.wires.push_back({nodeOf(term.sender), nodes_[layer.firstSender + i], term.weight,
                                static_cast<double>(delay + term.echo)});
    }
  }
}

Ref<Array> Placement::nodesOf(const Layer& layer) const {
  Ref<Array> nodes = circuit_.arrayOf({})->like(layer.shape);
  std::copy_n(nodes_.begin() + layer.firstSender, nodes->size(), nodes->words.begin());
  return nodes;
}

Ref<Array> Placement::junctionsFor(const OutputPort& output, std::optional<Tick> start) {
  Ref<Array> junctions = circuit_.addJunctions(output.shape, span_);
  for (size_t i = 0; i < output.drive.size(); ++i) {
    for (const Term& term : output.drive[i]) {
      const Tick wait = start ? *start - model_.lagOf(term.sender) : 0;
      circuit_.addWire({nodeOf(term.sender), NodeId(junctions->words[i]), term.weight,
                        static_cast<double>(wait + term.delay + term.echo)},
                       span_);
    }
  }
  return junctions;
}

Value Placement::seriesOf(const OutputPort& output, std::optional<Tick> start) {
  const Wiring wiring{.type = {.shape = output.shape, .freeSteps = steps_},
                      .nodes = junctionsFor(output, start),
                      .start = {.offset = start.value_or(0)},
                      .producer = output.name};
  std::vector<double> keeps;
  for (const Keeps& own : output.drive.keeps) llvm::append_range(keeps, own);
  return make<Deferred>(Deferred::Observation{Probe::Kind::Signal,
                                              linker_.signalOf(wiring, span_),
                                              {},
                                              span_,
                                              arrayOf(keeps, {std::ssize(keeps) / 2, 2})});
}

}  // namespace spk::nir
