// Runs the passes, under the smallest time scale that works.
//
// The first try allows one tick for each step. Whatever it then lacks, the next try gets: ticks for
// pools and dividers, a lead-in for clocks, or a tick for splitters where copies will not do.
#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "targets/truenorth/compiled.h"
#include "targets/truenorth/lowering/fan_out.h"

namespace spk::truenorth {
namespace {

using mapping::Mapping;

/// Even the smallest cores split a spike further in this many ticks than any board reaches.
constexpr Tick kMostSplitters = 6;

mapping::ChipTraits traitsOf(const Chip& chip) {
  return {.name = "TrueNorth",
          .maxVoltage = kMaxThreshold,
          .maxThreshold = kMaxThreshold - 1,
          .maxArrivals = kMaxThreshold,
          .maxBias = kMaxWeight,
          .maxCoinArrivals = 64 * kMaxWeight,
          .holdWeight = (kMaxThreshold + 1) / 2,
          .boardNeurons = chip.coresOnBoard() * chip.neurons,
          .subtracts = true,
          .leaks = false};
}

Chip chipFor(const TargetOptions& options) {
  Chip chip = Chip::load(options.chip);
  chip.chips = options.chips.value_or(chip.chips);
  if (chip.chips < 1 || chip.chips > kMaxChips) {
    throw Error(Fault::Target, "a TrueNorth board has 1 to {} chips, not {}", kMaxChips,
                chip.chips);
  }
  return chip;
}

void checkRequests(const Manifest& manifest, Console& console) {
  for (const Probe& probe : manifest.probes) {
    if (probe.kind != Probe::Kind::Voltage) continue;
    throw Error(Fault::Target, "TrueNorth cannot report a voltage: only spikes leave the chip")
        .at(manifest.origins[probe.location])
        .help("observe spikes instead, or use the simulator");
  }
  for (const Group& group : manifest.origins.groups) {
    if (!group.core) continue;
    console.warn({manifest.origins[group.location], "'core' has no effect on TrueNorth"});
    return;
  }
}

/// Blames the population that most of the units serve.
Error boardIsFull(const Mapping& mapping, const Circuit& circuit, std::string_view cores,
                  const Chip& chip) {
  const Origins& origins = mapping.program->manifest.origins;
  std::vector<int64_t> shares(origins.groups.size());
  for (const Unit& unit : circuit.units) {
    shares[&origins.groupOf(unit.origin) - origins.groups.data()] += 1 + unit.tapCount;
  }
  const Group& largest = origins.groups[std::ranges::max_element(shares) - shares.begin()];
  return Error(Fault::Target,
               "the board is full: the network needs {} TrueNorth cores, and there are {}", cores,
               chip.coresOnBoard())
      .at(origins[largest.location])
      .help(fmt::format("'{}' takes the most; shrink it, or ask for more chips with --chips",
                        largest.name));
}

/// Done before any packing, which is slow on a network many times the size of the board.
void checkSize(const Mapping& mapping, const Circuit& circuit, const Chip& chip) {
  const int64_t least = std::max(llvm::divideCeil(circuit.neuronCount(), chip.neurons),
                                 llvm::divideCeil(circuit.lines.size(), chip.axons));
  if (least > chip.coresOnBoard())
    throw boardIsFull(mapping, circuit, fmt::format("at least {}", least), chip);
}

/// Done before any relay is built, as one delay can ask for billions.
void checkDelays(const Mapping& mapping, const Circuit& circuit) {
  std::vector<Tick> relays(circuit.units.size());
  for (const auto& [sender, lag] : circuit.lines) {
    if (sender == kClock || circuit.units[sender].kind == Unit::Kind::Input) continue;
    relays[sender] = std::max(relays[sender], lag / FanOut::longestHop(circuit, sender));
  }
  double total = 0;
  for (const Tick count : relays) total += count;
  if (total <= mapping.chip.boardNeurons) return;

  const auto sender = NeuronId(std::ranges::max_element(relays) - relays.begin());
  const auto& synapses = mapping.network.synapses;
  const auto longest = std::ranges::max_element(
      synapses, {}, [&](const auto& synapse) { return synapse.pre == sender ? synapse.delay : 0; });
  throw Error(Fault::Target,
              "the board is full: delays need {:.0f} TrueNorth neurons, and there are {}", total,
              mapping.chip.boardNeurons)
      .at(mapping.locationOf(SynapseId(longest - synapses.begin())))
      .help(fmt::format("shorten this delay of '{}'{}", mapping.nameOf(sender),
                        circuit.units[sender].firesOnce
                            ? ""
                            : ", or let it fire only once, so that a timer will do"));
}

Compiled finish(Mapping& mapping, const Circuit& circuit, Wiring wiring, const Chip& chip) {
  nameCorelets(mapping.program->manifest.origins, wiring);
  Compiled compiled{
      .chip = chip, .sites = placeCores(wiring, chip), .map = mapping::finish(mapping)};
  mapping::SourceMap& map = compiled.map;
  for (const UnitId unit : wiring.timed) {
    if (unit >= mapping.sourceNeurons()) continue;
    map.guards.push_back({NeuronId(unit), NeuronId(unit), 1, mapping::Guard::Reason::Timer});
  }
  // A threshold that is held in synapses must be there when they take their part of a step.
  for (const Knob& knob : circuit.knobs) map.registers[knob.setting.source].lag = 0;
  const int64_t units = circuit.neuronCount();
  map.notes.push_back(fmt::format(
      "neurons: {} that compute, {} further copies, {} splitters, relays and timers, {} clocks",
      units, wiring.model.neuronCount() - units - wiring.relays - wiring.clocks, wiring.relays,
      wiring.clocks));
  compiled.model = std::move(wiring.model);
  compiled.ports = std::move(wiring.ports);
  return compiled;
}

/// Returns nothing after slowing the pace.
std::optional<Compiled> attempt(Mapping mapping, Pace& pace, const Chip& chip, Console& console) {
  scheduleSteps(
      mapping,
      {.leastScale = pace.scale, .spare = pace.reach + pace.splitters, .leadsIn = pace.clocks});
  pace.scale = mapping.map.time.scale;
  pace.clocks = mapping.map.time.leadIn > 0;
  CircuitBuilder builder(chip.axons, pace);
  buildUnits(mapping, builder);
  if (pace.makeRoomFor(builder.need)) return std::nullopt;

  const Circuit& circuit = builder.circuit;
  checkSize(mapping, circuit, chip);
  checkDelays(mapping, circuit);
  if (const std::optional<Packing> packing = countCopies(circuit, chip, 0, console)) {
    int64_t cores = std::ssize(packing->cores);
    if (cores <= 2 * chip.coresOnBoard()) {  // Mixing saves half at most.
      Wiring wiring = mixCores(circuit, wireCores(circuit, *packing, chip), chip, console);
      cores = std::ssize(wiring.model.cores);
      if (cores <= chip.coresOnBoard()) return finish(mapping, circuit, std::move(wiring), chip);
    }
    // Splitters let more units share a core's axons than copies do.
    if (pace.splitters > 0) throw boardIsFull(mapping, circuit, std::to_string(cores), chip);
  }
  if (++pace.splitters > kMostSplitters) throw std::logic_error("TrueNorth's splitters do not end");
  return std::nullopt;
}

}  // namespace

Compiled lower(Program program, const TargetOptions& options, Console& console) {
  const Chip chip = chipFor(options);
  checkRequests(program.manifest, console);
  const Mapping neurons = mapping::lowerNeurons(program, traitsOf(chip), options);
  for (Pace pace;;) {
    console.throwIfInterrupted();
    std::optional<Compiled> compiled = attempt(neurons, pace, chip, console);
    if (!compiled) continue;
    compiled->manifest = std::move(program.manifest);
    return std::move(*compiled);
  }
}

}  // namespace spk::truenorth
