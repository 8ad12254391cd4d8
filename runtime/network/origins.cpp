#include "runtime/network/origins.h"

#include <algorithm>

namespace spk {

const Group& Origins::groupOf(NeuronId neuron) const {
  return *std::prev(std::ranges::upper_bound(groups, neuron, {}, &Group::first));
}

std::string Origins::nameOf(NeuronId neuron) const {
  const Group& group = groupOf(neuron);
  const uint32_t member = neuron - group.first;
  const uint32_t position = group.positions.empty() ? member : group.positions[member];
  if (!group.labels.empty()) return group.labels[position];
  return group.name + formatIndex(group.shape, position);
}

}  // namespace spk
