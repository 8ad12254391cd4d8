#include "targets/sim/tables.h"

#include "runtime/support/error.h"
#include "runtime/support/pages.h"

namespace spk::sim {

size_t Tables::placeOfLearning(SynapseId synapse) const {
  const auto found = std::ranges::lower_bound(learning, synapse, {}, &LearningSynapse::id);
  if (found == learning.end() || found->id != synapse) {
    throw Error(Fault::Run, "synapse {} does not learn, so it has no weight to report",
                uint32_t{synapse});
  }
  return found - learning.begin();
}

void Tables::release(uint32_t end) const {
  if (!passesThrough || end == 0) return;
  for (const auto bytes : {std::as_bytes(routes), weightBytes, std::as_bytes(delays)})
    releasePages(bytes.first(bytes.size() / routes.size() * end));
}

}  // namespace spk::sim
