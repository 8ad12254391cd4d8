#include "targets/loihi/cost_model.h"

#include <algorithm>
#include <set>

namespace spk::loihi {

namespace {

constexpr float kLater = std::numeric_limits<float>::infinity();

Cost operator*(double count, Cost each) {
  return {count * each.picojoules, count * each.nanoseconds};
}
Cost operator+(Cost a, Cost b) {
  return {a.picojoules + b.picojoules, a.nanoseconds + b.nanoseconds};
}

}  // namespace

CostModel::CostModel(const Circuit& circuit, std::span<const Activity> activity)
    : circuit_(circuit), chip_(circuit.configuration.chip), activity_(activity) {
  const Configuration& configuration = circuit.configuration;
  const auto time = [](Cost cost) { return static_cast<float>(cost.nanoseconds); };
  const Costs& costs = chip_.costs;
  pace_ = {time(costs.compartment), time(costs.activeCompartment),
           time(costs.spike),       time(costs.messageOut),
           time(costs.messageIn),   time(costs.synapse),
           time(costs.hopAcross),   time(costs.hopDown)};
  std::set<int> tiles;
  for (const Core& core : configuration.cores) {
    const int place = configuration.placeOf(core);
    const mapping::Board::Point tile = chip_.board.tileOf(place);
    const double contacts =
        1.0 * core.synapses.size() / std::max<size_t>(core.synapseMap.size(), 1);
    sites_.push_back({tile, static_cast<float>(core.cxCfg.size()),
                      time(chip_.linkBuffer * (costs.messageIn + contacts * costs.synapse))});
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
  spikesOf_.assign(circuit_.neuronOf.size(), 0);
  elapsed_ = 0;
  timed_ = 0;
  for (Site& site : sites_) site.activeTicks = 0;
}

/// Of the ticks without spikes since the last one with some. The core with most to do sets it.
double CostModel::quietTime(Tick until) const {
  if (until == timed_) return 0;
  const auto ticks = static_cast<double>(until - timed_);
  double longest = 0;
  for (size_t core = 0; core < sites_.size(); ++core) {
    const double active = activity_[core].before(until) - sites_[core].activeTicks;
    longest = std::max(longest, ticks * sites_[core].compartments * pace_.compartment +
                                    active * pace_.activeCompartment);
  }
  return longest + ticks * barrier_;
}

/// Finds what the sweeps alone take, and returns the longest.
float CostModel::startTick(Tick tick) {
  const Pace pace = pace_;
  float longest = 0;
  for (size_t core = 0; core < sites_.size(); ++core) {
    Site& site = sites_[core];
    site.activeTicks = activity_[core].before(tick + 1);
    site.sweepTime = site.compartments * pace.compartment +
                     static_cast<float>(activity_[core].at(tick)) * pace.activeCompartment;
    site.busyUntil = 0;
    longest = std::max(longest, site.sweepTime);
  }
  return longest;
}

void CostModel::add(Tick tick, std::span<const NeuronId> senders) {
  elapsed_ += quietTime(tick);
  timed_ = tick + 1;
  float end = startTick(tick);

  const int64_t earlierMessages = counts_.messages;
  for (const NeuronId& sender : senders) {
    ++spikesOf_[sender];
    if (sender >= circuit_.compartments()) {
      send(sender, tileOf(sender), 0);
      continue;
    }
    if (sweeps_.empty() || sender > sweeps_.back().lastCompartment) {
      const uint32_t first = circuit_.firstCompartment[circuit_.coreOf(sender)];
      const Site& site = sites_[circuit_.coreOf(sender)];
      const float each = site.sweepTime / site.compartments;
      sweeps_.push_back({static_cast<float>(sender + 1 - first) * each, each,
                         first + static_cast<uint32_t>(site.compartments) - 1, site.tile, &sender});
    }
    sweeps_.back().end = &sender + 1;
    ++counts_.spikes;
  }
  end = std::max(end, sweepAll());
  for (const Site& site : sites_) end = std::max(end, site.busyUntil);

  const float slowestHop = std::max(pace_.hopAcross, pace_.hopDown);
  if ((counts_.messages - earlierMessages) * slowestHop > end)
    end = std::max(end, busiestLink(senders));
  elapsed_ += end + barrier_;
}

/// Takes the spikes in order of time, to within a buffer's worth of messages. Returns when the
/// last sweep ends.
float CostModel::sweepAll() {
  const float turn = static_cast<float>(chip_.linkBuffer) * pace_.messageIn;
  float end = 0;
  for (float earliest = 0; !sweeps_.empty();) {
    const float turnEnds = sweeps_.size() == 1 ? kLater : earliest + turn;
    earliest = kLater;
    for (size_t index = 0; index < sweeps_.size();) {
      Sweep& sweep = sweeps_[index];
      float time = sweep.time;
      while (sweep.spike != sweep.end && time <= turnEnds) {
        const uint32_t sender = *sweep.spike++;
        const uint32_t next =
            sweep.spike != sweep.end ? uint32_t{*sweep.spike} : sweep.lastCompartment;
        time = send(sender, sweep.tile, time + pace_.spike) +
               static_cast<float>(next - sender) * sweep.perCompartment;
      }
      if (sweep.spike == sweep.end) {
        end = std::max(end, time);
        sweep = sweeps_.back();
        sweeps_.pop_back();
      } else {
        earliest = std::min(earliest, sweep.time = time);
        ++index;
      }
    }
  }
  return end;
}

/// Returns when the last of a spike's messages has left. Each hop has a buffer, as has each end.
[[gnu::always_inline]] inline float CostModel::send(uint32_t sender, mapping::Board::Point from,
                                                    float time) {
  const std::span<const Route> routes = circuit_.routes[sender];
  counts_.messages += std::ssize(routes);
  for (const Route& route : routes) {
    Site& to = sites_[route.core];
    const int across = std::abs(from.x - to.tile.x);
    const int down = std::abs(from.y - to.tile.y);
    time = std::max(time + pace_.messageOut,
                    to.busyUntil - static_cast<float>(across + down + 2) * to.bufferTime);
    to.busyUntil = std::max(to.busyUntil, time + across * pace_.hopAcross + down * pace_.hopDown) +
                   (pace_.messageIn + static_cast<float>(route.contacts) * pace_.synapse);
    counts_.contacts += route.contacts;
    counts_.hopsAcross += across;
    counts_.hopsDown += down;
  }
  return time;
}

/// The host's port is at the mesh's corner.
mapping::Board::Point CostModel::tileOf(uint32_t sender) const {
  if (sender >= circuit_.compartments()) return {0, 0};
  return sites_[circuit_.coreOf(sender)].tile;
}

/// The time that the link with the most to carry takes.
float CostModel::busiestLink(std::span<const NeuronId> senders) {
  const auto flowAt = [&](int x, int y) -> Flow& { return flows_[x * mesh_.y + y]; };
  for (const NeuronId sender : senders) {
    const mapping::Board::Point from = tileOf(sender);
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
        longest =
            std::max({longest, flow.across[way] * pace_.hopAcross, flow.down[way] * pace_.hopDown});
        if (x + 1 < mesh_.x) flowAt(x + 1, y).across[way] += flow.across[way];
        if (y + 1 < mesh_.y) flowAt(x, y + 1).down[way] += flow.down[way];
      }
    }
  }
  return longest;
}

Cost CostModel::sweepCost(size_t core, Tick now) const {
  return static_cast<double>(now) * sites_[core].compartments * chip_.costs.compartment +
         activity_[core].before(now) * chip_.costs.activeCompartment;
}

ChipCost CostModel::total(Tick now) const {
  const Costs& costs = chip_.costs;
  Cost work = counts_.spikes * costs.spike +
              counts_.messages * (costs.messageOut + costs.messageIn) +
              counts_.contacts * costs.synapse + counts_.hopsAcross * costs.hopAcross +
              counts_.hopsDown * costs.hopDown;
  for (size_t core = 0; core < sites_.size(); ++core) work = work + sweepCost(core, now);
  const double nanoseconds = elapsed_ + quietTime(now);
  return {nanoseconds * 1e-9 / circuit_.configuration.copies.count, work.picojoules * 1e-12};
}

CostBreakdown CostModel::breakDown(Tick now, const Origins& origins) const {
  const Costs& costs = chip_.costs;
  std::vector<Cost> work(spikesOf_.size());  // By sender.
  CostBreakdown result{std::vector<CostBreakdown::Core>(sites_.size()),
                       std::vector<ChipCost>(origins.groups.size())};
  for (uint32_t sender = 0; sender < spikesOf_.size(); ++sender) {
    const uint64_t spikes = spikesOf_[sender];
    if (spikes == 0) continue;
    const mapping::Board::Point from = tileOf(sender);
    for (const Route& route : circuit_.routes[sender]) {
      const auto [x, y] = sites_[route.core].tile;
      work[sender] = work[sender] + spikes * (costs.messageOut + costs.messageIn +
                                              std::abs(x - from.x) * costs.hopAcross +
                                              std::abs(y - from.y) * costs.hopDown);
      result.cores[route.core].synapticEvents += spikes * route.contacts;
      for (const Contact& contact :
           std::span(circuit_.contacts).subspan(route.firstContact, route.contacts)) {
        work[contact.compartment] = work[contact.compartment] + spikes * costs.synapse;
      }
    }
  }
  for (uint32_t sender = 0; sender < work.size(); ++sender) {
    if (circuit_.neuronOf[sender] == kNoNeuron) continue;
    Cost own = work[sender];
    if (sender < circuit_.compartments()) {
      const uint32_t core = circuit_.coreOf(sender);
      own = own + spikesOf_[sender] * costs.spike +
            1.0 / sites_[core].compartments * sweepCost(core, now);
      result.cores[core].messages += spikesOf_[sender] * circuit_.routes[sender].size();
      result.cores[core].joules += own.picojoules * 1e-12;
    }
    ChipCost& group =
        result.groups[&origins.groupOf(circuit_.ownerOf(sender)) - origins.groups.data()];
    group.seconds += own.nanoseconds * 1e-9;
    group.joules += own.picojoules * 1e-12;
  }
  return result;
}

}  // namespace spk::loihi
