#pragma once

#include "targets/sim/tables.h"

namespace spk::sim {

/// Finds whether integers can stand in for a network's weights, and how its delays are spread.
Figures measure(const Network& network);

}  // namespace spk::sim
