#include "targets/truenorth/lowering/circuit_builder.h"

#include <algorithm>
#include <stdexcept>

namespace spk::truenorth {
namespace {

/// Regular networks have few kinds of neuron, and others gain nothing from a larger cache.
constexpr size_t kCachedDecompositions = 4096;

WeightCounts countWeights(const Terms& terms) {
  WeightCounts counts;
  for (const Term& term : terms) {
    auto entry = std::ranges::lower_bound(counts, std::pair(term.weight, 0));
    if (entry == counts.end() || entry->first != term.weight) {
      entry = counts.insert(entry, {term.weight, 0});
    }
    ++entry->second;
  }
  return counts;
}

}  // namespace

void mergeTerms(Terms& terms) {
  const auto key = [](const Term& term) { return std::pair(term.line, term.knob); };
  std::ranges::sort(terms, {}, key);
  for (size_t i = 1; i < terms.size(); ++i) {
    if (key(terms[i]) == key(terms[i - 1]))
      terms[i].weight += std::exchange(terms[i - 1].weight, 0);
  }
  std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
}

std::vector<Terms> splitEvenly(const Terms& terms, size_t parts) {
  const auto startOf = [&](size_t part) { return terms.begin() + terms.size() * part / parts; };
  std::vector<Terms> runs(parts);
  for (size_t part = 0; part < parts; ++part) runs[part].assign(startOf(part), startOf(part + 1));
  return runs;
}

UnitId CircuitBuilder::addHelper(UnitId served) {
  circuit.units.push_back(
      {.origin = circuit.units[served].origin, .activity = circuit.units[served].activity});
  return UnitId(circuit.units.size() - 1);
}

bool CircuitBuilder::define(UnitId id, NeuronType type, Terms terms, const Palette& hint) {
  mergeTerms(terms);
  if (std::ssize(terms) > axons_) return false;
  const WeightCounts weights = countWeights(terms);
  const auto& [palette, recipes, axons] = decomposeOnce(weights, hint);
  if (axons > axons_) return false;

  std::ranges::transform(palette, type.weights.begin(), Amount::of);
  Unit& unit = circuit.units[id];
  unit.kind = Unit::Kind::Neuron;
  unit.type = type;
  unit.slots = palette.size();
  unit.firstTap = circuit.taps.size();
  unit.tapCount = axons;
  for (const Term& term : terms) {
    const LineId line = idOf(term.line);
    const auto& recipe =
        recipes[std::ranges::lower_bound(weights, std::pair(term.weight, 0)) - weights.begin()];
    for (uint8_t slot = 0; slot < unit.slots; ++slot) {
      circuit.taps.insert(circuit.taps.end(), recipe[slot], {line, term.knob, slot});
    }
    need.clocks |= term.line.sender == kClock;
  }
  return true;
}

void CircuitBuilder::defineFitting(UnitId unit, const NeuronType& type, Terms terms,
                                   const Palette& hint) {
  if (!define(unit, type, std::move(terms), hint)) {
    throw std::logic_error("a TrueNorth neuron outgrew its budget of axons");
  }
}

const Decomposition& CircuitBuilder::decomposeOnce(const WeightCounts& weights,
                                                   const Palette& hint) {
  if (decompositions_.size() == kCachedDecompositions) decompositions_.clear();
  const auto [entry, isNew] = decompositions_.try_emplace({weights, hint});
  if (isNew) entry->second = decompose(weights, hint);
  return entry->second;
}

LineId CircuitBuilder::idOf(Line line) {
  const auto [entry, isNew] =
      lineIds_.try_emplace({line.sender, line.lag}, LineId(circuit.lines.size()));
  if (isNew) circuit.lines.push_back(line);
  return entry->second;
}

}  // namespace spk::truenorth
