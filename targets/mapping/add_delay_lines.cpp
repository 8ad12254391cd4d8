// Carries spikes over delays that are longer than the chip's.
//
// Assumes `scheduleSteps`. Guarantees that no delay exceeds the longest, and keeps every margin.
//
// All of a sender's long synapses share one line, and each starts from the last tap that leaves it
// a delay. A relay takes the line one hop further. If the sender fires at most once, a timer takes
// it any distance with two neurons: a pulser excites itself every hop, and a counter fires after so
// many pulses, and stops it.
#include <algorithm>

#include "targets/mapping/passes.h"

namespace spk::mapping {
namespace {

/// From one tap to the next.
struct Stretch {
  Tick entry;          ///< The delay into the relay or pulser.
  int64_t pulses = 0;  ///< 0 for a relay.
  Tick ticks = 0;
};

struct Line {
  Tick hop;
  Tick gap;  ///< The shortest delay from any of its taps.
  int64_t mostPulses;

  Tick pulseDelay() const { return hop / 2; }
  int64_t fewestStretches(Tick distance) const { return distance / (hop * (mostPulses + 1)); }

  /// The next stretch towards a target that is more than a hop away.
  Stretch towards(Tick distance) const {
    if (mostPulses == 0 || distance <= 3 * hop) {
      const Tick entry = std::min(hop, distance - gap);
      return {entry, 0, entry};
    }
    const Tick span = distance - gap - pulseDelay();
    const int64_t repeats = std::min((span - gap) / hop, mostPulses - 1);
    const Tick entry = std::min(hop, span - repeats * hop);
    return {entry, repeats + 1, entry + repeats * hop + pulseDelay()};
  }
};

Line lineFrom(const Mapping& mapping, const Timing& timing, Tick hop, NeuronId sender,
              size_t fanOut) {
  // A tap feeds the next, and may stop a pulser.
  return {hop, 1 + timing.margin(fanOut + 2),
          mapping.network.neurons[sender].firesOnce ? mapping.chip.maxThreshold : 0};
}

/// Calls `visit` with each sender's line and long synapses, shortest first.
template <typename Visit>
void forEachLine(const Mapping& mapping, const Timing& timing, Tick hop, Visit visit) {
  const ChipNetwork& network = mapping.network;
  const auto delayOf = [&](SynapseId id) { return network.synapses[id].delay; };
  if (std::ranges::all_of(network.synapses, [&](auto& each) { return each.delay <= hop; })) return;
  Lists<SynapseId> outgoing = network.outgoing();
  for (uint32_t id = 0; id < outgoing.size(); ++id) {
    const std::span<SynapseId> all = outgoing[id];
    const std::span<SynapseId> far =
        std::ranges::partition(all, [&](SynapseId synapse) { return delayOf(synapse) <= hop; });
    if (far.empty()) continue;
    std::ranges::sort(far, {}, delayOf);
    visit(lineFrom(mapping, timing, hop, NeuronId{id}, all.size()), NeuronId{id}, far);
  }
}

NeuronId addTimer(ChipNetwork& network, const Line& line, NeuronId tap, const Stretch& stretch) {
  const ChipNeuron from = network.neurons[tap];
  const NeuronId pulser = network.add(
      {.origin = from.origin, .activity = from.activity * stretch.pulses, .role = Role::Timer});
  const NeuronId counter = network.add({.threshold = stretch.pulses - 1,
                                        .origin = from.origin,
                                        .activity = from.activity,
                                        .memory = Memory::Keeps,
                                        .role = Role::Timer,
                                        .firesOnce = true});
  network.connect(tap, pulser, 1, stretch.entry);
  network.connect(pulser, pulser, 1, line.hop);
  network.connect(pulser, counter, 1, line.pulseDelay());
  network.connect(counter, pulser, -1, line.hop - line.pulseDelay());
  return counter;
}

[[noreturn]] void refuse(const Mapping& mapping, SynapseId synapse) {
  const auto& [sender, post, weight, delay] = mapping.network.synapses[synapse];
  Error error(Fault::Target,
              "the board is full: with the relays for a delay of {} ticks from '{}', the network "
              "needs more than the {} neurons that it holds",
              delay, mapping.nameOf(sender), mapping.chip.boardNeurons);
  throw error.at(mapping.locationOf(synapse))
      .help(mapping.network.neurons[sender].firesOnce
                ? "shorten the delays, or round the lengths that they stand for to a few digits"
                : "shorten the delays, or let the sender fire only once, so that a timer will do");
}

}  // namespace

int64_t countDelayNeurons(const Mapping& mapping, const Timing& timing, Tick longestDelay) {
  int64_t count = 0;
  forEachLine(mapping, timing, longestDelay, [&](const Line& line, NeuronId, auto synapses) {
    Tick elapsed = 0;
    for (const SynapseId synapse : synapses) {
      const Tick delay = mapping.network.synapses[synapse].delay;
      while (delay - elapsed > line.hop && count <= mapping.chip.boardNeurons) {
        const Stretch stretch = line.towards(delay - elapsed);
        elapsed += stretch.ticks;
        count += stretch.pulses > 0 ? 2 : 1;
      }
    }
  });
  return count;
}

void addDelayLines(Mapping& mapping, const Timing& timing, Tick longestDelay) {
  ChipNetwork& network = mapping.network;
  forEachLine(mapping, timing, longestDelay, [&](const Line& line, NeuronId sender, auto synapses) {
    NeuronId tap = sender;
    Tick elapsed = 0;
    bool timed = false;
    for (const SynapseId synapse : synapses) {
      const Tick delay = network.synapses[synapse].delay;
      while (delay - elapsed > line.hop) {
        const int64_t room = mapping.chip.boardNeurons - std::ssize(network.neurons);
        if (room <= 0 || line.fewestStretches(delay - elapsed) > room) refuse(mapping, synapse);
        const Stretch stretch = line.towards(delay - elapsed);
        timed |= stretch.pulses > 0;
        tap = stretch.pulses > 0 ? addTimer(network, line, tap, stretch)
                                 : network.addRepeater(Role::Relay, tap, stretch.entry);
        elapsed += stretch.ticks;
      }
      network.reroute(synapse, tap, elapsed);
    }
    if (timed && sender < mapping.sourceNeurons()) {
      mapping.map.guards.push_back({sender, sender, 1, Guard::Reason::Timer});
    }
  });
}

}  // namespace spk::mapping
