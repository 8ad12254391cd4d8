// NetworkX's node-link JSON, with the attributes and defaults of Sandia's Fugu.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <filesystem>

#include "runtime/network/manifest.h"

namespace spk {

/// One group, whose labels are the nodes' ids. The nodes with `spike_times` come first, each an
/// Input named by its id; the rest follow in the file's order. There are no probes or readouts.
/// A file from `writeNodeLink` keeps its order, inputs too, as that is the order of summation.
Program readNodeLink(const std::filesystem::path& path);

/// Writes a network that reads back to the same spikes, or throws an Error, before it writes
/// anything, for what Fugu's attributes cannot say.
void writeNodeLink(const Program& program, llvm::raw_ostream& out);

}  // namespace spk
