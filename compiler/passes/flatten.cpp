#include "compiler/passes/flatten.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <numeric>

#include "compiler/passes/inputs.h"
#include "runtime/support/limits.h"
#include "runtime/support/pages.h"
#include "runtime/support/parallel.h"

namespace spk {
namespace {

/// The data of each run, or the one value that all share.
llvm::ArrayRef<Value> inEachRun(const Value& data) {
  return data.as<PerRun>() ? llvm::makeArrayRef(data.as<PerRun>()->values)
                           : llvm::makeArrayRef(data);
}

void locating(Span span, llvm::function_ref<void()> work) {
  try {
    work();
  } catch (Error& error) {
    error.at(span.location());
    throw;
  }
}

constexpr SynapseId kNoSynapse{std::numeric_limits<uint32_t>::max()};

SynapseId checkedSynapse(SynapseId synapse, Span span) {
  if (synapse != kNoSynapse) return synapse;
  throw Error(Fault::Value, "a tunable or learning synapse must join one neuron to another")
      .at(span.location());
}

[[noreturn]] void refuseSynapses() {
  throw Error(Fault::Limit, "these synapses are too many or too slow");
}

[[noreturn]] void refuseTarget(const Program& program, NeuronId input) {
  throw Error(Fault::Value, "cannot connect to the input '{}'",
              program.manifest.origins.nameOf(input));
}

}  // namespace

const Group& addGroup(Program& program, Group group, const Neuron& neuron) {
  Buffer<Neuron>& neurons = program.network.neurons;
  group.first = NeuronId(neurons.size());
  group.count = sizeOf(group.shape);
  const uint64_t identity = llvm::xxHash64(group.name);
  for (uint32_t i = 0; i < group.count; ++i) neurons.emplace_back(neuron).identity = identity + i;
  return program.manifest.origins.groups.emplace_back(std::move(group));
}

Flattener::Flattener(const Circuit& top, bool spendsWires) : top_(top), spendsWires_(spendsWires) {
  program.manifest.runs = top.runs.value_or(1);
  place(top, NodeId{0}, "", {}, {});
  chooseGrid();
  numberNodes();
  addInputs();
  feedJunctions();
  program.network.synapses.reserve(top.wireCount);
  for (const Placement& placement : placements_) addSynapses(placement);
  addStops();
  findLateStarts();
}

void Flattener::place(const Circuit& circuit, NodeId first, const std::string& path, Time start,
                      Span call) {
  placements_.push_back({&circuit, first, path, start, call});
  for (const Instance& instance : circuit.instances) {
    place(*instance.circuit, NodeId{first + instance.first}, path + instance.name + ".",
          instance.start.placed(first, start), instance.call);
  }
}

void Flattener::forEachStatement(const Circuit& circuit, auto visit) {
  for (size_t i = 0; i < circuit.wireSpans.size(); ++i) {
    const auto [first, span] = circuit.wireSpans[i];
    const size_t end =
        i + 1 < circuit.wireSpans.size() ? circuit.wireSpans[i + 1].first : circuit.wires.size();
    const auto wires = llvm::makeArrayRef(circuit.wires.data() + first, end - first);
    if (!wires.empty()) locating(span, [&, span = span] { visit(wires, span); });
  }
}

void Flattener::forEachWire(const Circuit& circuit, auto visit) {
  forEachStatement(circuit, [&](llvm::ArrayRef<Wire> wires, Span span) {
    for (const Wire& wire : wires) visit(wire, span);
  });
}

void Flattener::chooseGrid() {
  const auto include = [&](double steps, Span span) {
    grid.include(steps);
    if (grid.ticksPerStep() > 1 && !fractionalTime.file) fractionalTime = span;
  };
  llvm::DenseSet<const Circuit*> seen;
  for (const Placement& placement : placements_) {
    if (placement.circuit->hasWholeDelays || !seen.insert(placement.circuit).second) continue;
    forEachWire(*placement.circuit,
                [&](const Wire& wire, Span span) { include(wire.delay, span); });
  }
  for (const InputSite& input : top_.inputs) {
    if (input.stimulus->form != Stimulus::Form::SpikeTimes) continue;
    locating(input.span, [&] {
      for (const Value& data : inEachRun(input.stimulus->data)) {
        for (const auto& spike : SpikeTimes(data).spikes) include(spike.second, input.span);
      }
    });
  }
  program.network.ticksPerStep = program.manifest.ticksPerStep = grid.ticksPerStep();
}

void Flattener::numberNodes() {
  numbers_.resize(top_.nodes);
  program.network.neurons.reserve(top_.neurons + 1);
  for (Placement& placement : placements_) {
    for (const Population& population : placement.circuit->populations) {
      const auto first = numbers_.begin() + placement.first + population.first;
      const int64_t size = sizeOf(population.shape);
      if (population.kind == Population::Kind::Junctions) {
        std::iota(first, first + size, kFirstJunction + junctions_.size());
        junctions_.resize(junctions_.size() + size);
      } else if (size > 0) {
        std::iota(first, first + size, program.network.neurons.size());
        addNeurons(placement, population);
      }
    }
  }
  addRunInitials();
}

void Flattener::addNeurons(Placement& placement, const Population& population) {
  placement.groups.push_back(program.manifest.origins.groups.size());
  const Group& group = addGroup(program,
                                {.name = placement.path + population.name,
                                 .shape = population.shape,
                                 .location = locate(population.span),
                                 .range = population.range,
                                 .core = population.core},
                                population.common);
  forEachStretch(population.varying.empty() ? 0 : group.count, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      Neuron& neuron = program.network.neurons[group.first + i];
      for (const auto& [field, values] : population.varying) neuron.*field = values->real(i);
    }
  });
  if (population.initialInRun.empty()) return;
  runDependent_.push_back(&population);
  for (uint32_t i = 0; i < group.count; ++i) {
    program.network.runInitials.neurons.push_back(NeuronId{group.first + i});
  }
}

void Flattener::addRunInitials() {
  for (int64_t run = 0; run < program.manifest.runs && !runDependent_.empty(); ++run) {
    for (const Population* population : runDependent_) {
      if (std::ssize(population->initialInRun) != program.manifest.runs) {
        throw Error(Fault::Value, "this depends on the runs of another network")
            .at(population->span.location());
      }
      const Array& values = *population->initialInRun[run];
      for (int64_t i = 0; i < values.size(); ++i)
        program.network.runInitials.values.push_back(values.real(i));
    }
  }
}

void Flattener::addInputs() {
  for (const InputSite& site : top_.inputs) {
    Input input{.name = site.name,
                .type = site.type,
                .least = site.stimulus->least,
                .windowed = site.windowed};
    if (site.stimulus->form == Stimulus::Form::SpikeTimes) input.type.coding = Coding::Undefined;
    if (input.count() > 0) input.first = NeuronId{numbers_[site.first]};
    locating(site.span, [&] {
      for (const Value& data : inEachRun(site.stimulus->data))
        input.trains.push_back(encodeInput(input, data, grid));
    });
    program.manifest.inputs.push_back(std::move(input));
  }
}

void Flattener::feedJunctions() {
  if (junctions_.empty()) return;
  for (const auto& [circuit, first, path, start, call, groups] : placements_) {
    if (circuit->begin != kNoNode) {
      feed(first + circuit->begin, start.anchor, ticksIn(start.offset, grid.ticksPerStep()), 1);
    }
    forEachWire(*circuit, [&, first = first](const Wire& wire, Span) {
      if (isJunction(first + wire.to))
        feed(first + wire.to, first + wire.from, grid.ticksIn(wire.delay), wire.weight);
    });
  }
  terms_.reserve(feeds_.size());
}

void Flattener::addSynapses(const Placement& placement) {
  Network& network = program.network;
  const Circuit& circuit = *placement.circuit;
  const bool tracked = !circuit.tunableUses.empty() || !circuit.ruleUses.empty();
  std::vector<SynapseId> synapseOfWire;
  const auto add = [&](llvm::ArrayRef<Wire> wires) {
    if (!tracked && areSynapsesAlready(placement, wires)) {
      copyWires(placement.first, wires);
    } else {
      for (const Wire& wire : wires) {
        const SynapseId synapse = addPaths(placement.first, wire);
        if (tracked) synapseOfWire.push_back(synapse);
      }
    }
  };
  const bool spends = spendsWires_ && &circuit == &top_;
  const Wire* unspent = circuit.wires.data();
  forEachStatement(circuit, [&](llvm::ArrayRef<Wire> wires, Span span) {
    constexpr ptrdiff_t kWiresAtOnce = 1 << 21;
    const auto first = SynapseId(network.synapses.size());
    for (size_t done = 0; done < wires.size(); done += kWiresAtOnce) {
      const llvm::ArrayRef<Wire> piece = wires.drop_front(done).take_front(kWiresAtOnce);
      add(piece);
      if (spends && piece.end() - unspent >= kWiresAtOnce)
        releasePages(std::as_bytes(std::span(std::exchange(unspent, piece.end()), piece.end())));
    }
    if (network.synapses.size() > first) network.synapseSpans.push_back({first, locate(span)});
  });
  addTunables(placement, synapseOfWire);
  addPlasticity(placement, synapseOfWire);
}

bool Flattener::areSynapsesAlready(const Placement& placement, llvm::ArrayRef<Wire> wires) const {
  const auto needsPaths = [&](size_t i) {
    return isJunction(placement.first + wires[i].from) || isJunction(placement.first + wires[i].to);
  };
  return placement.circuit->hasWholeDelays && grid.ticksPerStep() == 1 &&
         (junctions_.empty() || findFirst(wires.size(), needsPaths) == wires.size());
}

void Flattener::copyWires(NodeId first, llvm::ArrayRef<Wire> wires) {
  Buffer<Synapse>& synapses = program.network.synapses;
  if (synapses.size() + wires.size() > kMaxSynapses) refuseSynapses();
  appendEach(
      synapses, wires.size(), [](size_t) { return true; },
      [&](size_t i) {
        const Wire& wire = wires[i];
        return Synapse{NeuronId{numbers_[first + wire.from]}, targetAt(first + wire.to),
                       wire.weight, grid.ticksIn(wire.delay)};
      });
}

SynapseId Flattener::addPaths(NodeId first, const Wire& wire) {
  if (isJunction(first + wire.to)) return kNoSynapse;
  Buffer<Synapse>& synapses = program.network.synapses;
  const NeuronId post = targetAt(first + wire.to);
  const Tick delay = grid.ticksIn(wire.delay);
  const llvm::ArrayRef<Term> terms = termsOf(first + wire.from);
  for (const Term& term : terms) {
    if (term.lag + delay >= kNever || synapses.size() >= kMaxSynapses) refuseSynapses();
    synapses.push_back({term.neuron, post, term.weight * wire.weight, term.lag + delay});
  }
  return terms.size() == 1 && terms.front().weight == 1 ? SynapseId(synapses.size() - 1)
                                                        : kNoSynapse;
}

inline NeuronId Flattener::targetAt(uint32_t node) const {
  const NeuronId neuron{numbers_[node]};
  if (!top_.inputs.empty() && program.network.neurons[neuron].isInput)
    refuseTarget(program, neuron);
  return neuron;
}

void Flattener::addTunables(const Placement& placement, llvm::ArrayRef<SynapseId> synapseOfWire) {
  for (const TunableUse& use : placement.circuit->tunableUses) {
    TunableSites& sites = tunables[use.tunable.get()];
    sites.tunable = use.tunable;
    sites.ofElement.resize(use.tunable->values->size());
    for (int64_t i = 0; i < use.elements->size(); ++i) {
      const uint32_t index = use.field == Tunable::Field::Weight
                                 ? checkedSynapse(synapseOfWire[use.first + i], use.span)
                                 : numbers_[placement.first + use.first + i];
      sites.ofElement[use.elements->words[i]].push_back(TunableId(program.network.tunables.size()));
      program.network.tunables.push_back({use.field, index, use.tunable->min, use.tunable->max});
    }
  }
}

void Flattener::addPlasticity(const Placement& placement, llvm::ArrayRef<SynapseId> synapseOfWire) {
  for (const RuleUse& use : placement.circuit->ruleUses) {
    Plasticity plasticity = use.rule->plasticity;
    plasticity.location = locate(use.span);
    for (const SynapseId synapse : synapseOfWire.slice(use.first, sizeOf(use.shape))) {
      plasticity.synapses.push_back(checkedSynapse(synapse, use.span));
    }
    LearningSites& sites = learning[use.rule.get()];
    llvm::append_range(sites.synapses, plasticity.synapses);
    sites.shape = sites.synapses.size() == plasticity.synapses.size()
                      ? use.shape
                      : Shape{std::ssize(sites.synapses)};
    program.network.plasticity.push_back(std::move(plasticity));
  }
}

void Flattener::addStops() {
  Manifest& manifest = program.manifest;
  if (top_.stopAfter) {
    const double ticks = grid.ticksBefore(*top_.stopAfter);
    manifest.stopAfter = ticks < 0x1p62 ? static_cast<Tick>(ticks) : kNever - 1;
  }
  for (const Placement& placement : placements_) {
    for (const NodeId node : placement.circuit->stopWhen) {
      for (const Term term : termsOf(placement.first + node).vec()) {
        if (term.lag == 0) {
          manifest.stopWhen.push_back(term.neuron);
          continue;
        }
        // The stop is due later than the neuron fires, so it needs a neuron of its own.
        const NeuronId relay =
            addGroup(program, {.name = placement.path + "stop", .location = locate(placement.call)},
                     {.decay = 1})
                .first;
        program.network.synapses.push_back({term.neuron, relay, 1, term.lag});
        manifest.stopWhen.push_back(relay);
      }
    }
  }
}

void Flattener::findLateStarts() {
  for (const Placement& placement : placements_) {
    if (!placement.circuit->restless || placement.start == Time()) continue;
    locating(placement.call, [&] {
      const Moment start = momentOf(placement.start);
      lateStarts.push_back({placement.path,
                            {start.anchor == kNoNeuron ? origin() : start.anchor, start.offset},
                            placement.groups,
                            locate(placement.call)});
    });
  }
}

LocationId Flattener::locate(Span span) {
  std::vector<Location>& table = program.manifest.origins.locations;
  const auto [entry, added] = locations_.try_emplace(span, LocationId(table.size()));
  if (added) table.push_back(span.location());
  return entry->second;
}

}  // namespace spk
