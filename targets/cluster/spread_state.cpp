#include "targets/cluster/spread_state.h"

namespace spk::cluster {
namespace {

/// Where the learning synapses went. A rank's keep their order.
struct Learners {
  std::vector<std::vector<uint32_t>> places;  ///< Of each rank's, among all.
  std::vector<uint32_t> rankOf;
  std::vector<uint32_t> localOf;

  Learners(const sim::Tables& tables, const Division& division) : places(division.members.size()) {
    for (const sim::LearningSynapse& synapse : tables.learning) {
      const uint32_t rank = division.rankOf[tables.code().target(tables.routes[synapse.slot])];
      localOf.push_back(places[rank].size());
      places[rank].push_back(rankOf.size());
      rankOf.push_back(rank);
    }
  }
};

/// Calls `copy` with each number of the whole state that a part has too, and with the part's.
void pairUp(auto& whole, auto& part, std::span<const NeuronId> members,
            std::span<const uint32_t> places, auto&& copy) {
  for (size_t i = 0; i < members.size(); ++i) {
    copy(whole.voltages[members[i]], part.voltages[i]);
    copy(whole.currents[members[i]], part.currents[i]);
    if (!places.empty()) copy(whole.lastFirings[members[i]], part.lastFirings[i]);
  }
  for (size_t i = 0; i < places.size(); ++i) {
    copy(whole.learntWeights[places[i]], part.learntWeights[i]);
    copy(whole.lastArrivals[places[i]], part.lastArrivals[i]);
  }
}

}  // namespace

std::vector<MachineState> splitState(const MachineState& whole, const sim::Tables& tables,
                                     const Division& division) {
  const Learners learners(tables, division);
  std::vector<MachineState> parts;
  for (const auto& members : division.members) {
    const std::vector<uint32_t>& places = learners.places[parts.size()];
    MachineState& part =
        parts.emplace_back(MachineState::sized(std::max<size_t>(members.size(), 1), places.size()));
    part.now = whole.now;
    pairUp(whole, part, members, places, [](auto from, auto& to) { to = from; });
  }
  for (const auto& [tick, due] : whole.inFlight) {
    std::vector<Due*> shares;
    shares.reserve(parts.size());
    for (MachineState& part : parts) shares.push_back(&part.inFlight[tick]);
    for (size_t i = 0; i < due.targets.size(); ++i)
      shares[division.rankOf[due.targets[i]]]->add(division.localOf[due.targets[i]],
                                                   due.weights[i]);
    for (const uint32_t place : due.learners)
      shares[learners.rankOf[place]]->learners.push_back(learners.localOf[place]);
  }
  return parts;
}

MachineState mergeStates(std::vector<MachineState> parts, const sim::Tables& tables,
                         const Division& division) {
  const Learners learners(tables, division);
  MachineState whole = MachineState::sized(tables.neuronCount(), tables.learning.size());
  whole.now = parts.front().now;
  for (size_t rank = 0; rank < parts.size(); ++rank) {
    const MachineState part = std::move(parts[rank]);
    const Buffer<NeuronId>& members = division.members[rank];
    pairUp(whole, part, members, learners.places[rank], [](auto& to, auto from) { to = from; });
    for (const auto& [tick, share] : part.inFlight) {
      Due& due = whole.inFlight[tick];
      for (size_t i = 0; i < share.targets.size(); ++i)
        due.add(members[share.targets[i]], share.weights[i]);
      for (const uint32_t i : share.learners) due.learners.push_back(learners.places[rank][i]);
    }
  }
  whole.normalize();
  return whole;
}

}  // namespace spk::cluster
