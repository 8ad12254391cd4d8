// Runs a batch on several ranks. docs/scale.md says how.
#pragma once

#include "runtime/session/batch.h"

namespace spk::cluster {

class Team;

enum class Spread : uint8_t {
  Choose,   ///< Runs, if there are enough and nothing listens; otherwise the network.
  Runs,     ///< Each rank has the whole network, and does some of the runs.
  Network,  ///< Each rank has a part of the network, and all do each run together.
  None,     ///< Each process works on its own.
};

/// As `runBatch`, on rank 0. It prints a line on what went between the ranks.
Batch runSpread(Team& team, Spread spread, const Image& image, const BatchPlan& plan,
                Console& console);

}  // namespace spk::cluster
