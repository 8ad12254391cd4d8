// The scaffold, with each choice that linking made.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include "compiler/scaffold/circuit.h"

namespace spk {

void printScaffold(const Circuit& circuit, llvm::raw_ostream& out);
/// The calls at the top level, for Graphviz.
void drawScaffold(const Circuit& circuit, llvm::raw_ostream& out);

}  // namespace spk
