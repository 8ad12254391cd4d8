// The board's size and costs. `--chip FILE` replaces any of them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

/// A core's place on the board's one mesh.
struct Site {
  int x = 0;
  int y = 0;

  int hopsTo(Site other) const { return std::abs(other.x - x) + std::abs(other.y - y); }
  bool operator==(const Site&) const = default;
};

struct Chip {
  int axons = kCoreSize;  ///< How many of each core's the compiler may use.
  int neurons = kCoreSize;
  int meshSide = 64;  ///< A chip is a square of cores.
  int chips = 16;     ///< They are tiled in a square, too.

  // A straight line through the published 68, 71 and 94 mW at 11.6, 20.1 and 95.9 Hz (0.8 V, 128
  // synapses for each neuron), and the published cost of a hop.
  double tickSeconds = 1e-3;
  double idleWatts = 64.6e-3;  ///< Of each chip in use.
  double synapticEventJoules = 2.3e-12;
  double hopJoules = 2.3e-12;

  int64_t coresOnChip() const { return meshSide * meshSide; }
  int64_t coresOnBoard() const { return chips * coresOnChip(); }
  int64_t chipsFor(size_t cores) const { return (cores + coresOnChip() - 1) / coresOnChip(); }
  /// Fills each chip in turn, row by row: the sites of a model that does not say where it goes.
  std::vector<Site> sitesInOrder(size_t cores) const;

  /// Keys that are left out keep their defaults.
  static Chip parse(std::string_view text);
  static Chip load(const std::optional<std::filesystem::path>& file);
  std::string serialize() const;
};

}  // namespace spk::truenorth
