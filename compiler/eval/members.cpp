#include "compiler/eval/members.h"

#include "compiler/eval/handle.h"
#include "compiler/eval/interpreter.h"

namespace spk {
namespace {

std::optional<Value> shapeMember(const Shape& shape, std::string_view name) {
  if (name == "shape") return std::vector<Value>(shape.begin(), shape.end());
  if (name == "size") return sizeOf(shape);
  if (name == "ndim") return shape.size();
  return std::nullopt;
}

std::optional<Value> signalMember(Linker& linker, Signal& signal, std::string_view name) {
  if (name == "max") return signal.type.max;
  if (name == "min") return signal.type.min;
  if (name == "bits") return signal.type.bits();
  if (name == "nullable") return signal.type.nullable;
  if (name == "excess") {
    return signal.type.min == 0 ? Value(Ref<Signal>(&signal))
           : signal.excess      ? Value(signal.excess)
                                : Value();
  }
  if (std::optional<Value> value = shapeMember(signal.type.shape, name)) return value;

  const Wiring& wiring = linker.settle(signal);
  if (name == "neurons") return wiring.nodes;
  if (name == "coding") return std::string(nameOf(wiring.type.coding));
  if (name == "start") return linker.valueOf(wiring.start);
  if (name == "steps") return wiring.isOpen() ? Value() : Value(wiring.type.steps());
  if (name == "done") return wiring.done ? linker.valueOf(*wiring.done) : Value();
  return std::nullopt;
}

}  // namespace

Value memberOf(Interpreter& interpreter, const Value& object, std::string_view name) {
  if (auto* record = object.as<Record>()) return record->at(name);
  if (const auto* handle = object.as<Handle>()) return handle->member(name);
  if (name == "T") return interpreter.call(interpreter.builtinNamed("transpose"), {object});

  auto* signal = object.as<Signal>();
  if (!signal && !object.isNumber() && !object.as<Array>() && !object.as<List>())
    throw typeError(fmt::format("something with a '{}'", name), object);
  std::optional<Value> value = signal ? signalMember(interpreter.linker(), *signal, name)
                                      : shapeMember(toArray(object)->shape, name);
  if (value) return std::move(*value);

  std::vector<std::string> known = {"shape", "size", "ndim", "T"};
  if (signal) {
    known.insert(known.end(), {"max", "min", "bits", "nullable", "excess", "neurons", "coding",
                               "start", "steps", "done"});
  }
  const std::string_view type = typeNameOf(object);
  throw Error(Fault::Name, "there is no '{}' in {} {}", name, type == "neurons" ? "these" : "this",
              type)
      .help(suggestName(name, known));
}

}  // namespace spk
