#include "compiler/builtins/builtin.h"

#include "compiler/eval/interpreter.h"

namespace spk {

Builtin::Builtin(const BuiltinDefinition& definition) : definition_(definition) {
  const auto [name, list] = llvm::StringRef(definition.signature).rtrim(')').split('(');
  name_ = name;
  takesAnyNumber_ = list == "...";
  llvm::SmallVector<llvm::StringRef> parameters;
  list.split(parameters, ", ", -1, false);
  for (llvm::StringRef parameter : parameters) {
    const bool optional = parameter.consume_back("?");
    parameters_.push_back({parameter, !optional});
  }
}

Value Builtin::call(Interpreter& interpreter, Arguments arguments) const {
  llvm::SmallVector<Value, 4> values;
  if (takesAnyNumber_) {
    for (const std::string_view name : arguments.names) {
      if (!name.empty()) throw Error(Fault::Name, "'{}' has no parameter '{}'", name_, name);
    }
    values = std::move(arguments.values);
  } else {
    for (auto& argument : bindArguments(name_, parameters_, std::move(arguments))) {
      values.push_back(argument ? std::move(*argument) : Value());
    }
  }

  const Effect effect = definition_.effect;
  const auto apply = [&](llvm::ArrayRef<Value> given) {
    return definition_.function({interpreter, given});
  };
  if (effect == Effect::Host) interpreter.refuseInReadout(name_);
  if (effect == Effect::Host || effect == Effect::Network) return apply(values);
  if (effect == Effect::Rearranges && !values.empty() && values.front().as<Signal>()) {
    const Ref<Signal> whole = values.front().as<Signal>();
    values.front() = countingArray(whole->type.shape);
    return interpreter.linker().selection(whole, toArray(apply(values)));
  }
  return forEachRun(values, apply);
}

std::vector<Ref<Builtin>> allBuiltins() {
  std::vector<Ref<Builtin>> builtins;
  for (const BuiltinDefinitions definitions :
       {coreBuiltins(), arrayBuiltins(), searchBuiltins(), reductionBuiltins(), mathBuiltins(),
        randomBuiltins(), fileBuiltins(), networkBuiltins(), codingBuiltins()}) {
    for (const BuiltinDefinition& definition : definitions)
      builtins.push_back(make<Builtin>(definition));
  }
  return builtins;
}

}  // namespace spk
