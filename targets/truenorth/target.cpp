#include "targets/truenorth/target.h"

#include <algorithm>

#include "targets/mapping/resources.h"
#include "targets/truenorth/compiled.h"

namespace spk::truenorth {
namespace {

constexpr std::string_view kName = "truenorth";

std::vector<mapping::Resource> resourcesOf(const Compiled& compiled) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  std::vector<int> axonsInUse(model.cores.size());
  for (const InputPin& pin : ports.inputs) ++axonsInUse[pin.axon / kCoreSize];
  mapping::Resource neurons{"neurons"};
  mapping::Resource synapses{"synapses"};
  for (const Core& core : model.cores) {
    neurons.addCore(std::ranges::count_if(core.neurons, &CoreNeuron::used), chip.neurons);
    synapses.addCore(core.crossbar.synapseCount(), chip.axons * chip.neurons);
    for (const CoreNeuron& neuron : core.neurons) {
      if (neuron.destCore >= 0) ++axonsInUse[neuron.destCore];
    }
  }
  mapping::Resource axons{"axons"};
  for (const int count : axonsInUse) axons.addCore(count, chip.axons);
  return {{"chips", chip.chipsFor(model.cores.size()), chip.chips},
          {"cores", std::ssize(model.cores), chip.chips * chip.coresOnChip()},
          neurons,
          axons,
          synapses,
          {"input pins", std::ssize(ports.inputs), axons.available},
          {"output pins", std::ssize(ports.outputs), neurons.available}};
}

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

void printCores(const Compiled& compiled, llvm::raw_ostream& out) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  llvm::DenseMap<uint32_t, NeuronId> sourceOf;
  for (uint32_t id = 0; id < manifest.origins.neuronCount(); ++id) {
    if (ports.neuronOf[id] != kNoNeuron) sourceOf[ports.neuronOf[id]] = NeuronId{id};
  }
  for (size_t index = 0; index < model.cores.size(); ++index) {
    const Core& core = model.cores[index];
    out << fmt::format("core {} at ({}, {}), of {}\n", index, sites[index].x, sites[index].y,
                       core.corelet.name);
    for (int n = 0; n < kCoreSize; ++n) {
      if (!core.neurons[n].used()) continue;
      const auto source = sourceOf.find(neuronAt(index, n));
      out << fmt::format(
          "  {:>3} {}: {}\n", n,
          source == sourceOf.end() ? "copy or helper" : manifest.origins.nameOf(source->second),
          describe(core.neurons[n], model.types[core.neurons[n].type]));
    }
  }
}

class TrueNorthImage final : public Image {
 public:
  explicit TrueNorthImage(Compiled compiled) : compiled_(std::move(compiled)) {}

  const Manifest& manifest() const override { return compiled_.manifest; }

  ImageSummary summary() const override {
    const auto& [chip, model, sites, ports, map, manifest] = compiled_;
    return {.target = std::string(kName),
            .neurons = model.neuronCount(),
            .synapses = model.synapseCount(),
            .cores = model.cores.size(),
            .chips = static_cast<uint64_t>(chip.chipsFor(model.cores.size())),
            .timeScale = map.time.scale * manifest.ticksPerStep,
            .exact = !map.rounded && !map.draws,
            .sourceSynapses = map.sourceSynapses()};
  }

  std::unique_ptr<Machine> boot(int threads) const override {
    return truenorth::boot(compiled_, threads);
  }
  void write(const std::filesystem::path& path) const override { writeImage(compiled_, path); }

  void report(llvm::raw_ostream& out) const override {
    mapping::printReport(resourcesOf(compiled_), compiled_.map, out);
  }

  bool emit(std::string_view form, llvm::raw_ostream& out) const override {
    if (form != "mapped") return false;
    printCores(compiled_, out);
    return true;
  }

 private:
  Compiled compiled_;
};

class TrueNorthTarget final : public Target {
 public:
  std::string_view name() const override { return kName; }

  std::unique_ptr<Image> compile(Program program, const TargetOptions& options,
                                 Console& console) const override {
    return std::make_unique<TrueNorthImage>(lower(std::move(program), options, console));
  }

  bool recognizes(const std::filesystem::path& path) const override {
    std::error_code ignored;
    return exists(path / kModelFile, ignored) || exists(path / kManifestFile, ignored);
  }

  std::unique_ptr<Image> open(const std::filesystem::path& path) const override {
    return std::make_unique<TrueNorthImage>(readImage(path));
  }
};

}  // namespace

const Target& target() {
  static const TrueNorthTarget kTarget;
  return kTarget;
}

}  // namespace spk::truenorth
