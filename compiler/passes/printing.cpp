#include "compiler/passes/printing.h"

namespace spk {
namespace {

std::string settingsOf(const Neuron& neuron) {
  std::string text;
  const auto show = [&](std::string_view name, double value, double usual) {
    if (value != usual) text += fmt::format(" {}={}", name, value);
  };
  show("threshold", neuron.threshold, 0);
  show("decay", neuron.decay, 0);
  show("bias", neuron.bias, 0);
  if (neuron.subtracts) text += fmt::format(" reset=subtract({})", neuron.reset);
  if (!neuron.subtracts) show("reset", neuron.reset, 0);
  show("initial", neuron.initial, 0);
  show("p", neuron.p, 1);
  show("current_decay", neuron.currentDecay, 1);
  return text;
}

}  // namespace

void printNetwork(const Program& program, llvm::raw_ostream& out) {
  const Network& network = program.network;
  const Origins& origins = program.manifest.origins;
  for (const Group& group : origins.groups) {
    const std::string place = origins[group.location].brief();
    if (!place.empty()) out << "# " << place << '\n';
    for (uint32_t id = group.first; id < group.first + group.count; ++id) {
      const Neuron& neuron = network.neurons[id];
      out << (neuron.isInput ? "input " : "neuron ") << origins.nameOf(NeuronId{id})
          << (neuron.isInput ? "" : settingsOf(neuron)) << '\n';
    }
  }
  for (const Synapse& synapse : network.synapses) {
    out << fmt::format(
        "synapse {} -> {} weight={} delay={}\n", origins.nameOf(synapse.pre),
        origins.nameOf(synapse.post), synapse.weight,
        static_cast<double>(synapse.delay) / static_cast<double>(network.ticksPerStep));
  }
}

}  // namespace spk
