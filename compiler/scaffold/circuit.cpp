#include "compiler/scaffold/circuit.h"

#include <algorithm>
#include <atomic>

#include "compiler/values/broadcast.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

CircuitId newCircuitId() {
  static std::atomic<uint64_t> next = 1;
  return CircuitId{next++};
}

void checkWires(int64_t count) {
  if (count <= kMaxSynapses) return;
  throw Error(Fault::Limit, "{} synapses are past the limit of {}", count, kMaxSynapses);
}

}  // namespace

Time Time::placed(NodeId first, Time start) const {
  return anchor == kNoNode ? start.after(offset) : Time{NodeId{first + anchor}, offset};
}

Time Time::after(int64_t steps) const { return {anchor, checkedAdd(offset, steps)}; }

Circuit::Circuit(const ast::Function* body, int64_t neuronBudget)
    : id(newCircuitId()), body(body), neuronBudget(neuronBudget) {}

void Circuit::checkRoom(int64_t newNeurons) const {
  const int64_t total = neurons + newNeurons;
  if (total > neuronBudget) throw OverBudget{total};
  if (total > kMaxNeurons)
    throw Error(Fault::Limit, "{} neurons are past the limit of {}", total, kMaxNeurons);
}

NodeId Circuit::allocate(int64_t newNodes, int64_t newNeurons) {
  checkRoom(newNeurons);
  if (nodes + newNodes > kMaxElements) {
    throw Error(Fault::Limit, "{} neurons and junctions are past the limit of {}", nodes + newNodes,
                kMaxElements);
  }
  neurons += newNeurons;
  return NodeId(std::exchange(nodes, nodes + newNodes));
}

Ref<Array> Circuit::add(Population population) {
  const int64_t size = checkedSize(population.shape);
  const bool real = population.kind != Population::Kind::Junctions;
  population.first = allocate(size, real ? size : 0);
  Ref<Array> members = countingArray(population.shape, population.first);
  members->dtype = Dtype::Neuron;
  members->owner = id;
  populations.push_back(std::move(population));
  return members;
}

Ref<Array> Circuit::addJunctions(Shape shape, Span span) {
  return add(
      Population{.kind = Population::Kind::Junctions, .shape = std::move(shape), .span = span});
}

const Instance& Circuit::add(Instance instance) {
  instance.first = allocate(instance.circuit->nodes, instance.circuit->neurons);
  checkWires(wireCount += instance.circuit->wireCount);
  restless |= instance.circuit->restless;
  return instances.emplace_back(std::move(instance));
}

void Circuit::expectWires(int64_t count, Span span) {
  checkWires(wireCount += count);
  if (wireSpans.empty() || wireSpans.back().span != span) wireSpans.push_back({wires.size(), span});
  if (wires.size() + count > wires.capacity()) {
    wires.reserve(std::max(wires.size() + count, 2 * wires.size()));
  }
}

void Circuit::addWire(Wire wire, Span span) {
  expectWires(1, span);
  wires.push_back(wire);
}

void Circuit::addOutput(Output output) {
  const auto earlier = std::ranges::find(outputs, output.name, &Output::name);
  if (earlier != outputs.end()) {
    throw Error(Fault::Name, "there is already an output '{}'", output.name)
        .note(earlier->span.location(), "it is here");
  }
  outputs.push_back(std::move(output));
}

NodeId Circuit::pulse(Time time, Span span) {
  if (time.anchor == kNoNode && begin == kNoNode) begin = NodeId(addJunctions({}, span)->words[0]);
  const NodeId anchor = time.anchor == kNoNode ? begin : time.anchor;
  if (time.offset == 0) return anchor;
  const auto later = NodeId(addJunctions({}, span)->words[0]);
  addWire({anchor, later, 1, static_cast<double>(time.offset)}, span);
  return later;
}

std::string Circuit::uniqueName(const std::string& name) {
  const int use = ++nameUses_[name];
  return use == 1 ? name : fmt::format("{}#{}", name, use);
}

std::string Circuit::nextCallName(std::string_view brick) {
  const std::string stem = fmt::format("{}#", brick);
  return stem + std::to_string(++nameUses_[stem]);
}

Ref<Array> Circuit::arrayOf(NodeId node) const {
  auto array = make<Array>(Dtype::Neuron, Shape(), Buffer<int64_t>{node});
  array->owner = id;
  return array;
}

const Array& Circuit::checkOwn(const Array& group) const {
  if (group.owner == id || group.size() == 0) return group;
  throw Error(Fault::Value, "these neurons belong to another brick or network")
      .help(body ? "pass them to the brick as an argument" : "");
}

bool Circuit::isJunction(NodeId node) const {
  const auto next = std::ranges::upper_bound(populations, node, {}, &Population::first);
  if (next == populations.begin()) return false;
  const Population& population = *std::prev(next);
  return population.kind == Population::Kind::Junctions &&
         node < population.first + sizeOf(population.shape);
}

}  // namespace spk
