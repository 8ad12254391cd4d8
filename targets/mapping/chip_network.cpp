#include "targets/mapping/chip_network.h"

#include <algorithm>
#include <utility>

namespace spk::mapping {
namespace {

using Field = Register::Field;

uint64_t keyOf(Field field, uint32_t index) { return static_cast<uint64_t>(field) << 32 | index; }

}  // namespace

NeuronId ChipNetwork::add(const ChipNeuron& neuron) {
  neurons.push_back(neuron);
  return NeuronId(neurons.size() - 1);
}

NeuronId ChipNetwork::addRepeater(Role role, NeuronId sender, Tick delay) {
  const NeuronId repeater = add({.origin = neurons[sender].origin,
                                 .activity = neurons[sender].activity,
                                 .role = role,
                                 .firesOnce = neurons[sender].firesOnce});
  connect(sender, repeater, 1, delay);
  return repeater;
}

SynapseId ChipNetwork::connect(NeuronId pre, NeuronId post, int64_t weight, Tick delay) {
  synapses.push_back({pre, post, weight, delay});
  return SynapseId(synapses.size() - 1);
}

void ChipNetwork::reroute(SynapseId synapse, NeuronId tap, Tick elapsed) {
  synapses[synapse].pre = tap;
  synapses[synapse].delay -= elapsed;
  if (Register* weight = find(Field::Weight, synapse)) weight->lag += elapsed;
}

Lists<SynapseId> ChipNetwork::incoming() const {
  return Lists<SynapseId>::group(synapses.size(), neurons.size(), [&](SynapseId id) {
    return isLive(id) ? synapses[id].post : kNoNeuron;
  });
}

Lists<SynapseId> ChipNetwork::outgoing() const {
  return Lists<SynapseId>::group(synapses.size(), neurons.size(), [&](SynapseId id) {
    return isLive(id) ? synapses[id].pre : kNoNeuron;
  });
}

RegisterId ChipNetwork::add(Register added) {
  const auto id = RegisterId(registers_.size());
  registerAt_[keyOf(added.field, added.index)] = id;
  registers_.push_back(std::move(added));
  return id;
}

const Register* ChipNetwork::find(Field field, uint32_t index) const {
  const auto found = registerAt_.find(keyOf(field, index));
  return found == registerAt_.end() ? nullptr : &registers_[found->second];
}

Register* ChipNetwork::find(Field field, uint32_t index) {
  return const_cast<Register*>(std::as_const(*this).find(field, index));
}

void ChipNetwork::move(Register& moved, Field field, uint32_t index) {
  registerAt_.erase(keyOf(moved.field, moved.index));
  registerAt_[keyOf(field, index)] = RegisterId(&moved - registers_.data());
  moved.field = field;
  moved.index = index;
}

Range<int64_t> ChipNetwork::rangeOf(Field field, uint32_t index, int64_t fixed) const {
  const Register* written = find(field, index);
  return written ? written->range : Range<int64_t>{fixed, fixed};
}

Range<int64_t> ChipNetwork::weightRange(SynapseId synapse) const {
  return rangeOf(Field::Weight, synapse, synapses[synapse].weight);
}

Range<int64_t> ChipNetwork::thresholdRange(NeuronId neuron) const {
  return rangeOf(Field::Threshold, neuron, neurons[neuron].threshold);
}

Range<int64_t> ChipNetwork::biasRange(NeuronId neuron) const {
  return rangeOf(Field::Bias, neuron, neurons[neuron].bias);
}

Range<int64_t> ChipNetwork::initialRange(NeuronId neuron) const {
  return rangeOf(Field::Initial, neuron, neurons[neuron].initial);
}

Range<double> ChipNetwork::arrivalRange(std::span<const SynapseId> incoming) const {
  Range<double> sum{0, 0};
  for (const SynapseId synapse : incoming) {
    const auto [low, high] = weightRange(synapse);
    sum.low += std::min<int64_t>(low, 0);
    sum.high += std::max<int64_t>(high, 0);
  }
  return sum;
}

bool ChipNetwork::hasCoin(NeuronId neuron) const {
  return neurons[neuron].chance != kCertain || find(Field::Chance, neuron) != nullptr;
}

void ChipNetwork::changeInitial(NeuronId neuron, llvm::function_ref<int64_t(int64_t)> change) {
  neurons[neuron].initial = change(neurons[neuron].initial);
  if (Register* initial = find(Field::Initial, neuron)) {
    initial->range = {change(initial->range.low), change(initial->range.high)};
    for (int64_t& value : initial->perRun) value = change(value);
  }
}

void ChipNetwork::raiseThreshold(NeuronId neuron, int64_t amount) {
  neurons[neuron].threshold += amount;
  if (Register* threshold = find(Field::Threshold, neuron)) {
    threshold->range = {threshold->range.low + amount, threshold->range.high + amount};
  }
}

}  // namespace spk::mapping
