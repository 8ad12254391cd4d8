#include "targets/loihi/cost_model.h"

#include <algorithm>
#include <set>

namespace spk::loihi {

CostModel::CostModel(const Circuit& circuit, std::span<const int32_t> active)
    : circuit_(circuit), chip_(circuit.configuration.chip), active_(active) {
  const Configuration& configuration = circuit.configuration;
  const auto time = [](Cost cost) { return static_cast<float>(cost.nanoseconds); };
  const Costs& costs = chip_.costs;
  pace_ = {time(costs.messageOut), time(costs.messageIn), time(costs.synapse), time(costs.hopAcross), time(costs.hopDown), static_cast<float>(chip_.linkBuffer)};
  std::set<int> tiles;
  for (const Core& core : configuration.cores) {
    const int place = configuration.placeOf(core);
    const mapping::Board::Point tile = chip_.board.tileOf(place);
    sites_.push_back({tile, static_cast<float>(core.cxCfg.size())});
    mesh_ = {std::max(mesh_.x, tile.x + 1), std::max(mesh_.y, tile.y + 1)};
    for (int copy = 0; copy < configuration.copies.count; ++copy) {
      tiles.insert((place + copy * configuration.copies.stride) / chip_.board.coresPerTile);
    }
  }
  flows_.resize(static_cast<size_t>(mesh_.x) * mesh_.y);
  for (const auto [least, nanoseconds] : chip_.barrier) {
    if (std::max<int64_t>(std::ssize(tiles), 1) >= least) barrier_ = nanoseconds;
  }
}

void CostModel::reset() {
  counts_ = {};
  sum_ = {};
  counted_ = 0;
  startTick();
}

/// Finds what the sweeps alone take.
void CostModel::startTick() {
  const Cost each = chip_.costs.compartment;
  const Cost extra = chip_.costs.activeCompartment;
  quietTick_ = {};
  for (size_t core = 0; core < sites_.size(); ++core) {
    Site& site = sites_[core];
    const double time = site.compartments * each.nanoseconds + active_[core] * extra.nanoseconds;
    quietTick_.picojoules += site.compartments * each.picojoules + active_[core] * extra.picojoules;
    quietTick_.nanoseconds = std::max(quietTick_.nanoseconds, time);
    site.sweepTime = static_cast<float>(time);
    site.busyUntil = 0;
  }
}

void CostModel::add(Tick tick, std::span<const NeuronId> senders) {
  const auto skipped = static_cast<double>(tick - std::exchange(counted_, tick + 1));
  sum_.picojoules += skipped * quietTick_.picojoules;
  sum_.nanoseconds += skipped * (quietTick_.nanoseconds + barrier_);
  startTick();

  const int64_t earlierMessages = counts_.messages;
  for (const NeuronId& sender : senders) {
    if (sender >= circuit_.compartments()) {
      send(sender, {0, 0}, 0);  // The host's port is at the mesh's corner.
      continue;
    }
    const uint32_t core = circuit_.coreOf(sender);
    if (sweeps_.empty() || sweeps_.back().core != core) {
      const float swept = sender + 1 - circuit_.firstCompartment[core];
      sweeps_.push_back({swept * sites_[core].perCompartment(), core, &sender});
    }
    sweeps_.back().end = &sender + 1;
    ++counts_.spikes;
  }
  float end = std::max<float>(quietTick_.nanoseconds, sweepAll());
  for (const Site& site : sites_) end = std::max(end, site.busyUntil);

  const float slowestHop = std::max(pace_.hopAcross, pace_.hopDown);
  if ((counts_.messages - earlierMessages) * slowestHop > end) end = std::max(end, busiestLink(senders));
  sum_.picojoules += quietTick_.picojoules;
  sum_.nanoseconds += end + barrier_;
}

/// Takes the spikes in order of time. Returns when the last sweep ends.
float CostModel::sweepAll() {
  float end = 0;
  std::ranges::make_heap(sweeps_, std::greater(), &Sweep::time);
  while (!sweeps_.empty()) {
    std::ranges::pop_heap(sweeps_, std::greater(), &Sweep::time);
    Sweep& sweep = sweeps_.back();
    const Site& site = sites_[sweep.core];
    const float perCompartment = site.perCompartment();
    // Spikes less than a buffer's worth of messages apart need not be taken in order.
    const float turnEnds = sweep.time + pace_.linkBuffer * pace_.messageIn;
    do {
      const uint32_t sender = *sweep.spike++;
      const uint32_t next = sweep.spike != sweep.end
                                ? *sweep.spike
                                : circuit_.firstCompartment[sweep.core] + static_cast<uint32_t>(site.compartments) - 1;
      sweep.time = send(sender, site.tile, sweep.time + chip_.costs.spike.nanoseconds) +
                   (next - sender) * perCompartment;
    } while (sweep.spike != sweep.end && (sweep.time < turnEnds || sweeps_.size() == 1));
    end = std::max(end, sweep.time);
    if (sweep.spike == sweep.end) {
      sweeps_.pop_back();
    } else {
      std::ranges::push_heap(sweeps_, std::greater(), &Sweep::time);
    }
  }
  return end;
}

/// Returns when the last of a spike's messages has left.
inline float CostModel::send(uint32_t sender, mapping::Board::Point from, float time) {
  const auto [out, in, perContact, perAcross, perDown, buffer] = pace_;
  Counts counts = counts_;
  for (const Route& route : circuit_.routes[sender]) {
    Site& to = sites_[route.core];
    const int across = std::abs(from.x - to.tile.x);
    const int down = std::abs(from.y - to.tile.y);
    const float work = in + static_cast<float>(route.contacts) * perContact;
    time = std::max(time + out, to.busyUntil - buffer * static_cast<float>(across + down + 1) * work);
    to.busyUntil = std::max(to.busyUntil, time + across * perAcross + down * perDown) + work;
    ++counts.messages;
    counts.contacts += route.contacts;
    counts.hopsAcross += across;
    counts.hopsDown += down;
  }
  counts_ = counts;
  return time;
}

/// The time that the link with the most to carry takes.
float CostModel::busiestLink(std::span<const NeuronId> senders) {
  const auto flowAt = [&](int x, int y) -> Flow& { return flows_[x * mesh_.y + y]; };
  for (const NeuronId sender : senders) {
    const bool isInput = sender >= circuit_.compartments();
    const auto from = isInput ? mapping::Board::Point{0, 0} : sites_[circuit_.coreOf(sender)].tile;
    for (const Route& route : circuit_.routes[sender]) {
      const auto [x, y] = sites_[route.core].tile;
      ++flowAt(std::min(x, from.x), from.y).across[x < from.x];
      --flowAt(std::max(x, from.x), from.y).across[x < from.x];
      ++flowAt(x, std::min(y, from.y)).down[y < from.y];
      --flowAt(x, std::max(y, from.y)).down[y < from.y];
    }
  }
  float longest = 0;
  for (int x = 0; x < mesh_.x; ++x) {
    for (int y = 0; y < mesh_.y; ++y) {
      const Flow flow = std::exchange(flowAt(x, y), {});
      for (const int way : {0, 1}) {
        longest = std::max({longest, flow.across[way] * pace_.hopAcross, flow.down[way] * pace_.hopDown});
        if (x + 1 < mesh_.x) flowAt(x + 1, y).across[way] += flow.across[way];
        if (y + 1 < mesh_.y) flowAt(x, y + 1).down[way] += flow.down[way];
      }
    }
  }
  return longest;
}

ChipCost CostModel::total(Tick now) const {
  const Costs& costs = chip_.costs;
  const auto quiet = static_cast<double>(now - counted_);
  const double nanoseconds = sum_.nanoseconds + quiet * (quietTick_.nanoseconds + barrier_);
  const double picojoules =
      sum_.picojoules + quiet * quietTick_.picojoules + counts_.spikes * costs.spike.picojoules +
      counts_.messages * (costs.messageOut.picojoules + costs.messageIn.picojoules) +
      counts_.contacts * costs.synapse.picojoules + counts_.hopsAcross * costs.hopAcross.picojoules +
      counts_.hopsDown * costs.hopDown.picojoules;
  return {nanoseconds * 1e-9 / circuit_.configuration.copies.count, picojoules * 1e-12};
}

}  // namespace spk::loihi
