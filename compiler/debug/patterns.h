// Neurons by the names that the source gives them.
#pragma once

#include "runtime/network/origins.h"

namespace spk {

/// Whether a pattern picks the population, brick or signal of that name. It may be the name, the
/// path of a brick that holds it (`add#2`, or `add` for every call), or a glob with `*` and `?`.
bool picks(std::string_view pattern, std::string_view name);

/// Those that any pattern picks, in order. A pattern may also be one neuron: `cell[3]`.
std::vector<NeuronId> neuronsMatching(const Origins& origins, llvm::ArrayRef<std::string> patterns);

/// A neuron and a time, from `cell[3]@17`.
Spike spikeNamed(const Origins& origins, Tick ticksPerStep, std::string_view text);

/// A time in steps: "17", or "17.5" on a finer grid.
std::string stepText(Tick tick, Tick ticksPerStep);
Tick tickFromText(std::string_view text, Tick ticksPerStep);

}  // namespace spk
