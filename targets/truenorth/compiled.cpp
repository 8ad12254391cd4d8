#include "targets/truenorth/compiled.h"

#include <algorithm>

namespace spk::truenorth {

std::vector<Stimulus> Compiled::stimulusFor(std::span<const Spike> spikes) const {
  std::vector<Stimulus> stimulus;
  for (const auto& [tick, neuron] : spikes) {
    for (const InputPin& pin :
         std::ranges::equal_range(ports.inputs, neuron, {}, &InputPin::input)) {
      stimulus.push_back({std::min(tick + pin.lag - 1, kNever), pin.axon});
    }
  }
  std::ranges::sort(stimulus);
  return stimulus;
}

std::vector<Stimulus> Compiled::ownStimulus() const {
  std::vector<Spike> spikes;
  for (const Input& input : manifest.inputs) {
    if (input.trains.empty()) continue;
    for (const auto& [tick, neuron] : input.trains.front()) {
      spikes.push_back({map.time.chipTick(tick), neuron});
    }
  }
  return stimulusFor(spikes);
}

}  // namespace spk::truenorth
