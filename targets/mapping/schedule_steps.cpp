// Lays the source's steps on the chip's ticks.
//
// Assumes `normalise`. Guarantees delays in the chip's ticks, each longer than its sender's margin,
// under the smallest time scale that allows it. A source neuron fires only on the tick of a step.
// Only neurons with memory have an initial voltage, and a bias is within the chip's range: the
// rest comes from clocks, and from a pulse at the start.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "targets/mapping/passes.h"

namespace spk::mapping {
namespace {

using Field = Register::Field;

/// More clocks cost little, and spare their messages a long way.
constexpr size_t kUsersOfAClock = 1024;

class Scheduler {
 public:
  Scheduler(Mapping& mapping, const Timing& timing)
      : mapping_(mapping), network_(mapping.network), timing_(timing), time_(mapping.map.time) {}

  void run() {
    const size_t count = network_.neurons.size();
    std::vector<uint32_t> fanOut(count);
    for (uint32_t id = 0; id < network_.synapses.size(); ++id) {
      if (network_.isLive(SynapseId{id})) ++fanOut[network_.synapses[id].pre];
    }
    for (const uint32_t synapses : fanOut) gaps_.push_back(1 + timing_.margin(synapses));

    assignLeads();
    chooseScale();
    scaleDelays();
    chooseLeadIn();
    for (uint32_t id = 0; id < count; ++id) {
      if (network_.neurons[id].isInput()) continue;
      scaleMemory(NeuronId{id});
      supplyBias(NeuronId{id});
      supplyInitial(NeuronId{id});
    }
    for (Veto& veto : mapping_.map.vetoes) veto.lead = leadOf(veto.coin);
  }

 private:
  /// A neuron that fires for several others.
  struct Supplier {
    NeuronId neuron = kNoNeuron;
    size_t users = 0;
  };

  Tick leadOf(NeuronId neuron) const { return network_.neurons[neuron].lead; }
  Tick clockGap() const { return 1 + timing_.spare; }

  /// A helper's synapses within a step come after those that feed it, so one pass backwards does.
  void assignLeads() {
    for (const ChipSynapse& synapse : llvm::reverse(network_.synapses)) {
      if (synapse.delay != 0) continue;
      const Tick lead = std::max(leadOf(synapse.pre), leadOf(synapse.post) + gaps_[synapse.pre]);
      network_.neurons[synapse.pre].lead = lead;
      longestLead_ = std::max(longestLead_, lead);
    }
  }

  void chooseScale() {
    time_.scale = timing_.leastScale;
    for (uint32_t id = 0; id < network_.synapses.size(); ++id) {
      const auto& [pre, post, weight, delay] = network_.synapses[id];
      const Tick need = gaps_[pre] + leadOf(post) - leadOf(pre);
      if (delay == 0 || need <= delay || !network_.isLive(SynapseId{id})) continue;
      time_.scale = std::max(time_.scale, (need + delay - 1) / delay);
    }
    // The host writes between steps, so what a register acts on must come after the step before.
    for (const Register& written : network_.registers()) {
      if (written.field == Field::Bias) time_.scale = std::max(time_.scale, clockGap() + 1);
      if (written.field == Field::Chance) {
        time_.scale = std::max(time_.scale, leadOf(NeuronId{written.index}) + 1);
      }
    }
  }

  void scaleDelays() {
    // Any longer delay is far beyond a board, and `addDelayLines` says so.
    const Tick longest = kNever / 4 / time_.scale;
    for (ChipSynapse& synapse : network_.synapses) {
      synapse.delay = std::min(synapse.delay, longest) * time_.scale + leadOf(synapse.pre) -
                      leadOf(synapse.post);
    }
  }

  void chooseLeadIn() {
    time_.leadIn = 0;
    bool needed = timing_.leadsIn || longestLead_ > 0;
    for (uint32_t index = 0; index < network_.neurons.size() && !needed; ++index) {
      const NeuronId id{index};
      const auto [low, high] = network_.initialRange(id);
      needed = needsClock(id) ||
               (network_.neurons[id].memory == Memory::Forgets && (low != 0 || high != 0));
    }
    if (needed) time_.leadIn = longestLead_ + clockGap();
  }

  bool needsClock(NeuronId id) const {
    const ChipNeuron& neuron = network_.neurons[id];
    if (network_.find(Field::Bias, id)) return true;
    if (neuron.bias == 0) return false;
    if (time_.scale > 1 || std::abs(neuron.bias) > mapping_.chip.maxBias) return true;
    if (neuron.memory == Memory::Subtracts) return !mapping_.chip.subtracts;
    return neuron.memory == Memory::Forgets && time_.leadIn > 0;
  }

  /// Keeps a neuron as it is between steps.
  void scaleMemory(NeuronId id) {
    if (time_.scale == 1) return;
    ChipNeuron& neuron = network_.neurons[id];
    if (neuron.currentDecay != 1) {
      throw Error(Fault::Target,
                  "the current_decay of '{}' needs a time scale of 1, and {} needs {}",
                  mapping_.nameOf(id), mapping_.chip.name, time_.scale)
          .at(mapping_.locationOf(id))
          .help("leave out tunable biases and probabilities, and very wide threshold gates");
    }
    const double keptInTick = std::pow(1.0 - neuron.decay, 1.0 / time_.scale);
    neuron.decay = static_cast<float>(1 - keptInTick);
    if (Register* threshold = network_.find(Field::Threshold, id)) threshold->lag = time_.scale - 1;
    if (neuron.memory != Memory::Subtracts || mapping_.chip.subtracts) return;
    // It may be above its threshold even after it has fired.
    const int64_t hold = mapping_.chip.holdWeight;
    network_.connect(id, id, -hold, 1);
    network_.connect(id, id, std::llround(hold * std::pow(keptInTick, time_.scale - 1)),
                     time_.scale);
  }

  /// The supplier's neuron, or a copy of `fresh` if that has users enough.
  NeuronId use(Supplier& supplier, const ChipNeuron& fresh) {
    if (supplier.users++ % std::min(kUsersOfAClock, timing_.maxFanOut) == 0) {
      supplier.neuron = network_.add(fresh);
    }
    return supplier.neuron;
  }

  void supplyBias(NeuronId id) {
    if (!needsClock(id)) return;
    const Tick firstTick = time_.leadIn - leadOf(id) - clockGap();
    const NeuronId clock = use(clocks_[firstTick], {.threshold = time_.scale - 1,
                                                    .bias = 1,
                                                    .initial = time_.scale - 1 - firstTick,
                                                    .origin = network_.neurons[id].origin,
                                                    .memory = Memory::Keeps,
                                                    .role = Role::Clock});
    const SynapseId synapse =
        network_.connect(clock, id, std::exchange(network_.neurons[id].bias, 0), clockGap());
    if (Register* bias = network_.find(Field::Bias, id))
      network_.move(*bias, Field::Weight, synapse);
  }

  /// What a neuron cannot hold through the lead-in without firing arrives with the first step.
  void supplyInitial(NeuronId id) {
    if (time_.leadIn == 0) return;
    const ChipNeuron neuron = network_.neurons[id];
    const int64_t drift = time_.leadIn * neuron.bias;
    const int64_t ceiling = network_.thresholdRange(id).low + std::min<int64_t>(drift, 0);
    const auto held = [&](int64_t initial) {
      return neuron.memory == Memory::Forgets ? 0 : std::min(initial, ceiling);
    };
    const auto [low, high] = network_.initialRange(id);
    if (low != held(low) || high != held(high)) {
      const NeuronId pulse = use(pulse_, {.initial = 1,
                                          .origin = neuron.origin,
                                          .memory = Memory::Keeps,
                                          .role = Role::Clock,
                                          .firesOnce = true});
      const SynapseId synapse =
          network_.connect(pulse, id, neuron.initial - held(neuron.initial), time_.leadIn);
      if (const Register* initial = network_.find(Field::Initial, id)) {
        Register weight{Field::Weight, synapse, {low - held(low), high - held(high)}};
        for (const int64_t value : initial->perRun) weight.perRun.push_back(value - held(value));
        network_.add(std::move(weight));
      }
    }
    network_.changeInitial(id, [&](int64_t initial) { return held(initial) - drift; });
  }

  Mapping& mapping_;
  ChipNetwork& network_;
  const Timing& timing_;
  TimeMap& time_;
  std::vector<Tick> gaps_;  ///< The shortest delay that each neuron's synapses may have.
  Tick longestLead_ = 0;
  std::map<Tick, Supplier> clocks_;  ///< By the tick at which they first fire.
  Supplier pulse_;
};

}  // namespace

void scheduleSteps(Mapping& mapping, const Timing& timing) { Scheduler(mapping, timing).run(); }

}  // namespace spk::mapping
