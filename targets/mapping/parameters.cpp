#include "targets/mapping/parameters.h"

namespace spk::mapping {

Parameters::Parameters(const Network& network) : network_(network) {
  for (uint32_t id = 0; id < network.tunables.size(); ++id) {
    const Tunable& tunable = network.tunables[id];
    tunables_[{static_cast<uint32_t>(tunable.field), tunable.index}] = TunableId{id};
  }
  for (size_t column = 0; column < network.runInitials.neurons.size(); ++column) {
    initialColumns_[network.runInitials.neurons[column]] = column;
  }
}

std::optional<TunableId> Parameters::tunableAt(Field field, uint32_t index) const {
  const auto found = tunables_.find({static_cast<uint32_t>(field), index});
  return found == tunables_.end() ? std::nullopt : std::optional(found->second);
}

Range<double> Parameters::rangeOf(Field field, uint32_t index, double fixed) const {
  const std::optional<TunableId> id = tunableAt(field, index);
  if (!id) return {fixed, fixed};
  return {network_.tunables[*id].min, network_.tunables[*id].max};
}

llvm::SmallVector<double, 1> Parameters::initials(NeuronId neuron) const {
  const auto column = initialColumns_.find(neuron);
  if (column == initialColumns_.end()) return {network_.neurons[neuron].initial};
  const auto& [neurons, values] = network_.runInitials;
  llvm::SmallVector<double, 1> initials;
  for (size_t at = column->second; at < values.size(); at += neurons.size()) {
    initials.push_back(values[at]);
  }
  return initials;
}

}  // namespace spk::mapping
