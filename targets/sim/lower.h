#pragma once

#include "runtime/support/console.h"
#include "targets/sim/tables.h"

namespace spk::sim {

/// Lays a network out for the simulator, with the narrowest weights that keep every sum exact.
Tables lower(const Network& network, Console& console);

}  // namespace spk::sim
