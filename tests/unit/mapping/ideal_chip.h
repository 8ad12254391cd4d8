// Runs a ChipNetwork just as its header describes it, so that the passes are tested without a chip.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "runtime/engine/draw.h"
#include "targets/mapping/emulator.h"
#include "targets/mapping/passes.h"

namespace spk::testing {

class IdealChip final : public mapping::Emulator {
 public:
  explicit IdealChip(mapping::ChipNetwork network)
      : network_(std::move(network)), outgoing_(network_.outgoing()) {}

  void reset(const RunKey& key) override {
    key_ = drawKeyOf(key);
    now_ = 0;
    inputs_.clear();
    arriving_.clear();
    voltages_.clear();
    for (const mapping::ChipNeuron& neuron : network_.neurons) voltages_.push_back(neuron.initial);
  }
  void inject(std::span<const Spike> spikes) override {
    inputs_.insert(spikes.begin(), spikes.end());
  }
  Tick now() const override { return now_; }

  void advance(Tick until, SpikeSink& sink) override {
    while (now_ < until) {
      for (const auto& [post, weight] : arriving_[now_]) voltages_[post] += weight;
      arriving_.erase(now_);
      std::vector<NeuronId> fired;
      for (uint32_t id = 0; id < voltages_.size(); ++id) {
        if (!fires(NeuronId{id})) continue;
        fired.push_back(NeuronId{id});
        for (const SynapseId synapse : outgoing_[id]) {
          const auto& [pre, post, weight, delay] = network_.synapses[synapse];
          arriving_[now_ + delay].emplace_back(post, weight);
        }
      }
      if (!sink.onSpikes(now_++, fired)) return;
    }
  }

  void write(mapping::RegisterId target, int64_t value) override {
    using Field = mapping::Register::Field;
    const mapping::Register& written = network_.registers()[target];
    EXPECT_TRUE(value >= written.range.low && value <= written.range.high);
    switch (written.field) {
      case Field::Threshold: network_.neurons[written.index].threshold = value; break;
      case Field::Chance: network_.neurons[written.index].chance = value; break;
      case Field::Initial: network_.neurons[written.index].initial = value; break;
      case Field::Weight: network_.synapses[written.index].weight = value; break;
      case Field::Bias: FAIL() << "a bias register is left";
    }
  }

  Voltage voltage(NeuronId neuron) override { return {voltages_[neuron]}; }
  bool coinAgrees(NeuronId neuron, Tick tick) const override {
    const int chance = network_.neurons[neuron].chance;
    return chance == mapping::kCertain || draw(key_, neuron, tick) * mapping::kCertain < chance;
  }
  ChipCost cost() const override { return {}; }

 private:
  bool fires(NeuronId id) {
    const mapping::ChipNeuron& neuron = network_.neurons[id];
    if (neuron.isInput()) return inputs_.contains({now_, id});
    int64_t& voltage = voltages_[id] += neuron.bias;
    if (network_.hasCoin(id) && voltage > neuron.threshold + 1) ADD_FAILURE() << "coin " << id;
    const bool fired = voltage > neuron.threshold && coinAgrees(id, now_);
    if (fired && neuron.memory == mapping::Memory::Subtracts) {
      voltage -= neuron.reset;
    } else if (fired || neuron.memory == mapping::Memory::Forgets) {
      voltage = 0;
    }
    return fired;
  }

  mapping::ChipNetwork network_;
  mapping::Lists<SynapseId> outgoing_;
  DrawKey key_{};
  Tick now_ = 0;
  std::set<Spike> inputs_;
  std::map<Tick, std::vector<std::pair<NeuronId, int64_t>>> arriving_;
  std::vector<int64_t> voltages_;
};

constexpr mapping::ChipTraits kIdealTraits{.name = "the ideal chip",
                                           .maxVoltage = 131071,
                                           .maxThreshold = 131071,
                                           .maxArrivals = 32767,
                                           .maxBias = 3,
                                           .maxCoinArrivals = 4096,
                                           .holdWeight = 16384,
                                           .boardNeurons = 100'000};

/// A program after all the passes, and a machine that runs it.
struct IdealImage {
  mapping::Mapping mapping;
  mapping::SourceMap map;
  std::unique_ptr<mapping::ChipMachine> machine;

  explicit IdealImage(const Program& program, const mapping::Timing& timing = {},
                      const mapping::ChipTraits& chip = kIdealTraits, Tick longestDelay = 7)
      : mapping(mapping::lowerNeurons(program, chip, {})) {
    scheduleSteps(mapping, timing);
    addDelayLines(mapping, timing, longestDelay);
    addSplitters(mapping, timing);
    map = mapping::SourceMap::parse(finish(mapping).serialize(), program.network.neurons.size());
    machine = adapt(std::make_unique<IdealChip>(mapping.network), map, program.manifest);
  }

  size_t count(mapping::Role role) const {
    return std::ranges::count(mapping.network.neurons, role, &mapping::ChipNeuron::role);
  }
};

}  // namespace spk::testing
