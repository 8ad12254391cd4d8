#pragma once

#include <llvm/Support/raw_ostream.h>

#include "runtime/network/manifest.h"

namespace spk {

/// Each neuron and synapse on a line, with the settings that differ from their defaults.
void printNetwork(const Program& program, llvm::raw_ostream& out);

}  // namespace spk
