#include "targets/loihi/cost_model.h"

#include <algorithm>
#include <set>

namespace spk::loihi {

CostModel::CostModel(const Circuit& circuit, std::span<const Activity> activity)
    : circuit_(circuit), chip_(circuit.configuration.chip), activity_(activity) {
  const Configuration& configuration = circuit.configuration;
  std::set<int> tiles;
  for (const Core& core : configuration.cores) {
    const int place = configuration.placeOf(core);
    sites_.push_back({chip_.board.tileOf(place), static_cast<float>(core.cxCfg.size())});
    for (int copy = 0; copy < configuration.copies.count; ++copy) {
      tiles.insert((place + copy * configuration.copies.stride) / chip_.board.coresPerTile);
    }
  }
  for (const auto [least, nanoseconds] : chip_.barrier) {
    if (std::max<int64_t>(std::ssize(tiles), 1) >= least) barrier_ = nanoseconds;
  }
}

void CostModel::reset() {
  sum_ = {};
  counted_ = 0;
  measureIdleTick();
}

void CostModel::measureIdleTick() {
  const Costs& costs = chip_.costs;
  idleTick_ = {};
  for (size_t core = 0; core < sites_.size(); ++core) {
    const double all = sites_[core].compartments;
    const double active = activity_[core].charged;
    idleTick_.picojoules +=
        all * costs.compartment.picojoules + active * costs.activeCompartment.picojoules;
    idleTick_.nanoseconds =
        std::max(idleTick_.nanoseconds, all * costs.compartment.nanoseconds +
                                            active * costs.activeCompartment.nanoseconds);
  }
  idleTick_.nanoseconds += barrier_;
}

void CostModel::add(Tick tick, std::span<const NeuronId> senders) {
  const Costs& costs = chip_.costs;
  sum_.picojoules += (tick - counted_) * idleTick_.picojoules;
  sum_.nanoseconds += (tick - counted_) * idleTick_.nanoseconds;
  counted_ = tick + 1;
  measureIdleTick();
  sum_.picojoules += idleTick_.picojoules;

  float end = 0;
  for (size_t core = 0; core < sites_.size(); ++core) {
    Site& site = sites_[core];
    const Activity& activity = activity_[core];
    const int32_t woken = activity.wokenAt == tick ? activity.woken : 0;
    sum_.picojoules += woken * costs.activeCompartment.picojoules;
    site.perCompartment = costs.compartment.nanoseconds + costs.activeCompartment.nanoseconds *
                                                              (activity.charged + woken) /
                                                              site.compartments;
    site.busyUntil = 0;
    end = std::max(end, site.perCompartment * site.compartments);
  }

  for (const NeuronId& sender : senders) {
    if (sender >= circuit_.compartments()) {
      for (const Route& route : circuit_.routes[sender]) send(nullptr, route, 0);
      continue;
    }
    const uint32_t core = circuit_.somas[sender].core;
    if (sweeps_.empty() || sweeps_.back().core != core) {
      Sweep& sweep = sweeps_.emplace_back(Sweep{0, core, &sender});
      sweep.time = sweepTo(sweep, sender + 1, circuit_.firstCompartment[core]);
    }
    sweeps_.back().end = &sender + 1;
    sum_.picojoules += costs.spike.picojoules;
  }
  end = std::max(end, sendAll());
  for (const Site& site : sites_) end = std::max(end, site.busyUntil);
  sum_.nanoseconds += end + barrier_;
}

float CostModel::sweepTo(const Sweep& sweep, uint32_t compartment, uint32_t from) const {
  return sweep.time + sites_[sweep.core].perCompartment * (compartment - from);
}

/// Takes the spikes in order of time. Returns when the last sweep ends.
float CostModel::sendAll() {
  const Costs& costs = chip_.costs;
  float end = 0;
  std::ranges::make_heap(sweeps_, std::greater(), &Sweep::time);
  while (!sweeps_.empty()) {
    std::ranges::pop_heap(sweeps_, std::greater(), &Sweep::time);
    Sweep& sweep = sweeps_.back();
    const uint32_t sender = *sweep.spike++;
    sweep.time += costs.spike.nanoseconds;
    for (const Route& route : circuit_.routes[sender]) {
      sweep.time = send(&sites_[sweep.core], route, sweep.time + costs.messageOut.nanoseconds);
    }
    if (sweep.spike == sweep.end) {
      end = std::max(end, sweepTo(sweep, circuit_.firstCompartment[sweep.core + 1], sender + 1));
      sweeps_.pop_back();
    } else {
      sweep.time = sweepTo(sweep, *sweep.spike, sender);
      std::ranges::push_heap(sweeps_, std::greater(), &Sweep::time);
    }
  }
  return end;
}

/// `from` is null for the host. Returns when the message leaves.
float CostModel::send(const Site* from, const Route& route, float time) {
  const Costs& costs = chip_.costs;
  Site& to = sites_[route.core];
  const int across = from ? std::abs(from->tile.x - to.tile.x) : 0;
  const int down = from ? std::abs(from->tile.y - to.tile.y) : 0;
  const float work = costs.messageIn.nanoseconds + route.contacts * costs.synapse.nanoseconds;
  const float way = across * costs.hopAcross.nanoseconds + down * costs.hopDown.nanoseconds;
  to.busyUntil = std::max(to.busyUntil, time + way) + work;
  sum_.picojoules += costs.messageOut.picojoules + across * costs.hopAcross.picojoules +
                     down * costs.hopDown.picojoules + costs.messageIn.picojoules +
                     route.contacts * costs.synapse.picojoules;
  return time;
}

ChipCost CostModel::total(Tick now) const {
  const auto idle = static_cast<double>(now - counted_);
  return {(sum_.nanoseconds + idle * idleTick_.nanoseconds) * 1e-9 /
              circuit_.configuration.copies.count,
          (sum_.picojoules + idle * idleTick_.picojoules) * 1e-12};
}

}  // namespace spk::loihi
