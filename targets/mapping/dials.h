// Turns a tunable's new value into the values of registers.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "runtime/network/origins.h"
#include "targets/mapping/source_map.h"

namespace spk::mapping {

/// A value for each of the dial's registers. On success it also changes `neuron`, which holds the
/// present parameters of the dial's neuron. Throws a located Error if the chip cannot take it.
llvm::SmallVector<int64_t, 5> turnDial(const SourceMap& map, const Origins& origins,
                                       const Dial& dial, double value, Neuron& neuron);

}  // namespace spk::mapping
