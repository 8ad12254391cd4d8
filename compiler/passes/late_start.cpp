#include "compiler/passes/late_start.h"

#include <llvm/ADT/DenseSet.h>

#include <algorithm>

#include "compiler/passes/exact_sums.h"

namespace spk {
namespace {

bool isRestless(const Neuron& neuron) {
  return neuron.initial != 0 || neuron.bias != 0 || neuron.threshold < 0;
}

void liftThresholdToZero(Neuron& neuron) {
  const double threshold = std::exchange(neuron.threshold, 0);
  neuron.bias -= neuron.decay * threshold;
  neuron.initial -= (1 - neuron.decay) * threshold;
  if (!neuron.subtracts) neuron.reset -= (1 - neuron.decay) * threshold;
}

class Waker {
 public:
  explicit Waker(Program& program)
      : program_(program),
        network_(program.network),
        exactSums_(neuronsWithExactSums(network_)),
        hasArrivals_(network_.neurons.size()) {
    for (const Synapse& synapse : network_.synapses) hasArrivals_[synapse.post] = true;
    for (const NeuronId neuron : network_.runInitials.neurons) unknown_.insert(neuron);
    for (const Tunable& tunable : network_.tunables) {
      if (tunable.field == Tunable::Field::Bias ||
          (tunable.field == Tunable::Field::Threshold && tunable.min < 0)) {
        unknown_.insert(tunable.index);
      }
    }
    for (const Probe& probe : program.manifest.probes) {
      if (probe.kind != Probe::Kind::Voltage) continue;
      for (const Tap& tap : probe.taps) voltageRead_.insert(tap.neuron);
    }
  }

  void wake(const LateStart& brick) {
    network_.synapseSpans.push_back({SynapseId(network_.synapses.size()), brick.call});
    for (const size_t index : brick.groups) {
      const Group group = program_.manifest.origins.groups[index];
      for (uint32_t i = 0; i < group.count; ++i) wake(NeuronId{group.first + i}, brick);
    }
  }

 private:
  void wake(NeuronId id, const LateStart& brick) {
    Neuron neuron = network_.neurons[id];
    if (const std::string_view reason = obstacleFor(id); !reason.empty()) {
      const Origins& origins = program_.manifest.origins;
      throw Error(Fault::Coding, "'{}' cannot wait for its brick to start, because {}",
                  origins.nameOf(id), reason)
          .at(origins.locationOf(id))
          .note(origins[brick.call], "the brick's arguments arrive after step 0 here")
          .help("drive the neuron by synapses from 'begin', in place of 'bias' and 'initial'");
    }
    if (neuron.threshold < 0) liftThresholdToZero(neuron);
    // The clock's own spikes arrive from step 1 on.
    const double atStart = neuron.initial + neuron.bias;
    if (atStart != 0)
      network_.synapses.push_back({brick.start.neuron, id, atStart, brick.start.lag});
    if (neuron.bias != 0) {
      const NeuronId clock = clockOf(brick);
      network_.synapses.push_back({clock, id, neuron.bias, 1});
    }
    neuron.initial = neuron.bias = 0;
    network_.neurons[id] = neuron;
  }

  std::string_view obstacleFor(NeuronId id) const {
    const Neuron& neuron = network_.neurons[id];
    if (unknown_.contains(id)) return "what drives it is tunable, or depends on the run";
    if (!isRestless(neuron)) return "";
    if (neuron.currentDecay != 1) return "its current lasts beyond a step";
    const bool shifts = neuron.threshold < 0;
    if (shifts && neuron.decay != 1 && voltageRead_.contains(id)) {
      return "its threshold is negative and its voltage is read";
    }
    if (!shifts && !hasArrivals_[id]) return "";

    const bool repeats = shifts || neuron.bias != 0;
    const auto numbers = {neuron.initial, neuron.bias, shifts ? neuron.threshold : 0,
                          repeats ? neuron.reset : 0};
    if (!exactSums_[id] || !std::ranges::all_of(numbers, addsExactly))
      return "its sums would round differently";
    return repeats && neuron.decay != 0 && neuron.decay != 1 ? "it decays in part" : "";
  }

  /// Fires at every step from the brick's step 0. Bricks that start together share one.
  NeuronId clockOf(const LateStart& brick) {
    const auto [entry, added] = clocks_.try_emplace({brick.start.neuron, brick.start.lag});
    if (!added) return entry->second;
    const NeuronId clock =
        addGroup(program_, {.name = brick.path + "bias_clock", .location = brick.call},
                 {.decay = 1})
            .first;
    network_.synapses.push_back({brick.start.neuron, clock, 1, brick.start.lag});
    network_.synapses.push_back({clock, clock, 1, 1});
    return entry->second = clock;
  }

  Program& program_;
  Network& network_;
  std::vector<bool> exactSums_;
  std::vector<bool> hasArrivals_;
  llvm::DenseSet<uint32_t> unknown_;
  llvm::DenseSet<uint32_t> voltageRead_;
  std::map<std::pair<NeuronId, Tick>, NeuronId> clocks_;
};

}  // namespace

void wakeLateBricks(Program& program, llvm::ArrayRef<LateStart> bricks) {
  if (bricks.empty()) return;
  Waker waker(program);
  for (const LateStart& brick : bricks) waker.wake(brick);
}

}  // namespace spk
