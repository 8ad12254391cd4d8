// Between a whole network's state and those of its parts, so that a checkpoint suits any ranks.
#pragma once

#include "runtime/session/machine_state.h"
#include "targets/cluster/division.h"

namespace spk::cluster {

std::vector<MachineState> splitState(const MachineState& whole, const sim::Tables& tables,
                                     const Division& division);
MachineState mergeStates(std::vector<MachineState> parts, const sim::Tables& tables,
                         const Division& division);

}  // namespace spk::cluster
