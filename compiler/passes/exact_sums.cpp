#include "compiler/passes/exact_sums.h"

namespace spk {

std::vector<bool> changingSynapses(const Network& network) {
  std::vector<bool> changing(network.synapses.size());
  for (const Tunable& tunable : network.tunables) {
    if (tunable.field == Tunable::Field::Weight) changing[tunable.index] = true;
  }
  for (const Plasticity& plasticity : network.plasticity) {
    for (const SynapseId synapse : plasticity.synapses) changing[synapse] = true;
  }
  return changing;
}

std::vector<bool> neuronsWithExactSums(const Network& network) {
  struct Arrivals {
    double total = 0;
    bool whole = true;
    bool dyadic = true;
  };
  const std::vector<bool> changing = changingSynapses(network);
  std::vector<Arrivals> arrivals(network.neurons.size());
  for (size_t i = 0; i < network.synapses.size(); ++i) {
    const Synapse& synapse = network.synapses[i];
    Arrivals& at = arrivals[synapse.post];
    at.total += std::abs(synapse.weight);
    at.whole &= synapse.weight == std::floor(synapse.weight) && !changing[i];
    at.dyadic &= addsExactly(synapse.weight) && !changing[i];
  }
  std::vector<bool> exact;
  exact.reserve(arrivals.size());
  for (const Arrivals& at : arrivals) {
    exact.push_back((at.whole && at.total < 0x1p52) || (at.dyadic && addsExactly(at.total)));
  }
  return exact;
}

}  // namespace spk
