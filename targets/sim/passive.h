// A tick for neurons that act only when a spike reaches them, as those of most circuits and graphs
// do. While arrivals are sparse, it costs less to update one neuron for each than one chunk.
#pragma once

#include "targets/sim/step.h"

namespace spk::sim::passive {

/// Whole sums do not depend on their order, so weights go straight into voltages. A neuron that is
/// stirred twice is then looked at twice, and the second look changes nothing.
template <typename Lane, typename Sum>
[[gnu::noinline]] Outcome receive(Cells& cells, Lanes<Lane>& lanes,
                                  std::span<const Arrival<Sum>> arrivals) {
  using Bits = std::make_unsigned_t<Lane>;
  if (cells.stirred.size() < arrivals.size()) cells.stirred.resize(2 * arrivals.size());
  const uint32_t first = cells.range.first;
  Lane* const voltages = lanes.voltages.data();
  const Profile<Lane>* const profiles = lanes.profiles.data();
  const uint32_t* const profileOfChunk = cells.profileOfChunk.data();
  uint32_t* const stirred = cells.stirred.data();
  size_t stirredCount = 0;
  const auto arrive = [&](const Arrival<Sum>& arrival) {
    const size_t index = arrival.target - first;
    const uint32_t calm = profiles[profileOfChunk[index / kChunk]].calm[index % kChunk];
    accumulate(voltages[index], static_cast<Lane>(arrival.weight));
    const Bits raised = static_cast<Bits>(voltages[index]) + kVoltageLimit<Lane>;
    stirred[stirredCount] = index;
    stirredCount += raised > calm;
  };
  // The neurons of a narrow wave are in the cache already.
  constexpr size_t kWide = 4096;
  constexpr size_t kAhead = 32;
  size_t next = 0;
  for (; arrivals.size() > kWide && next + kAhead < arrivals.size(); ++next) {
    __builtin_prefetch(voltages + (arrivals[next + kAhead].target - first));
    arrive(arrivals[next]);
  }
  for (; next < arrivals.size(); ++next) arrive(arrivals[next]);

  NeuronId* const fired = cells.fired.data();
  uint32_t count = 0;
  bool passesLimit = false;
  for (const uint32_t index : std::span(stirred, stirredCount)) {
    const Profile<Lane>& profile = profiles[profileOfChunk[index / kChunk]];
    const uint32_t lane = index % kChunk;
    const int64_t u = voltages[index];
    // As a mask, since a branch would be mispredicted.
    const int64_t fires = (profile.threshold[lane] - u) >> 63;
    const int64_t kept = u & profile.keep[lane];
    voltages[index] = static_cast<Lane>(kept ^ ((kept ^ profile.reset[lane]) & fires));
    fired[count] = NeuronId{first + index};
    count -= fires;
    if (kept > kVoltageLimit<Lane> || kept < -kVoltageLimit<Lane>) [[unlikely]] {
      passesLimit = true;
    }
  }
  return {count, passesLimit};
}

}  // namespace spk::sim::passive
