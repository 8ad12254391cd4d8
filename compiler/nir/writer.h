#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>

#include "runtime/network/manifest.h"

namespace spk::nir {

/// Writes a NIR file whose neurons fire at the program's steps, each `dt` long. Throws an Error,
/// before it writes anything, for what NIR cannot say.
void writeNir(Program program, std::optional<double> dt, llvm::raw_ostream& out);

}  // namespace spk::nir
