// Where each neuron came from, so that every message can speak in the source's names and lines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/network/ids.h"
#include "runtime/network/shape.h"
#include "runtime/support/error.h"

namespace spk {

struct VoltageRange {
  double low;
  double high;
};

/// The consecutive neurons of one `population` or `input`, or of one imported graph.
struct Group {
  std::string name;  ///< With its path of bricks: "add#2.carry".
  Shape shape;
  NeuronId first{};
  uint32_t count = 0;
  LocationId location{};
  /// If `-O` dropped some neurons, the row-major positions of those that are left.
  std::vector<uint32_t> positions;
  /// An imported graph's own name for each position.
  std::vector<std::string> labels;
  std::optional<VoltageRange> range;  ///< Declared with `range: [low, high]`.
  std::optional<int> core;            ///< Pinned with `core: n`.
  /// In a pipelined import, its neurons run this many ticks behind the time that is reported.
  Tick lag = 0;
};

struct Origins {
  std::vector<Group> groups;  ///< In order of `first`; together they hold every neuron.
  std::vector<Location> locations;

  size_t neuronCount() const {
    return groups.empty() ? 0 : groups.back().first + groups.back().count;
  }
  const Group& groupOf(NeuronId neuron) const;
  /// "add#2.carry[0]"
  std::string nameOf(NeuronId neuron) const;
  /// An empty place for an id that was never given one.
  Location operator[](LocationId id) const {
    return id < locations.size() ? locations[id] : Location();
  }
  Location locationOf(NeuronId neuron) const { return (*this)[groupOf(neuron).location]; }
};

}  // namespace spk
