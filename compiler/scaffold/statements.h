// The meaning of `population` and `connect`, once their parts have been evaluated.
#pragma once

#include "compiler/scaffold/circuit.h"

namespace spk {

struct Setting {
  std::string_view name;
  Value value;
  Span span;
};
using Settings = llvm::SmallVector<Setting, 4>;

// `blame` is moved to whichever setting is being applied, so that an error points at it.

Ref<Array> addPopulation(Circuit& circuit, Population population, const Settings& settings,
                         Span& blame);

struct Connection {
  Ref<Array> from;
  Ref<Array> to;
  bool allToAll;
  Span span;
};
void addConnection(Circuit& circuit, const Connection& connection, const Settings& settings,
                   Span& blame);

}  // namespace spk
