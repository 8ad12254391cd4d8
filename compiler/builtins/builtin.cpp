#include "compiler/builtins/builtin.h"

#include "compiler/eval/interpreter.h"

namespace spk {

Builtin::Builtin(const BuiltinDefinition& definition) : definition_(definition) {
  auto [name, list] = llvm::StringRef(definition.signature).rtrim(')').split('(');
  name_ = name;
  takesAnyNumber_ = list.consume_front("...");
  llvm::SmallVector<llvm::StringRef> parameters;
  list.split(parameters, ", ", -1, false);
  for (llvm::StringRef parameter : parameters) {
    const bool optional = parameter.consume_back("?");
    parameters_.push_back({parameter, !optional});
  }
}

llvm::SmallVector<Value, 4> Builtin::inOrder(Arguments arguments) const {
  const size_t given = arguments.values.size();
  const bool complete = takesAnyNumber_ || given == parameters_.size() ||
                        (given < parameters_.size() && !parameters_[given].required);
  if (complete && arguments.arePositional()) {
    arguments.values.resize(parameters_.size() + (takesAnyNumber_ ? given : 0));
    return std::move(arguments.values);
  }
  llvm::SmallVector<Value, 4> values;
  Arguments toBind;
  for (auto [name, value] : llvm::zip(arguments.names, arguments.values)) {
    const bool binds = !takesAnyNumber_ || !name.empty();
    (binds ? toBind.values : values).push_back(std::move(value));
    if (binds) toBind.names.push_back(name);
  }
  for (auto& argument : bindArguments(name_, parameters_, std::move(toBind)))
    values.push_back(argument ? std::move(*argument) : Value());
  return values;
}

Value Builtin::call(Interpreter& interpreter, Arguments arguments) const {
  llvm::SmallVector<Value, 4> values = inOrder(std::move(arguments));
  const auto apply = [&](llvm::ArrayRef<Value> given) {
    return definition_.function({interpreter, given});
  };
  if (effect() == Effect::Host || effect() == Effect::Network) {
    interpreter.refuseInReadout(name_);
    return apply(values);
  }
  if (effect() == Effect::Rearranges && !values.empty() && values.front().as<Signal>()) {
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
