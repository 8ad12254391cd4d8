// Functions and bricks as values.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <optional>

#include "compiler/syntax/ast.h"
#include "compiler/values/value.h"

namespace spk {

/// A variable that a function has captured. It is empty until its definition has run.
struct Cell : ObjectOf<Object::Kind::Cell> {
  explicit Cell(std::optional<Value> value = std::nullopt) : value(std::move(value)) {}
  std::optional<Value> value;
};

struct Closure : ObjectOf<Object::Kind::Closure> {
  Closure(const ast::Function& function, std::vector<Ref<Cell>>& rings)
      : function(function), rings(rings) {}
  const ast::Function& function;
  /// Cells through which functions may capture each other. The interpreter empties them at its end.
  std::vector<Ref<Cell>>& rings;
  std::vector<Ref<Cell>> captures;
};

struct Brick : ObjectOf<Object::Kind::Brick> {
  std::vector<Ref<Closure>> bodies;
};

/// What a call was given.
struct Arguments {
  Arguments() = default;
  Arguments(llvm::ArrayRef<Value> positional)
      : values(positional.begin(), positional.end()), names(positional.size()) {}
  bool arePositional() const {
    return std::ranges::all_of(names, [](std::string_view name) { return name.empty(); });
  }

  llvm::SmallVector<Value, 4> values;
  llvm::SmallVector<std::string_view, 4> names;  ///< Empty for one given by position.
};

struct ParameterName {
  std::string_view name;
  bool required;
};

/// An argument for each parameter; nothing where the default applies.
using BoundArguments = llvm::SmallVector<std::optional<Value>, 4>;

BoundArguments bindArguments(std::string_view callee, llvm::ArrayRef<ParameterName> parameters,
                             Arguments arguments);
BoundArguments bindArguments(const ast::Function& function, Arguments arguments);

}  // namespace spk
