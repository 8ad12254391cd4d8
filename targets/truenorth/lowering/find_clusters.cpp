// Finds the units that gain from sharing a core, and colours their axons.
//
// Assumes `buildUnits`. Guarantees that every unit is in one cluster, with all that read the same
// lines. Two lines conflict if some unit gives them different weights, for then they need axons of
// different types. Where a cluster's lines fit one core, Brélaz's method colours them.
#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

using mapping::Lists;

/// Colours next the vertex whose neighbours have the most colours, and then the most neighbours.
std::vector<uint8_t> colour(std::span<const CoreBits> conflicts) {
  std::vector<uint8_t> colours(conflicts.size(), kAnyType);
  std::vector<uint8_t> taken(conflicts.size());
  std::vector<int> urgency;
  for (const CoreBits& others : conflicts) urgency.push_back(others.count());
  for (size_t left = conflicts.size(); left > 0; --left) {
    const size_t vertex = std::ranges::max_element(urgency) - urgency.begin();
    urgency[vertex] = -1;
    const int chosen = colours[vertex] = std::countr_one(taken[vertex]);
    if (chosen == kAnyType) continue;
    conflicts[vertex].forEach([&](int other) {
      if (urgency[other] < 0 || (taken[other] >> chosen & 1) != 0) return;
      taken[other] |= 1 << chosen;
      urgency[other] += kCoreSize;
    });
  }
  return colours;
}

/// `lines` ascend.
void preferTypes(const Circuit& circuit, std::span<const UnitId> units,
                 std::span<const LineId> lines, std::vector<uint8_t>& preferred) {
  std::vector<CoreBits> conflicts(lines.size());
  for (const UnitId unit : units) {
    std::array<CoreBits, kAxonTypes> withSlot;
    CoreBits all;
    circuit.forEachLine(unit, [&](LineId line, std::span<const UnitTap> taps) {
      if (taps.size() > 1 || circuit.lines[line].sender == kClock) return;
      const int vertex = std::ranges::lower_bound(lines, line) - lines.begin();
      withSlot[taps[0].slot].set(vertex);
      all.set(vertex);
    });
    for (const CoreBits& alike : withSlot) {
      alike.forEach([&](int vertex) {
        for (size_t w = 0; w < all.words.size(); ++w) {
          conflicts[vertex].words[w] |= all.words[w] & ~alike.words[w];
        }
      });
    }
  }
  const std::vector<uint8_t> colours = colour(conflicts);
  for (size_t vertex = 0; vertex < lines.size(); ++vertex)
    preferred[lines[vertex]] = colours[vertex];
}

Lists<UnitId> readersOf(const Circuit& circuit, std::vector<int>& axonsOfLine) {
  std::vector<std::pair<LineId, UnitId>> reads;
  for (uint32_t unit = 0; unit < circuit.units.size(); ++unit) {
    circuit.forEachLine(UnitId{unit}, [&](LineId line, std::span<const UnitTap> taps) {
      if (circuit.lines[line].sender == kClock) return;
      reads.emplace_back(line, UnitId{unit});
      axonsOfLine[line] = std::max<int>(axonsOfLine[line], taps.size());
    });
  }
  auto readers = Lists<UnitId>::group(reads.size(), circuit.lines.size(),
                                      [&](uint32_t read) { return reads[read].first; });
  for (size_t line = 0; line < readers.size(); ++line) {
    for (UnitId& reader : readers[line]) reader = reads[reader].second;
  }
  return readers;
}

}  // namespace

Clusters findClusters(const Circuit& circuit) {
  std::vector<int> axonsOfLine(circuit.lines.size());
  Clusters clusters{.readers = readersOf(circuit, axonsOfLine)};
  const Lists<UnitId>& readers = clusters.readers;
  llvm::IntEqClasses classes(circuit.units.size());
  for (size_t line = 0; line < readers.size(); ++line) {
    for (const UnitId reader : readers[line]) classes.join(readers[line][0], reader);
  }
  classes.compress();
  clusters.members =
      Lists<UnitId>::group(circuit.units.size(), classes.getNumClasses(), [&](UnitId unit) {
        return circuit.units[unit].kind == Unit::Kind::Neuron ? classes[unit]
                                                              : Lists<UnitId>::kNoList;
      });
  const auto lines =
      Lists<LineId>::group(readers.size(), classes.getNumClasses(), [&](LineId line) {
        return readers[line].empty() ? Lists<LineId>::kNoList : classes[readers[line][0]];
      });

  clusters.preferredType.assign(readers.size(), kAnyType);
  for (size_t cluster = 0; cluster < lines.size(); ++cluster) {
    int64_t& axons = clusters.axons.emplace_back();
    for (const LineId line : lines[cluster]) axons += axonsOfLine[line];
    const bool oneAxonEach = axons == std::ssize(lines[cluster]);
    if (oneAxonEach && axons <= kCoreSize && clusters.members[cluster].size() > 1) {
      preferTypes(circuit, clusters.members[cluster], lines[cluster], clusters.preferredType);
    }
  }
  return clusters;
}

}  // namespace spk::truenorth
