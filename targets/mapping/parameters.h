// The values that the source's numbers can take, as tunables are set and runs go by.
#pragma once

#include <optional>

#include "runtime/network/network.h"
#include "targets/mapping/chip_network.h"

namespace spk::mapping {

class Parameters {
 public:
  using Field = Tunable::Field;

  explicit Parameters(const Network& network);

  std::optional<TunableId> tunableAt(Field field, uint32_t index) const;
  Range<double> threshold(NeuronId neuron) const {
    return rangeOf(Field::Threshold, neuron, network_.neurons[neuron].threshold);
  }
  Range<double> bias(NeuronId neuron) const {
    return rangeOf(Field::Bias, neuron, network_.neurons[neuron].bias);
  }
  Range<double> probability(NeuronId neuron) const {
    return rangeOf(Field::Probability, neuron, network_.neurons[neuron].p);
  }
  Range<double> weight(SynapseId synapse) const {
    return rangeOf(Field::Weight, synapse, network_.synapses[synapse].weight);
  }
  /// One voltage for all runs, or one for each.
  llvm::SmallVector<double, 1> initials(NeuronId neuron) const;

 private:
  Range<double> rangeOf(Field field, uint32_t index, double fixed) const;

  const Network& network_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, TunableId> tunables_;
  llvm::DenseMap<uint32_t, size_t> initialColumns_;
};

}  // namespace spk::mapping
