#pragma once

#include "targets/cluster/division.h"
#include "targets/cluster/team.h"

namespace spk::cluster {

/// Reads through the tables once, and sends each rank its neurons and the synapses that end there.
void scatter(const sim::Tables& tables, const Division& division, Team& team, Console& console);

}  // namespace spk::cluster
