#include "compiler/passes/lower.h"

#include <algorithm>

#include "compiler/passes/late_start.h"
#include "compiler/passes/optimize.h"
#include "compiler/passes/warnings.h"
#include "compiler/scaffold/deferred.h"
#include "compiler/scaffold/signal.h"
#include "compiler/values/convert.h"
#include "runtime/support/parallel.h"

namespace spk {
namespace {

Value addProbe(Manifest& manifest, Probe probe) {
  manifest.probes.push_back(std::move(probe));
  return make<Deferred>(Deferred::Probed{manifest.probes.size() - 1});
}

class ProbeMaker {
 public:
  ProbeMaker(const Circuit& circuit, Flattener& flat) : circuit_(circuit), flat_(flat) {}

  Value lowerOutput(const Output& output) {
    span_ = output.span;
    try {
      return rewriter_.rewrite(
          mapLeaves(output.value, [&](const Value& leaf) { return shown(leaf); }));
    } catch (Error& error) {
      error.at(span_.location());
      throw;
    }
  }

  /// The signals of a circuit whose nodes begin at `first`, and of all the bricks inside it.
  void collectSignals(const Circuit& circuit, NodeId first, const std::string& path, Time start,
                      std::vector<InnerSignal>& into) {
    for (const InputSite& input : circuit.inputs) {
      if (!input.windowed) continue;
      span_ = input.span;
      into.push_back(
          {input.name, probeOf({input.type, countingArray(input.type.neuronShape(), input.first)},
                               first, start)});
    }
    for (const Output& output : circuit.outputs) {
      span_ = output.span;
      forEachLeaf(output.value, [&](const Value& leaf) {
        const auto* signal = leaf.as<Signal>();
        if (signal && signal->owner == circuit.id)
          into.push_back({path + output.name, probeOf(signal->wirings.front(), first, start)});
      });
    }
    for (const Instance& instance : circuit.instances) {
      collectSignals(*instance.circuit, NodeId{first + instance.first}, path + instance.name + ".",
                     instance.start.placed(first, start), into);
    }
  }

 private:
  /// Plain neurons show their spike times.
  Value shown(const Value& leaf) const {
    if (const auto* array = leaf.as<Array>(); array && array->holdsNeurons()) {
      return make<Deferred>(Deferred::Observation{Probe::Kind::Times, leaf, {}, span_});
    }
    const bool isData =
        !leaf.object() || leaf.as<String>() || leaf.as<Array>() || leaf.as<PerRun>();
    if (isData || leaf.as<Signal>() || leaf.as<Deferred>()) return leaf;
    throw typeError("data, a signal, an observer or a readout", leaf);
  }

  std::optional<Value> probeFor(const Value& leaf) {
    if (const auto* signal = leaf.as<Signal>())
      return addProbe(flat_.program.manifest, probeOf(*signal));
    const auto* observation = deferredAs<Deferred::Observation>(leaf);
    if (!observation) return std::nullopt;
    span_ = observation->span;
    return addProbe(flat_.program.manifest, probeOf(*observation));
  }

  Probe probeOf(const Signal& signal) {
    if (signal.owner != circuit_.id)
      throw Error(Fault::Value, "this signal belongs to another network");
    return probeOf(signal.wirings.front(), NodeId{0}, {});
  }

  Probe probeOf(const Wiring& wiring, NodeId first, Time start) {
    Probe probe{.kind = Probe::Kind::Signal,
                .type = wiring.type,
                .taps = tapsOf(*wiring.nodes, first),
                .start = flat_.momentOf(wiring.start.placed(first, start)),
                .location = flat_.locate(span_)};
    if (wiring.done) probe.done = flat_.momentOf(wiring.done->placed(first, start));
    return probe;
  }

  Probe probeOf(const Signal& signal, const Array& keeps) {
    Probe probe = probeOf(signal);
    for (int64_t i = 0; i < keeps.size(); i += 2)
      probe.keeps.push_back({keeps.real(i), keeps.real(i + 1)});
    return probe;
  }

  Probe probeOf(const Deferred::Observation& observation) {
    if (const auto* keeps = observation.keeps.as<Array>())
      return probeOf(*observation.subject.as<Signal>(), *keeps);
    Probe probe{.kind = observation.kind, .location = flat_.locate(span_)};
    if (observation.kind == Probe::Kind::Weights) {
      const auto sites = flat_.learning.find(observation.subject.object());
      if (sites == flat_.learning.end())
        throw Error(Fault::Value, "no synapse learns by this rule");
      probe.type.shape = sites->second.shape;
      probe.synapses = sites->second.synapses;
      return probe;
    }
    const Array& nodes = *observation.subject.as<Array>();
    probe.type.shape = nodes.shape;
    probe.taps = tapsOf(circuit_.checkOwn(nodes), NodeId{0});
    if (const auto* clock = observation.clock.as<Array>()) {
      const Term source = flat_.sourceOf(circuit_.checkOwn(*clock).words[0]);
      probe.clock = source.neuron;
      requireOnTime(source.lag);
    } else if (!observation.clock.isNull()) {
      probe.period = flat_.grid.ticksIn(toReal(observation.clock));
    }
    if (probe.kind == Probe::Kind::BinnedCount || probe.kind == Probe::Kind::Voltage) {
      for (const Tap& tap : probe.taps) requireOnTime(tap.lag);
    }
    return probe;
  }

  static void requireOnTime(Tick lag) {
    if (lag == 0) return;
    throw Error(Fault::Value, "this observer needs neurons, and was given delayed wires")
        .help("connect them to a population, and observe that");
  }

  Buffer<Tap> tapsOf(const Array& nodes, NodeId first) {
    Buffer<Tap> taps;
    taps.reserve(nodes.size());
    for (uint32_t element = 0; element < nodes.size(); ++element) {
      for (const Term& term : flat_.termsOf(first + nodes.words[element])) {
        taps.push_back({term.neuron, element, term.lag, term.weight});
      }
    }
    return taps;
  }

  const Circuit& circuit_;
  Flattener& flat_;
  Span span_;
  Rewriter rewriter_{[this](const Value& leaf) { return probeFor(leaf); }};
};

void findSelfDriven(Program& program) {
  const Buffer<Neuron>& neurons = program.network.neurons;
  const auto driven = neurons.begin() + findFirst(neurons.size(), [&](size_t i) {
                        return neurons[i].drivesItself();
                      });
  if (driven != neurons.end() && program.network.tunables.empty()) {
    program.manifest.selfDriven = NeuronId(driven - neurons.begin());
  }
}

}  // namespace

Lowered lower(const Circuit& circuit, const Options& options, Console* console) {
  Flattener flat(circuit, !options.keepsSource && !options.inspects);
  ProbeMaker probes(circuit, flat);
  Record::Fields outputs;
  for (const Output& output : circuit.outputs)
    outputs.emplace_back(output.name, probes.lowerOutput(output));

  std::vector<InnerSignal> signals;
  if (options.inspects) probes.collectSignals(circuit, NodeId{0}, "", {}, signals);

  Program& program = flat.program;
  if (flat.grid.ticksPerStep() > 1) checkFitsFineGrid(program, flat.fractionalTime.location());
  if (console) warnOfDeadParts(program, options.stdlib, *console);
  wakeLateBricks(program, flat.lateStarts);
  if (options.optimize && !options.inspects) optimize(program);
  findSelfDriven(program);
  return {std::move(program), recordOf(std::move(outputs)), std::move(flat.tunables),
          std::move(signals)};
}

Lowered lowerImported(Program program) {
  Manifest& manifest = program.manifest;
  Record::Fields times;
  for (uint32_t neuron = 0; neuron < program.network.neurons.size(); ++neuron) {
    times.emplace_back(
        manifest.origins.nameOf(NeuronId{neuron}),
        addProbe(manifest, {.kind = Probe::Kind::Times, .taps = {{NeuronId{neuron}, 0}}}));
  }
  findSelfDriven(program);
  return {std::move(program), recordOf({{"times", recordOf(std::move(times))}})};
}

}  // namespace spk
