#include "runtime/network/network.h"

#include <algorithm>

namespace spk {

LocationId Network::locationOf(SynapseId synapse) const {
  const auto next = std::ranges::upper_bound(synapseSpans, synapse, {}, &SynapseSpan::first);
  return next == synapseSpans.begin() ? LocationId{} : std::prev(next)->location;
}

}  // namespace spk
