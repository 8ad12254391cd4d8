#include "targets/truenorth/compiled.h"

#include <algorithm>

namespace spk::truenorth {

std::vector<Stimulus> Compiled::ownStimulus() const {
  std::vector<Stimulus> stimulus;
  for (const Input& input : manifest.inputs) {
    if (input.trains.empty()) continue;
    for (const auto& [tick, neuron] : input.trains.front()) {
      for (const InputPin& pin :
           std::ranges::equal_range(ports.inputs, neuron, {}, &InputPin::input)) {
        stimulus.push_back({pin.sendingTick(map.time.chipTick(tick)), pin.axon});
      }
    }
  }
  std::ranges::sort(stimulus);
  return stimulus;
}

}  // namespace spk::truenorth
