// Holds a chip's machine to the reference simulator.
#pragma once

#include <gtest/gtest.h>

#include "targets/mapping/emulator.h"
#include "tests/unit/engine/spike_log.h"
#include "tests/unit/mapping/networks.h"
#include "tests/unit/reference_simulator.h"

namespace spk::testing {

/// Runs both a step at a time. The reference gets the chip's draws, as probabilities of 0 or 1.
class Lockstep {
 public:
  /// The machine comes from `mapping::adapt`.
  Lockstep(const Program& program, Machine& machine, RunKey key = {})
      : machine_(dynamic_cast<mapping::ChipMachine&>(machine)),
        reference_(program.network, inputSpikes(program), key),
        origins_(program.manifest.origins) {
    for (const Neuron& neuron : program.network.neurons) draws_.push_back(neuron.p < 1);
    machine.reset(key);
    machine.inject(reference_.inputs);
  }

  void set(TunableId id, double value) {
    machine_.set(id, value);
    Network& network = reference_.network;
    const uint32_t index = network.tunables[id].index;
    switch (network.tunables[id].field) {
      case Tunable::Field::Threshold: network.neurons[index].threshold = value; break;
      case Tunable::Field::Bias: network.neurons[index].bias = value; break;
      case Tunable::Field::Weight: network.synapses[index].weight = value; break;
      case Tunable::Field::Probability:
        network.neurons[index].p = value;
        draws_[index] = value > 0 && value < 1;
    }
  }

  ::testing::AssertionResult agreeUntil(Tick until) {
    for (Tick tick = reference_.now; tick < until; ++tick) {
      SpikeLog log;
      const bool silent = machine_.advance(tick + 1, log) == Halt::Silent;
      machine_.idleUntil(tick + 1);
      for (uint32_t id = 0; id < draws_.size(); ++id) {
        if (draws_[id])
          reference_.network.neurons[id].p = silent || machine_.drawAgreed(NeuronId{id});
      }
      reference_.spikes.clear();
      std::vector<Spike> differing;
      std::ranges::sort(log.spikes);
      std::ranges::set_symmetric_difference(reference_.runUntil(tick + 1), log.spikes,
                                            std::back_inserter(differing));
      spikes_ += log.spikes.size();
      if (differing.empty()) continue;
      return ::testing::AssertionFailure()
             << origins_.nameOf(differing.front().neuron) << " differs at step " << tick;
    }
    return ::testing::AssertionSuccess();
  }

  ::testing::AssertionResult voltagesAgree() {
    for (uint32_t id = 0; id < reference_.v.size(); ++id) {
      if (reference_.network.neurons[id].isInput) continue;
      const double voltage = machine_.voltage(NeuronId{id});
      if (voltage == reference_.v[id]) continue;
      return ::testing::AssertionFailure() << origins_.nameOf(NeuronId{id}) << " has voltage "
                                           << voltage << ", not " << reference_.v[id];
    }
    return ::testing::AssertionSuccess();
  }

  size_t spikes() const { return spikes_; }

 private:
  mapping::ChipMachine& machine_;
  ReferenceSimulator reference_;
  const Origins& origins_;
  std::vector<bool> draws_;
  size_t spikes_ = 0;
};

/// Runs each of a random program's runs to its end, setting its tunables at random on the way.
/// Returns the number of spikes that were compared.
inline size_t expectSameSpikes(const Program& program, Machine& machine, uint64_t seed) {
  std::mt19937_64 random(seed);
  const std::vector<Tunable>& tunables = program.network.tunables;
  const Tick steps = program.manifest.stopAfter.value_or(100);
  size_t spikes = 0;
  for (int64_t run = 0; run < program.manifest.runs; ++run) {
    Lockstep lockstep(program, machine, {seed, static_cast<uint64_t>(run), run});
    for (Tick tick = 0; tick < steps;) {
      for (uint32_t id = 0; id < tunables.size(); ++id) {
        if (tick > 0 && random() % 4 != 0) continue;
        const auto [field, index, min, max] = tunables[id];
        const double value = std::lerp(min, max, static_cast<double>(random() % 101) / 100);
        lockstep.set(TunableId{id},
                     field == Tunable::Field::Probability ? value : std::round(value));
      }
      tick = std::min<Tick>(steps, tick + 1 + random() % (1 + steps / 8));
      ::testing::AssertionResult same = lockstep.agreeUntil(tick);
      if (same) same = lockstep.voltagesAgree();
      EXPECT_TRUE(same) << "seed " << seed << ", run " << run;
      if (!same) return spikes;
    }
    spikes += lockstep.spikes();
  }
  return spikes;
}

}  // namespace spk::testing
