#pragma once

#include "targets/sim/tables.h"

namespace spk::sim {

/// A digest of the network that the tables hold, and not of how they hold it. Checkpoints store it,
/// so it must give the same number in every release.
uint64_t fingerprintOf(const Tables& tables);

}  // namespace spk::sim
