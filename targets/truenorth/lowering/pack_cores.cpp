// Fills cores with units, so that they share as many axons as they can.
//
// Assumes `findClusters`. Guarantees that every tap has an axon of its line on its unit's core, and
// that the taps of one unit on axons of one type have one weight.
//
// A cluster that fits a core goes whole into the first with room. A larger one fills core after
// core, as logic is packed into an FPGA's blocks: the next unit is the one that brings the fewest
// new lines. If axons are kept free, the axon-heavy clusters go first, and the rest fill the gaps.
#include <algorithm>

#include "targets/truenorth/lowering/candidates.h"
#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

/// A core is closed once this many units have not fitted.
constexpr int kPatience = 8;
/// A cluster that spans cores starts on none with less than 1 / this free.
constexpr int kLeastGap = 4;
constexpr int16_t kNoAxon = -1;

/// For each axon type, which of a unit's weights it stands for.
using TypeMap = std::array<uint8_t, kAxonTypes>;
/// For each of a unit's weights and each type, the taps that would then find an axon.
using Savings = std::array<std::array<int, kAxonTypes>, kAxonTypes>;

/// The maps that give each of a unit's weights at least one type.
std::vector<TypeMap> typeMapsFor(int slots) {
  std::vector<TypeMap> maps;
  for (int code = 0; code < slots * slots * slots * slots; ++code) {
    TypeMap map;
    int served = 0;
    for (int type = 0, rest = code; type < kAxonTypes; ++type, rest /= slots) {
      map[type] = rest % slots;
      served |= 1 << map[type];
    }
    if (served + 1 == 1 << slots) maps.push_back(map);
  }
  return maps;
}

TypeMap chooseTypes(const Savings& savings, int slots) {
  static const std::array kMaps = {typeMapsFor(1), typeMapsFor(2), typeMapsFor(3), typeMapsFor(4)};
  return std::ranges::max(kMaps[std::max(slots - 1, 0)], {}, [&](const TypeMap& map) {
    return savings[map[0]][0] + savings[map[1]][1] + savings[map[2]][2] + savings[map[3]][3];
  });
}

class Packer {
 public:
  Packer(const Circuit& circuit, Clusters& clusters, std::span<const int> widths, Room emptyCore,
         float axonsKept)
      : circuit_(circuit),
        clusters_(clusters),
        widths_(widths),
        emptyCore_(emptyCore),
        mixes_(axonsKept > 0),
        vacancies_(emptyCore, axonsKept),
        lastAxon_(circuit.lines.size(), kNoAxon),
        candidates_(circuit.units.size(), clusters.readers),
        placedReaders_(circuit.lines.size()),
        placed_(circuit.units.size()) {
    packing_.axonOfTap.resize(circuit.taps.size());
  }

  Packing run() {
    std::vector<std::pair<Room, uint32_t>> order;
    for (uint32_t cluster = 0; cluster < clusters_.members.size(); ++cluster) {
      if (!clusters_.members[cluster].empty()) order.emplace_back(roomFor(cluster), cluster);
    }
    // Large clusters go first. Small ones fill the gaps, and keep their neighbours in the source.
    std::ranges::stable_sort(order, std::greater(), [&](const auto& entry) {
      const Room room = entry.first;
      return std::pair(mixes_ && room.isAxonHeavy(emptyCore_),
                       std::clamp(std::max(room.neurons, room.axons), kCoreSize / 8, kCoreSize));
    });
    for (const auto& [room, cluster] : order) packCluster(clusters_.members[cluster], room);
    std::erase_if(packing_.cores, [](const PackedCore& core) { return core.units.empty(); });
    return std::move(packing_);
  }

 private:
  PackedCore& core() { return packing_.cores[open_]; }

  Room roomFor(uint32_t cluster) const {
    int64_t neurons = 0;
    for (const UnitId unit : clusters_.members[cluster]) neurons += widths_[unit];
    return {static_cast<int>(std::min<int64_t>(neurons, INT_MAX)),
            static_cast<int>(std::min<int64_t>(clusters_.axons[cluster], INT_MAX))};
  }

  /// The room worth opening a core for, if the cluster takes several.
  Room shareOf(Room whole) const {
    if (!mixes_ || whole.isAxonHeavy(emptyCore_)) {
      return {std::min(whole.neurons, emptyCore_.neurons), std::min(whole.axons, emptyCore_.axons)};
    }
    const int neurons = emptyCore_.neurons / kLeastGap;
    return {neurons, static_cast<int>(int64_t{neurons} * whole.axons / whole.neurons)};
  }

  void open(size_t index) {
    candidates_.clear();
    refusals_ = 0;
    packing_.cores.resize(vacancies_.cores());
    if (index == open_) return;
    for (const auto& axon : core().axons) lastAxon_[axon.line] = kNoAxon;
    open_ = index;
    for (size_t axon = 0; axon < core().axons.size(); ++axon) link(axon);
  }

  void link(int16_t axon) {
    earlierAxon_[axon] = std::exchange(lastAxon_[core().axons[axon].line], axon);
  }

  /// `room` leaves out the axons of clocks, and further ones where types conflict.
  void packCluster(std::span<const UnitId> units, Room room) {
    const bool spansCores = !emptyCore_.holds(room);
    if (spansCores) room = shareOf(room);
    open(vacancies_.firstFit(room));
    for (const UnitId seed : units) {
      while (!placed_[seed]) {
        const bool grows = !candidates_.empty();
        const UnitId unit = grows ? candidates_.take() : seed;
        if (tryToAdd(unit, spansCores)) continue;
        if (!grows || ++refusals_ == kPatience) open(vacancies_.nextFit(room));
      }
    }
  }

  /// Tells a core's worth of the line's readers that it has come to this core.
  void attractReaders(LineId line) {
    const std::span<UnitId> readers = clusters_.readers[line];
    uint32_t& placed = placedReaders_[line];
    for (size_t i = placed; i < std::min<size_t>(readers.size(), placed + kCoreSize); ++i) {
      if (placed_[readers[i]]) {
        std::swap(readers[i], readers[placed++]);
      } else {
        candidates_.attract(readers[i]);
      }
    }
  }

  Savings savingsFor(UnitId unit) {
    Savings savings{};
    circuit_.forEachLine(unit, [&](LineId line, std::span<const UnitTap> taps) {
      std::array<int, kAxonTypes + 1> present{};
      for (int16_t axon = lastAxon_[line]; axon != kNoAxon; axon = earlierAxon_[axon]) {
        ++present[core().axons[axon].type];
      }
      if (lastAxon_[line] == kNoAxon) ++present[clusters_.preferredType[line]];
      std::array<int, kAxonTypes> wanted{};
      for (const UnitTap& tap : taps) {
        for (int type = 0; type < kAxonTypes; ++type) {
          savings[tap.slot][type] += wanted[tap.slot] < present[type] ? 1 : 0;
        }
        ++wanted[tap.slot];
      }
    });
    return savings;
  }

  /// A cluster that fits one core is not split for the sake of the axons that are kept.
  bool tryToAdd(UnitId unit, bool spansCores) {
    if (!core().units.empty() && widths_[unit] > vacancies_[open_].neurons) return false;
    const TypeMap slotOf = chooseTypes(savingsFor(unit), circuit_.units[unit].slots);
    std::vector<PackedCore::Axon>& axons = core().axons;
    const size_t before = axons.size();
    uint8_t* chosen = packing_.axonOfTap.data() + circuit_.units[unit].firstTap;
    CoreBits taken;
    for (const UnitTap& tap : circuit_.tapsOf(unit)) {
      int axon = lastAxon_[tap.line];
      while (axon != kNoAxon && (taken[axon] || slotOf[axons[axon].type] != tap.slot)) {
        axon = earlierAxon_[axon];
      }
      if (axon == kNoAxon && std::ssize(axons) == emptyCore_.axons) {
        axons.resize(before);
        return false;
      }
      if (axon == kNoAxon) {
        axon = axons.size();
        axons.push_back({tap.line, typeFor(tap, slotOf)});
      }
      taken.set(*chosen++ = axon);
    }
    const Room need{widths_[unit], static_cast<int>(axons.size() - before)};
    if (spansCores && !core().units.empty() && !vacancies_.admits(open_, need)) {
      axons.resize(before);
      return false;
    }
    vacancies_.take(open_, need);
    admit(unit, before);
    return true;
  }

  uint8_t typeFor(const UnitTap& tap, const TypeMap& slotOf) const {
    const uint8_t preferred = clusters_.preferredType[tap.line];
    if (preferred != kAnyType && slotOf[preferred] == tap.slot) return preferred;
    return std::ranges::find(slotOf, tap.slot) - slotOf.begin();
  }

  void admit(UnitId unit, size_t firstNewAxon) {
    placed_[unit] = true;
    core().units.push_back(unit);
    for (size_t axon = firstNewAxon; axon < core().axons.size(); ++axon) {
      link(axon);
      if (earlierAxon_[axon] == kNoAxon) attractReaders(core().axons[axon].line);
    }
  }

  const Circuit& circuit_;
  Clusters& clusters_;
  std::span<const int> widths_;
  Room emptyCore_;
  bool mixes_;
  Vacancies vacancies_;
  Packing packing_;

  // The open core. The axons of each line form a list, newest first.
  size_t open_ = 0;
  std::vector<int16_t> lastAxon_;
  std::array<int16_t, kCoreSize> earlierAxon_{};
  Candidates candidates_;
  int refusals_ = 0;

  std::vector<uint32_t> placedReaders_;  ///< So many at the front of each line's are placed.
  std::vector<bool> placed_;
};

}  // namespace

Packing packCores(const Circuit& circuit, Clusters& clusters, std::span<const int> widths,
                  Room core, float axonsKept) {
  return Packer(circuit, clusters, widths, core, axonsKept).run();
}

}  // namespace spk::truenorth
