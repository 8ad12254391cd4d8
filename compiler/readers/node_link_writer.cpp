// Writes a node or a link on each line. Numbers are written so that they read back exactly.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <utility>

#include "compiler/readers/node_link.h"
#include "compiler/readers/node_link_graph.h"

namespace spk {
namespace {

Error inexpressible(std::string_view what, const Location& where = {}) {
  return Error(Fault::Target, "node-link JSON has no way to say {}", what).at(where);
}

void checkExpressible(const Program& program) {
  const Network& network = program.network;
  const Origins& origins = program.manifest.origins;
  if (network.ticksPerStep != 1) throw inexpressible("that a delay is fractional");
  if (!network.plasticity.empty()) {
    throw inexpressible("that synapses learn", origins[network.plasticity[0].location]);
  }
  if (!network.runInitials.neurons.empty()) {
    throw inexpressible("that initial voltages differ between runs",
                        origins.locationOf(network.runInitials.neurons[0]));
  }
  for (const Input& input : program.manifest.inputs) {
    if (llvm::is_splat(input.trains) || input.trains.empty()) continue;
    throw inexpressible("that an input differs between runs", origins.locationOf(input.first));
  }
  for (uint32_t i = 0; i < network.neurons.size(); ++i) {
    const Neuron& neuron = network.neurons[i];
    if (neuron.isInput || (!neuron.subtracts && neuron.currentDecay == 1)) continue;
    throw inexpressible(neuron.subtracts ? "that a reset subtracts" : "that a current lasts",
                        origins.locationOf(NeuronId{i}));
  }
}

/// As JSON strings. A statement in a loop gives neurons the same name, and ids must differ.
std::vector<std::string> distinctIds(const Program& program) {
  std::vector<std::string> ids(program.network.neurons.size());
  llvm::StringSet<> taken;
  for (uint32_t i = 0; i < ids.size(); ++i) {
    std::string name = program.manifest.origins.nameOf(NeuronId{i});
    while (!taken.insert(name).second) name += fmt::format("#{}", i);
    rapidjson::StringBuffer escaped;
    rapidjson::Writer<rapidjson::StringBuffer>(escaped).String(name.data(), name.size());
    ids[i] = escaped.GetString();
  }
  return ids;
}

std::vector<Spike> inputSpikesByNeuron(const Manifest& manifest) {
  std::vector<Spike> spikes;
  for (const Input& input : manifest.inputs) {
    if (!input.trains.empty()) llvm::append_range(spikes, input.trains[0]);
  }
  std::ranges::stable_sort(spikes, {}, &Spike::neuron);
  return spikes;
}

bool hasParallelSynapses(const Network& network) {
  std::vector<uint64_t> pairs;
  pairs.reserve(network.synapses.size());
  for (const Synapse& synapse : network.synapses) {
    pairs.push_back(uint64_t{synapse.pre} << 32 | synapse.post);
  }
  std::ranges::sort(pairs);
  return std::ranges::adjacent_find(pairs) != pairs.end();
}

void writeAttributes(const Neuron& neuron, llvm::raw_ostream& out) {
  out << fmt::format(
      R"("threshold": {}, "decay": {}, "bias": {}, "reset_voltage": {}, "potential": {}, "p": {})",
      neuron.threshold, neuron.decay, neuron.bias, neuron.reset, neuron.initial, neuron.p);
}

void writeNodes(const Program& program, llvm::ArrayRef<std::string> ids, llvm::raw_ostream& out) {
  const std::vector<Spike> spikes = inputSpikesByNeuron(program.manifest);
  llvm::ArrayRef<Spike> unwritten = spikes;
  for (uint32_t i = 0; i < ids.size(); ++i) {
    const Neuron& neuron = program.network.neurons[i];
    out << (i == 0 ? "\n" : ",\n") << R"({"id": )" << ids[i] << R"(, "spk_identity": )"
        << neuron.identity << ", ";
    if (neuron.isInput) {
      out << R"("spike_times": [)";
      const auto own = unwritten.take_while([&](const Spike& spike) { return spike.neuron == i; });
      unwritten = unwritten.drop_front(own.size());
      llvm::interleaveComma(own, out, [&](const Spike& spike) { out << spike.tick; });
      out << ']';
    } else {
      writeAttributes(neuron, out);
    }
    out << '}';
  }
}

}  // namespace

void writeNodeLink(const Program& program, llvm::raw_ostream& out) {
  checkExpressible(program);
  const std::vector<std::string> ids = distinctIds(program);
  out << fmt::format(R"({{"directed": true, "multigraph": {}, "graph": {{"{}": {}}},)",
                     hasParallelSynapses(program.network), kNodeLinkVersionKey, kNodeLinkVersion)
      << "\n\"nodes\": [";
  writeNodes(program, ids, out);
  out << "\n],\n\"links\": [";
  const char* separator = "\n";
  for (const Synapse& synapse : program.network.synapses) {
    out << std::exchange(separator, ",\n")
        << fmt::format(R"({{"source": {}, "target": {}, "weight": {}, "delay": {}}})",
                       ids[synapse.pre], ids[synapse.post], synapse.weight, synapse.delay);
  }
  out << "\n]}\n";
}

}  // namespace spk
