// The statements that build the network.
#include <algorithm>

#include "compiler/eval/interpreter.h"
#include "runtime/support/limits.h"

namespace spk {

Settings Interpreter::settingsOf(const std::vector<ast::Field>& fields, Frame& frame) {
  Settings settings;
  for (const ast::Field& field : fields) {
    const Span span{field.span.file, field.span.begin, field.value->span.end};
    settings.push_back({field.name, evaluate(*field.value, frame), span});
  }
  return settings;
}

Circuit& Interpreter::wholeNetwork(std::string_view statement) {
  if (!linker_.circuit().body) return linker_.circuit();
  throw Error(Fault::Type, "'{}' belongs to a whole network, and not to a brick", statement)
      .help("put it outside the brick, or in a function");
}

void Interpreter::execute(const ast::Population& node, Span span, Frame& frame) {
  Population population{.name = node.binding.name, .span = span};
  for (const ast::ExprPtr& extent : node.extents) {
    const Value extents = evaluate(*extent, frame);
    blame_ = extent->span;
    population.shape.append(toShape(extents));
  }
  blame_ = span;
  linker_.circuit().checkRoom(checkedSize(population.shape));
  const Settings settings = settingsOf(node.fields, frame);
  blame_ = span;
  initialize(node.binding,
             addPopulation(linker_.circuit(), std::move(population), settings, blame_), frame);
}

void Interpreter::execute(const ast::Connect& node, Span span, Frame& frame) {
  const auto neuronsOf = [&](const ast::Expr& side, bool receives) {
    const Value value = evaluate(side, frame);
    blame_ = side.span;
    if (receives && value.as<Signal>()) {
      throw Error(Fault::Value, "cannot connect to an input or a signal")
          .help("connect to a population");
    }
    return toNeurons(value);
  };
  const Connection connection{neuronsOf(*node.from, false), neuronsOf(*node.to, true),
                              node.allToAll, span};
  const Settings settings = settingsOf(node.fields, frame);
  blame_ = span;
  addConnection(linker_.circuit(), connection, settings, blame_);
}

void Interpreter::execute(const ast::Input& node, Span span, Frame& frame) {
  const Value data = evaluate(*node.value, frame);
  blame_ = node.value->span;
  if (!data.as<Stimulus>()) throw typeError("value(…), spikes(…) or raster(…)", data);
  blame_ = span;
  const std::string name = wholeNetwork("input").uniqueName(node.binding.name);
  initialize(node.binding, linker_.input(name, data.as<Stimulus>(), span), frame);
}

void Interpreter::execute(const ast::Output& node, Span span, Frame& frame) {
  Value value = evaluate(*node.value, frame);
  blame_ = span;
  linker_.circuit().addOutput({node.name, std::move(value), span});
}

void Interpreter::execute(const ast::Stop& node, Span /*span*/, Frame& frame) {
  const Value value = evaluate(*node.value, frame);
  blame_ = node.value->span;
  if (!node.afterSteps) {
    const Ref<Array> neurons = toNeurons(value);
    Circuit& circuit = linker_.circuit();
    for (const int64_t neuron : circuit.checkOwn(*neurons).words)
      circuit.stopWhen.push_back(NodeId(neuron));
    return;
  }
  const double steps = toReal(value);
  if (steps < 0) throw Error(Fault::Value, "cannot stop after {} steps", steps);
  std::optional<double>& limit = wholeNetwork("stop after").stopAfter;
  limit = std::min(steps, limit.value_or(steps));
}

void Interpreter::execute(const ast::Runs& node, Span /*span*/, Frame& frame) {
  const Value value = evaluate(*node.count, frame);
  blame_ = node.count->span;
  const int64_t count = toInteger(value);
  if (count < 1 || count > kMaxRuns)
    throw Error(Fault::Limit, "the number of runs is from 1 to {}, not {}", kMaxRuns, count);
  std::optional<int64_t>& runs = wholeNetwork("runs").runs;
  if (runs && *runs != count) throw Error(Fault::Value, "this network has {} runs already", *runs);
  runs = count;
}

}  // namespace spk
