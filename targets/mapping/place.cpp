// Gives each core a place on the board.
//
// Assumes no more cores than places. Guarantees that pins are kept, and that the other cores fill
// the first places, up to a whole column of tiles. Cores start in the partition's order, which
// keeps neighbours close, and are then swapped by annealing.
#include <algorithm>

#include "targets/mapping/annealing.h"
#include "targets/mapping/partition.h"

namespace spk::mapping {
namespace {

/// Crossing to another chip is slow, and so counts as this many more hops.
constexpr int kChipCrossing = 4;
constexpr int kRounds = 64;
constexpr double kWorkForLink = 6'000;
constexpr double kMostWork = 2e8;

struct Link {
  CoreId other;
  float messages;
};

/// A spike is one message to each other core that it reaches.
Lists<Link> linksOf(const ChipNetwork& network, const Partition& partition) {
  const Lists<SynapseId> outgoing = network.outgoing();
  std::vector<llvm::DenseMap<uint32_t, float>> between(partition.size());
  std::vector<uint32_t> lastSender(partition.size(), kNoNeuron);
  for (uint32_t sender = 0; sender < outgoing.size(); ++sender) {
    const CoreId from = partition.coreOf[sender];
    if (from == kNoCore) continue;
    for (const SynapseId synapse : outgoing[sender]) {
      const CoreId to = partition.coreOf[network.synapses[synapse].post];
      if (to == from || std::exchange(lastSender[to], sender) == sender) continue;
      between[from][to] += network.neurons[sender].activity;
      between[to][from] += network.neurons[sender].activity;
    }
  }
  Lists<Link> links;
  for (const auto& others : between) {
    for (const auto& [other, messages] : others) links.add({CoreId{other}, messages});
    links.endList();
  }
  return links;
}

struct Spot {
  Board::Point tile;
  int chip;
};

class Placer {
 public:
  Placer(const Partition& partition, const Board& board)
      : partition_(partition),
        board_(board),
        placeOf_(partition.size()),
        spotOf_(partition.size()) {
    const int column = board.coresPerTile * board.tilesDown;
    const int count = static_cast<int>(partition.size());
    const int unit = count > column ? column : board.coresPerTile;
    open_ = (count + unit - 1) / unit * unit;
    int places = open_;
    for (const std::optional<int>& pin : partition.pins)
      places = std::max(places, pin.value_or(0) + 1);
    coreAt_.assign(places, kNoCore);
    for (int place = 0; place < places; ++place) {
      spots_.push_back({board.tileOf(place), board.chipOf(place)});
    }

    for (uint32_t core = 0; core < partition.size(); ++core) {
      if (const std::optional<int> pin = partition.pins[core]) put(CoreId{core}, *pin);
    }
    for (uint32_t core = 0, place = 0; core < partition.size(); ++core) {
      if (partition.pins[core]) continue;
      while (coreAt_[place] != kNoCore) ++place;
      put(CoreId{core}, static_cast<int>(place));
    }
  }

  void anneal(Lists<Link> links) {
    links_ = std::move(links);
    if (links_.itemCount() == 0) return;
    double total = 0;
    for (uint32_t core = 0; core < links_.size(); ++core) total += costOf(CoreId{core});
    const double budget = std::min(kMostWork, kWorkForLink * links_.itemCount());
    for (int round = 0; round <= kRounds; ++round) {
      const double temperature =
          0.3 * total / links_.size() * std::pow(0.01, 1.0 * round / kRounds);
      for (work_ = 0; work_ < budget / kRounds;) trySwap(round == kRounds ? 0 : temperature);
    }
  }

  std::vector<int> places() && { return std::move(placeOf_); }

 private:
  void put(CoreId core, int place) {
    coreAt_[place] = core;
    if (core == kNoCore) return;
    placeOf_[core] = place;
    spotOf_[core] = spots_[place];
  }

  double costOf(CoreId core) {
    if (core == kNoCore) return 0;
    const Spot here = spotOf_[core];
    double cost = 0;
    for (const auto [other, messages] : links_[core]) {
      const Spot there = spotOf_[other];
      cost +=
          messages * (std::abs(here.tile.x - there.tile.x) + std::abs(here.tile.y - there.tile.y) +
                      (here.chip != there.chip) * kChipCrossing);
    }
    work_ += links_[core].size();
    return cost;
  }

  /// Offers a core a place near one that it talks to.
  void trySwap(double temperature) {
    ++work_;
    const CoreId core{dice_.below(placeOf_.size())};
    if (links_[core].empty() || partition_.pins[core]) return;
    const int from = placeOf_[core];
    const int beside = placeOf_[links_[core][dice_.below(links_[core].size())].other];
    const int tiles = (static_cast<int>(dice_.below(3)) - 1) * board_.tilesDown +
                      static_cast<int>(dice_.below(3)) - 1;
    const int to = (beside / board_.coresPerTile + tiles) * board_.coresPerTile +
                   static_cast<int>(dice_.below(board_.coresPerTile));
    if (to < 0 || to >= open_) return;
    const CoreId ousted = coreAt_[to];
    if (ousted != kNoCore && partition_.pins[ousted]) return;

    const double before = costOf(core) + costOf(ousted);
    put(ousted, from);
    put(core, to);
    if (dice_.accepts(costOf(core) + costOf(ousted) - before, temperature)) return;
    put(ousted, to);
    put(core, from);
  }

  const Partition& partition_;
  const Board& board_;
  int open_;  ///< The places below this may be used.
  std::vector<int> placeOf_;
  std::vector<Spot> spotOf_;
  std::vector<CoreId> coreAt_;
  std::vector<Spot> spots_;  ///< Of each place.
  Lists<Link> links_;
  size_t work_ = 0;
  Dice dice_;
};

}  // namespace

Board::Point Board::tileOf(int place) const {
  const int chipsAcross = std::ceil(std::sqrt(1.0 * chips * tilesDown / tilesAcross));
  const int chip = chipOf(place);
  const int tile = place % coresPerChip() / coresPerTile;
  return {chip % chipsAcross * tilesAcross + tile / tilesDown,
          chip / chipsAcross * tilesDown + tile % tilesDown};
}

std::vector<int> place(const ChipNetwork& network, const Partition& partition, const Board& board) {
  Placer placer(partition, board);
  const bool pinned = std::ranges::any_of(partition.pins, &std::optional<int>::has_value);
  if (std::ssize(partition) > board.coresPerTile || pinned)
    placer.anneal(linksOf(network, partition));
  return std::move(placer).places();
}

}  // namespace spk::mapping
