// Models and runs for the tests of the emulator and the file formats.
#pragma once

#include <algorithm>
#include <random>

#include "targets/truenorth/emulator/emulator.h"

namespace spk::truenorth {

inline std::vector<Spike> spikesOf(const Model& model, std::span<const Stimulus> stimulus,
                                   Tick ticks, EmulatorOptions options = {}) {
  struct Recorder : SpikeSink {
    bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
      for (const NeuronId neuron : neurons) spikes.push_back({tick, neuron});
      return true;
    }
    std::vector<Spike> spikes;
  } recorder;
  Emulator emulator(model, {}, Chip().sitesInOrder(model.cores.size()), std::move(options));
  emulator.reset({});
  emulator.inject(stimulus);
  emulator.advance(ticks, recorder);
  std::erase_if(recorder.spikes, [&](Spike spike) { return spike.neuron >= model.neuronSlots(); });
  std::ranges::sort(recorder.spikes);
  return recorder.spikes;
}

/// Every deterministic feature, on cores of which `width` neurons are used.
inline Model randomModel(std::mt19937& random, int cores, int width, int32_t maxThreshold) {
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  Model model;
  model.cores.resize(cores);
  for (Core& core : model.cores) {
    core.seed = random();
    for (int axon = 0; axon < kCoreSize; ++axon) {
      core.crossbar.axonTypes[axon] = pick(0, 3);
      for (uint64_t& word : core.crossbar.rows[axon].words)
        word = uint64_t{random()} << 32 | random();
    }
    for (int n = 0; n < width; ++n) {
      NeuronType& type = model.types.emplace_back();
      for (Amount& weight : type.weights) weight = Amount::of(pick(-kMaxWeight, kMaxWeight));
      type.leak = Amount::of(pick(-9, 9) * pick(0, 1));
      type.leakReversal = pick(0, 1);
      type.threshold = pick(0, maxThreshold);
      type.floor = pick(0, maxThreshold);
      type.saturates = pick(0, 1);
      type.resetMode = static_cast<ResetMode>(pick(0, 8) / 4);
      type.resetSign = pick(0, 1) * 2 - 1;
      type.resetBits = pick(0, 5);
      type.initial = pick(-maxThreshold, maxThreshold);
      core.neurons[n] = {static_cast<uint32_t>(model.types.size() - 1), pick(-1, cores - 1),
                         static_cast<int16_t>(pick(0, 255)), static_cast<uint8_t>(pick(1, 15))};
    }
  }
  return model;
}

}  // namespace spk::truenorth
