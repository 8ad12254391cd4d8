// Prints the cores for `--emit=mapped`.
#include "targets/truenorth/compiled.h"

namespace spk::truenorth {
namespace {

std::string describe(const CoreNeuron& neuron, const NeuronType& type) {
  const auto& [a, b, c, d] = type.weights;
  const std::string to =
      neuron.isOutput() ? fmt::format("pin {}", neuron.pin())
      : neuron.destCore < 0
          ? "nothing"
          : fmt::format("core {} axon {} delay {}", neuron.destCore, neuron.destAxon, neuron.delay);
  return fmt::format("weights {} {} {} {}, leak {}{}, alpha {}, beta {}, gamma {}, V {} -> {}",
                     a.value(), b.value(), c.value(), d.value(), type.leak.value(),
                     type.leak.stochastic ? " stochastic"
                     : type.leakReversal  ? " reversed"
                                          : "",
                     type.threshold, type.floor, static_cast<int>(type.resetMode), type.initial,
                     to);
}

}  // namespace

void printCores(const Compiled& compiled, llvm::raw_ostream& out) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  for (size_t index = 0; index < model.cores.size(); ++index) {
    const Core& core = model.cores[index];
    out << fmt::format("core {} at ({}, {}), of {}\n", index, sites[index].x, sites[index].y,
                       core.corelet.name);
    for (int n = 0; n < kCoreSize; ++n) {
      if (!core.neurons[n].used()) continue;
      const NeuronId owner = ports.ownerOf[neuronAt(index, n)];
      const bool itself = ports.neuronOf[owner] == neuronAt(index, n);
      out << fmt::format("  {:>3} {}{}: {}\n", n, itself ? "" : "for ",
                         manifest.origins.nameOf(owner),
                         describe(core.neurons[n], model.types[core.neurons[n].type]));
    }
  }
}

}  // namespace spk::truenorth
