// A network that is spread over ranks, as one Machine on rank 0.
#pragma once

#include "targets/cluster/division.h"
#include "targets/cluster/team.h"

namespace spk::cluster {

/// What running sent between ranks, without MPI's own envelopes.
struct Traffic {
  double ticks = 0;  ///< That passed meanwhile.
  uint64_t exchanges = 0;
  uint64_t messages = 0;
  uint64_t bytes = 0;
};

/// The team has been given its parts. The machine has no tunables, and takes input only before it
/// first advances. If it is `exactAtStops`, it is never ahead of a sink that has stopped it.
std::unique_ptr<Machine> spreadMachine(const sim::Tables& tables, const Division& division,
                                       Team& team, bool exactAtStops, Traffic& traffic);

}  // namespace spk::cluster
