#include "runtime/network/manifest.h"

namespace spk {

std::vector<bool> Manifest::watchedNeurons() const {
  std::vector<bool> watched(origins.neuronCount());
  const auto watch = [&](NeuronId neuron) {
    if (neuron != kNoNeuron) watched[neuron] = true;
  };
  for (const NeuronId neuron : stopWhen) watch(neuron);
  for (const Probe& probe : probes) {
    for (const Tap& tap : probe.taps) watch(tap.neuron);
    watch(probe.clock);
    watch(probe.start.anchor);
    if (probe.done) watch(probe.done->anchor);
  }
  return watched;
}

}  // namespace spk
