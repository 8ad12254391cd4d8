// The functions that are written in C++. docs/builtins.md is their reference.
#pragma once

#include <span>

#include "compiler/values/convert.h"
#include "compiler/values/functions.h"

namespace spk {

class Interpreter;

/// A call of a built-in. An argument that was left out is null.
struct BuiltinCall {
  const Value& operator[](size_t i) const { return arguments[i]; }
  bool has(size_t i) const { return !arguments[i].isNull(); }
  int64_t integerOr(size_t i, int64_t fallback) const {
    return has(i) ? toInteger(arguments[i]) : fallback;
  }
  double realOr(size_t i, double fallback) const {
    return has(i) ? toReal(arguments[i]) : fallback;
  }

  Interpreter& interpreter;
  llvm::ArrayRef<Value> arguments;
};

enum class Effect : uint8_t {
  None,        ///< Given a value for each run, it gives one for each run.
  Rearranges,  ///< The same, and it only moves its first argument's elements, so it takes signals.
  Host,        ///< It touches files or the terminal, which a readout may not.
  Network,     ///< It builds, or serves to build, which a readout may not either.
};

struct BuiltinDefinition {
  /// "name(required, optional?)", or a bare name for a constant. "name(..., named?)" takes any
  /// number by position, and the others come after those.
  std::string_view signature;
  Value (*function)(const BuiltinCall&);
  Effect effect = Effect::None;
};

using BuiltinDefinitions = std::span<const BuiltinDefinition>;

BuiltinDefinitions coreBuiltins();
BuiltinDefinitions arrayBuiltins();
BuiltinDefinitions searchBuiltins();
BuiltinDefinitions reductionBuiltins();
BuiltinDefinitions mathBuiltins();
BuiltinDefinitions randomBuiltins();
BuiltinDefinitions fileBuiltins();
BuiltinDefinitions networkBuiltins();
BuiltinDefinitions codingBuiltins();

class Builtin : public ObjectOf<Object::Kind::Builtin> {
 public:
  explicit Builtin(const BuiltinDefinition& definition);

  std::string_view name() const { return name_; }
  llvm::ArrayRef<ParameterName> parameters() const { return parameters_; }
  bool isConstant() const { return name_ == definition_.signature; }
  Effect effect() const { return definition_.effect; }
  Value call(Interpreter& interpreter, Arguments arguments) const;

 private:
  llvm::SmallVector<Value, 4> inOrder(Arguments arguments) const;

  const BuiltinDefinition& definition_;
  std::string_view name_;
  bool takesAnyNumber_ = false;
  llvm::SmallVector<ParameterName, 4> parameters_;
};

std::vector<Ref<Builtin>> allBuiltins();

}  // namespace spk
