// How much of the board a compiled program takes, and where the work of a run is done.
#pragma once

#include "targets/mapping/resources.h"
#include "targets/truenorth/compiled.h"

namespace spk::truenorth {

std::vector<mapping::Resource> resourcesOf(const Compiled& compiled);
std::vector<CoreUse> useOfCores(const Compiled& compiled);

/// The work of a run, without the power that a chip draws at rest. `spikes` counts those of each
/// neuron of the model, and `arrivals` those that the host sent to each axon. A spike counts in
/// full once it is sent.
CostBreakdown breakDown(const Compiled& compiled, std::span<const uint64_t> spikes,
                        std::vector<uint64_t> arrivals, Tick ticks);

}  // namespace spk::truenorth
