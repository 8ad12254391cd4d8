// Shares neurons out among cores, and cores among a board's places.
#pragma once

#include <optional>

#include "targets/mapping/passes.h"

namespace spk::mapping {

enum CoreId : uint32_t {};
constexpr CoreId kNoCore{std::numeric_limits<uint32_t>::max()};

/// How much of one resource some neurons need.
struct Demand {
  std::string_view resource;  ///< In the plural: "input axons".
  int64_t need = 0;
  int64_t limit = 1;

  double load() const { return static_cast<double>(need) / static_cast<double>(limit); }
  bool fits() const { return need <= limit; }
};

/// All that the partitioner knows of a chip's cores.
class Capacity {
 public:
  virtual ~Capacity() = default;

  /// Neurons of different kinds never share a core. Kinds are small numbers.
  virtual uint32_t kindOf(NeuronId /*neuron*/) const { return 0; }
  /// The least part of a core that a neuron takes, whichever others are with it.
  virtual double shareOf(NeuronId neuron) const = 0;
  /// The scarcest resource of a core that holds `members`. `coreOf` says where all neurons are,
  /// as far as that is settled.
  virtual Demand demandOf(std::span<const NeuronId> members, std::span<const CoreId> coreOf) = 0;
};

struct Partition {
  Buffer<CoreId> coreOf;  ///< kNoCore for an input.
  Lists<NeuronId> members;
  /// For each core, the place that `core:` gave it.
  std::vector<std::optional<int>> pins;

  size_t size() const { return members.size(); }
};

/// Thrown if one neuron alone is too much for a core. The target may split it, and try again.
struct NeuronTooLarge : Error {
  explicit NeuronTooLarge(const Error& error) : Error(error) {}
};

/// Uses few cores, and then few messages between them. Every core fits. If that takes more than
/// `boardCores`, it throws an Error that names the scarcest resource.
Partition partition(const Mapping& mapping, Capacity& capacity, int64_t boardCores);

/// A board: chips in rows, each a mesh of tiles, each with some cores. Its places are numbered
/// through a tile, then a column of tiles, then a chip.
struct Board {
  int tilesAcross;
  int tilesDown;
  int coresPerTile;
  int chips;

  struct Point {
    int x;
    int y;
  };

  int coresPerChip() const { return tilesAcross * tilesDown * coresPerTile; }
  int cores() const { return chips * coresPerChip(); }
  int chipOf(int place) const { return place / coresPerChip(); }
  /// A place's tile, on one mesh that spans all the chips.
  Point tileOf(int place) const;
};

/// A place for each core, on as few chips as can be, so that messages take few hops.
std::vector<int> place(const ChipNetwork& network, const Partition& partition, const Board& board);

}  // namespace spk::mapping
