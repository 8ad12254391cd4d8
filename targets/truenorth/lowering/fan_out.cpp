#include "targets/truenorth/lowering/fan_out.h"

#include <algorithm>

namespace spk::truenorth {
namespace {

/// Other simulators lack leak reversal, so plain relays serve where a few of them will do.
constexpr Tick kLongestPlainLine = 4 * kMaxDelay;

}  // namespace

mapping::Lists<Branch> leavesOf(const Circuit& circuit, const Packing& packing) {
  const auto lineAt = [&](AxonId id) -> const Line* {
    const auto& axons = packing.cores[id / kCoreSize].axons;
    return id % kCoreSize < axons.size() ? &circuit.lines[axons[id % kCoreSize].line] : nullptr;
  };
  const auto axons = mapping::Lists<AxonId>::group(
      packing.cores.size() * kCoreSize, circuit.units.size(), [&](AxonId id) -> uint32_t {
        const Line* line = lineAt(id);
        return line && line->sender != kClock ? line->sender : mapping::Lists<AxonId>::kNoList;
      });
  mapping::Lists<Branch> leaves;
  for (size_t id = 0; id < circuit.units.size(); ++id) {
    for (const AxonId axon : axons[id]) leaves.add({lineAt(axon)->lag, Branch::Kind::Axon, axon});
    // A pin gets a copy of its own, which is on time, unless the unit cannot be copied.
    if (const Unit& unit = circuit.units[id]; unit.watched && unit.kind == Unit::Kind::Neuron) {
      leaves.add({unit.draws ? kMaxDelay : 1, Branch::Kind::Pin});
    }
    leaves.endList();
  }
  return leaves;
}

FanOut::FanOut(const Circuit& circuit, UnitId unit, std::span<const Branch> leaves,
               const Chip& chip)
    : roots_(leaves.begin(), leaves.end()), stationSize_(chip.neurons) {
  std::ranges::make_heap(roots_);
  while (!roots_.empty() && roots_.front().lag > kMaxDelay) {
    addStation(roots_.front().lag > kLongestPlainLine ? longestHop(circuit, unit) : kMaxDelay);
  }
}

Tick FanOut::longestHop(const Circuit& circuit, UnitId unit) {
  const Tick wait = circuit.units[unit].firesOnce ? kMaxThreshold - 2 : circuit.scale - 1;
  return kMaxDelay + (wait >= kMaxDelay ? wait : 0);
}

void FanOut::narrowTo(int copies) {
  const auto hasTime = [](const Branch& branch) { return branch.lag > 1; };
  while (std::ssize(roots_) > copies && std::ranges::count_if(roots_, hasTime) > 1) {
    addStation(kMaxDelay);
  }
}

/// Takes the latest branches that one station can serve. It stands as early as it can while it
/// needs a relay itself, and else as late as it can, which leaves time for further splitters.
void FanOut::addStation(Tick hop) {
  const Tick earliest = std::max<Tick>(roots_.front().lag - hop, 1);
  std::vector<Branch> branches;
  while (!roots_.empty() && roots_.front().lag > earliest && branches.size() < stationSize_) {
    std::ranges::pop_heap(roots_);
    branches.push_back(roots_.back());
    roots_.pop_back();
  }
  const Tick arrival = std::max(earliest, std::min<Tick>(branches.back().lag - 1, kMaxDelay));
  roots_.push_back({arrival, Branch::Kind::Station, static_cast<uint32_t>(stations_.size())});
  std::ranges::push_heap(roots_);
  stations_.push_back({arrival, std::move(branches)});
}

}  // namespace spk::truenorth
