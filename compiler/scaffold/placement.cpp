// Placing a chosen body in the current circuit: casts, alignment, and the wires into its ports.
#include <algorithm>

#include "compiler/scaffold/deferred.h"
#include "compiler/scaffold/linker.h"
#include "compiler/values/convert.h"

namespace spk {
namespace {

bool isOpenRate(const Wiring& wiring) {
  return wiring.isOpen() && wiring.type.coding == Coding::Rate;
}

/// Spike times may be fed at any step, until a brick relies on their window.
void fixWindowOf(const Wiring& wiring, Circuit& circuit) {
  if (wiring.type.coding != Coding::Raster) return;
  const auto input = std::ranges::find(circuit.inputs, wiring.producer, &InputSite::name);
  if (input != circuit.inputs.end()) input->windowed = true;
}

}  // namespace

Wiring Linker::deliver(Signal& signal, Coding coding) {
  if (isOpenRate(settle(signal, coding)) && signal.wirings.size() == 1) {
    const Value closed = evaluator_.call(evaluator_.standardCasts().at("close_window"),
                                         {Value(Ref<Signal>(&signal))});
    signal.wirings.push_back(settle(*closed.as<Signal>()));
  }
  const Wiring* from = nullptr;
  Route route;
  for (const Wiring& wiring : signal.wirings) {
    if (isOpenRate(wiring)) continue;
    if (wiring.type.coding == coding) return wiring;
    Route candidate = casts_.route(wiring.type, coding);
    candidate.cost.steps += static_cast<double>(wiring.start.offset);
    if (!cheaper(candidate.cost, route.cost)) continue;
    route = std::move(candidate);
    from = &wiring;
  }
  if (!from)
    throw impossibleLink({Port::Kind::Signal, 0, Ref<Signal>(&signal), signal.type}, nullptr,
                         coding);

  const Span span = evaluator_.blame();
  Wiring wiring = *from;
  for (const Ref<Closure>& cast : route.casts) {
    const Value result = place(templates_.prepare(cast, {Value(signalOf(wiring, span))}),
                               circuit().nextCallName(cast->function.name), span);
    wiring = result.as<Signal>()->wirings.front();
    wiring.type.nullable = signal.type.nullable;
    signal.wirings.push_back(wiring);
  }
  return wiring;
}

/// Signals that count from different neurons are stored, and replayed once the last has arrived.
void Linker::bringTogether(std::vector<Port>& ports) {
  std::vector<Value> signals;
  std::vector<NodeId> anchors;
  for (Port& port : ports) {
    auto* signal = port.argument.as<Signal>();
    if (!signal) continue;
    if (isOpenRate(settle(*signal, port.type.coding))) {
      port.argument = signalOf(deliver(*signal, port.type.coding), signal->span);
    }
    signals.push_back(port.argument);
    anchors.push_back(signals.back().as<Signal>()->wirings.front().start.anchor);
  }
  if (llvm::is_splat(anchors) || anchors.empty()) return;

  const Value replayed =
      evaluator_.call(evaluator_.standardCasts().at("rendezvous"), {Value(std::move(signals))});
  auto next = replayed.as<List>()->items.begin();
  for (Port& port : ports) {
    if (port.kind == Port::Kind::Signal) port.argument = *next++;
  }
}

Value Linker::place(Variant variant, const std::string& name, Span span) {
  const Span outer = std::exchange(evaluator_.blame(), span);
  bringTogether(variant.ports);
  std::vector<Wiring> arguments(variant.ports.size());
  std::optional<Time> start;
  for (auto [port, argument] : llvm::zip(variant.ports, arguments)) {
    if (port.kind != Port::Kind::Signal) continue;
    argument = deliver(*port.argument.as<Signal>(), port.type.coding);
    fixWindowOf(argument, circuit());
    if (argument.type != port.type) variant.circuit = nullptr;
    port.type = argument.type;
    if (start && start->anchor != argument.start.anchor) {
      throw Error(Fault::Coding, "a cast whose length depends on its data cannot be aligned here");
    }
    if (!start || argument.start.offset > start->offset) start = argument.start;
  }
  if (!variant.circuit) variant.circuit = templates_.circuitFor(variant, circuit().neuronBudget);
  if (!variant.circuit) {
    throw Error(Fault::Coding, "'{}' does not take these arguments", variant.body->function.name);
  }

  Instance instance{variant.circuit, name, span, {}, start.value_or(Time())};
  // Waking a restless neuron takes a synapse from the anchor, and so a step.
  if (variant.circuit->restless && instance.start.anchor != kNoNode) {
    instance.start.offset = std::max<int64_t>(instance.start.offset, 1);
  }
  for (auto [port, argument] : llvm::zip(variant.ports, arguments)) {
    if (port.kind == Port::Kind::Constant) {
      argument = addConstant(*port.argument.as<Array>(), port.type, instance.start);
    } else if (port.kind == Port::Kind::Neurons) {
      circuit().checkOwn(*port.argument.as<Array>());
      argument = {port.type, port.argument.as<Array>(), instance.start, {}, "neurons"};
    }
  }
  circuit().add(std::move(instance));
  connectPorts(circuit().instances.back(), variant, arguments);
  evaluator_.blame() = outer;
  return relocate(circuit().instances.back());
}

void Linker::connectPorts(Instance& instance, const Variant& variant,
                          llvm::ArrayRef<Wiring> arguments) {
  Circuit& outer = circuit();
  uint32_t next = instance.first;
  for (const auto& [port, argument] : llvm::zip(variant.ports, arguments)) {
    const int64_t slack = instance.start.offset - argument.start.offset;
    outer.expectWires(argument.nodes->size(), instance.call);
    for (const int64_t node : argument.nodes->words) {
      outer.wires.push_back({NodeId(node), NodeId{next++}, 1, static_cast<double>(slack)});
    }
    if (argument.isOpen() && argument.done) {
      const NodeId done = outer.pulse(argument.done->after(slack), instance.call);
      outer.addWire({done, NodeId{next++}, 1, 0}, instance.call);
    }
    instance.links.push_back({variant.body->function.parameters[port.parameter].binding.name,
                              argument.producer, argument.type.describe(), slack});
  }
}

/// The brick's result, in the caller's nodes and steps.
Value Linker::relocate(const Instance& instance) {
  const CircuitId inner = instance.circuit->id;
  const auto placed = [&](Time time) { return time.placed(instance.first, instance.start); };
  const auto moved = [&](const Array& nodes) {
    Ref<Array> result = nodes.reshaped(nodes.shape);
    for (int64_t& node : result->words) node += instance.first;
    result->owner = circuit().id;
    return result;
  };
  const auto movedSignal = [&](const Signal& signal) {
    const Wiring& own = signal.wirings.front();
    Wiring wiring{own.type, moved(*own.nodes), placed(own.start), {}, instance.name};
    if (own.done) wiring.done = placed(*own.done);
    return signalOf(std::move(wiring), instance.call);
  };
  Rewriter rewriter([&](const Value& leaf) -> std::optional<Value> {
    if (const auto* nodes = leaf.as<Array>(); nodes && nodes->owner == inner) return moved(*nodes);
    if (const auto* moment = leaf.as<MomentValue>(); moment && moment->owner == inner) {
      return valueOf(placed(moment->time));
    }
    const auto* signal = leaf.as<Signal>();
    if (!signal || signal->owner != inner) return std::nullopt;
    Ref<Signal> result = movedSignal(*signal);
    if (signal->excess) result->excess = movedSignal(*signal->excess);
    return result;
  });
  return rewriter.rewrite(resultOf(*instance.circuit));
}

Error Linker::impossibleLink(const Port& port, const ast::Parameter* parameter, Coding coding) {
  const SignalType& type = port.type;
  const auto* signal = port.argument.as<Signal>();
  const bool open = signal && std::holds_alternative<Signal::FromInput>(signal->source);
  const std::string found = port.kind == Port::Kind::Neurons ? "plain neurons"
                            : !signal                        ? "this constant"
                            : open                           ? "a number"
                                                             : type.describe();
  Error error(Fault::Coding, "cannot give {} where {} is needed", found, nameOf(coding));
  if (port.kind == Port::Kind::Neurons) {
    error.help(fmt::format("say what their spikes mean with {}(neurons, …)", nameOf(coding)));
  } else if (type.nullable && isNumeric(coding)) {
    error.help(
        fmt::format("it may be null, which {} cannot say; give a default with "
                    "arith.or_else(x, default)",
                    nameOf(coding)));
  } else if (type.min < 0) {
    error.help("it may be negative, which only a current can say");
  } else {
    error.help("only numbers are cast; to take spikes as they are, relabel them with raster(x)");
  }
  if (signal) error.note(signal->span.location(), "the signal comes from here");
  if (parameter) error.note(parameter->binding.span.location(), "and it is needed here");
  return error;
}

}  // namespace spk
