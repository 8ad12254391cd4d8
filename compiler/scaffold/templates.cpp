#include "compiler/scaffold/templates.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "compiler/scaffold/linker.h"
#include "compiler/values/convert.h"
#include "compiler/values/operators.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

/// Larger arrays are told apart by their address.
constexpr int64_t kLargestComparedArray = 256;

/// Each level lengthens the names of all the neurons inside it.
constexpr int kMaxBrickNesting = 1000;

/// Bytes that are equal only if the body would build the same circuit.
class Fingerprint {
 public:
  explicit Fingerprint(const Variant& variant) {
    append(variant.body.get());
    for (const std::optional<Value>& argument : variant.skeleton) {
      append(argument.has_value());
      if (argument) add(*argument);
    }
    for (const auto& [kind, parameter, argument, type, isExcess] : variant.ports) {
      append(kind == Port::Kind::Neurons, isExcess, type.coding, type.max, type.min, type.nullable,
             type.freeSteps);
      appendAll(type.shape);
    }
  }

  llvm::SmallString<256> bytes;

 private:
  void append(const auto&... parts) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an address is one of the things compared.
    (bytes.append(llvm::StringRef(reinterpret_cast<const char*>(&parts), sizeof(parts))), ...);
  }
  void appendAll(const auto& sequence) {
    append(sequence.size());
    for (const auto& item : sequence) append(item);
  }

  void add(const Value& value) {
    appendAll(typeNameOf(value));
    if (value.isNumber()) return value.real() ? append(*value.real()) : append(toInteger(value));
    if (const auto* string = value.as<String>()) return appendAll(string->text);
    if (const auto* list = value.as<List>()) {
      append(list->items.size());
      for (const Value& item : list->items) add(item);
    } else if (const auto* record = value.as<Record>()) {
      append(record->fields.size());
      for (const auto& [name, field] : record->fields) {
        appendAll(name);
        add(field);
      }
    } else if (const auto* array = value.as<Array>();
               array && array->size() <= kLargestComparedArray) {
      append(array->dtype);
      appendAll(array->shape);
      appendAll(array->words);
    } else {
      append('@', value.object());
    }
  }
};

}  // namespace

Variant Templates::prepare(Ref<Closure> body, BoundArguments arguments) const {
  Variant variant{std::move(body), std::move(arguments)};
  for (size_t i = 0; i < variant.skeleton.size(); ++i) {
    std::optional<Value>& argument = variant.skeleton[i];
    if (!argument) continue;
    const bool coded = !variant.body->function.parameters[i].codings.empty();
    const auto cutOut = [&](const Value& leaf) {
      if (const auto* signal = leaf.as<Signal>()) {
        variant.ports.push_back({Port::Kind::Signal, i, leaf, signal->type});
        if (const Ref<Signal>& excess = signal->excess)
          variant.ports.push_back({Port::Kind::Signal, i, excess, excess->type, true});
      } else if (coded && isConstant(leaf)) {
        const Ref<Array> values = toNumbers(leaf);
        const SignalType type = typeOfConstant(*values);
        variant.ports.push_back({Port::Kind::Constant, i, values, type});
        if (type.min < 0 && !type.nullable) {
          const Ref<Array> excess = toArray(applyBinary(ast::Operator::Subtract, values, type.min));
          variant.ports.push_back({Port::Kind::Constant,
                                   i,
                                   excess,
                                   {Coding::Word, type.shape, type.max - type.min},
                                   true});
        }
      } else if (const Ref<Array> neurons = leaf.object() ? leaf.object()->neurons() : nullptr) {
        variant.ports.push_back({Port::Kind::Neurons, i, neurons, {.shape = neurons->shape}});
      } else if (coded && !leaf.isNull()) {
        throw typeError("a signal", leaf);
      } else {
        return leaf;
      }
      return hole_;
    };
    argument = coded && isConstant(*argument) ? cutOut(*argument) : mapLeaves(*argument, cutOut);
  }
  return variant;
}

std::shared_ptr<const Circuit> Templates::circuitFor(const Variant& variant, int64_t neuronBudget) {
  const Fingerprint key(variant);
  if (const auto known = known_.find(key.bytes); known != known_.end())
    return known->second.circuit;
  const uint64_t generation = generation_;
  std::shared_ptr<const Circuit> circuit = build(variant, neuronBudget);
  if (generation == generation_) {
    known_.try_emplace(key.bytes, Entry{{variant.body, variant.skeleton}, circuit});
  }
  return circuit;
}

void Templates::forget() {
  ++generation_;
  if (!known_.empty()) known_ = llvm::StringMap<Entry>();
}

std::shared_ptr<const Circuit> Templates::build(const Variant& variant, int64_t neuronBudget) {
  const ast::Function& function = variant.body->function;
  if (depth_ == kMaxBrickNesting) {
    throw Error(Fault::Run, "bricks nest more than {} deep", kMaxBrickNesting)
        .help("does this recursion end?");
  }
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  auto circuit = std::make_shared<Circuit>(&function, neuronBudget);
  const Linker::Inside building(linker_, circuit.get());

  BoundArguments arguments = variant.skeleton;
  auto port = variant.ports.begin();
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::optional<Value>& argument = arguments[i];
    if (!argument || port == variant.ports.end() || port->parameter != i) continue;
    argument = mapLeaves(*argument, [&](const Value& leaf) {
      if (leaf.object() != hole_.object()) return leaf;
      Value inside = addPort(*circuit, *port++, function.parameters[i]);
      if (port != variant.ports.end() && port->isExcess) {
        inside.as<Signal>()->excess =
            addPort(*circuit, *port++, function.parameters[i]).as<Signal>();
      }
      return inside;
    });
  }
  circuit->portNodes = circuit->nodes;
  return linker_.evaluator().runBody(*variant.body, std::move(arguments)) ? circuit : nullptr;
}

Value Templates::addPort(Circuit& circuit, const Port& port, const ast::Parameter& parameter) {
  const Span span = parameter.binding.span;
  Wiring wiring{.type = port.type,
                .nodes = circuit.addJunctions(port.type.neuronShape(), span),
                .producer = parameter.binding.name};
  if (port.kind == Port::Kind::Neurons) return wiring.nodes;
  if (wiring.isOpen()) wiring.done = Time{NodeId(circuit.addJunctions({}, span)->words[0])};
  circuit.hasNullablePort |= port.type.nullable;
  return linker_.signalOf(std::move(wiring), span);
}

Value resultOf(const Circuit& circuit) {
  if (circuit.outputs.size() == 1) return circuit.outputs.front().value;
  Record::Fields fields;
  for (const Output& output : circuit.outputs) fields.emplace_back(output.name, output.value);
  return fields.empty() ? Value() : recordOf(std::move(fields));
}

std::vector<const Signal*> signalsOf(const Circuit& circuit) {
  std::vector<const Signal*> signals;
  for (const Output& output : circuit.outputs) {
    forEachLeaf(output.value, [&](const Value& leaf) {
      if (const auto* signal = leaf.as<Signal>()) signals.push_back(signal);
    });
  }
  return signals;
}

bool isConstant(const Value& value) {
  if (const auto* list = value.as<List>()) {
    const auto isElement = [](const Value& item) { return item.isNull() || isConstant(item); };
    return !list->items.empty() && std::ranges::all_of(list->items, isElement);
  }
  return value.isNumber() || (value.as<Array>() && !value.as<Array>()->holdsNeurons());
}

SignalType typeOfConstant(const Array& values) {
  const Ref<Array> integers = values.converted(Dtype::Int);
  SignalType type{.coding = Coding::TemporalL, .shape = values.shape};
  for (int64_t i = 0; i < values.size(); ++i) {
    if (values.isNull(i)) {
      type.nullable = true;
      continue;
    }
    if (values.real(i) != std::floor(values.real(i)) || integers->words[i] > kMaxSignalValue) {
      throw values.blame(
          Error(Fault::Value, "a signal holds whole numbers below 2^62, not {}", values.real(i)),
          i);
    }
    type.max = std::max(type.max, integers->words[i]);
    type.min = std::min(type.min, integers->words[i]);
  }
  return type;
}

}  // namespace spk
