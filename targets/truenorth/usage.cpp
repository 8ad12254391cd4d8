#include "targets/truenorth/usage.h"

#include <map>

namespace spk::truenorth {
namespace {

using CoreResources = std::array<mapping::Resource, 3>;

std::vector<CoreResources> resourcesOfCores(const Compiled& compiled) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  std::vector<int> axons(model.cores.size());
  for (const InputPin& pin : ports.inputs) ++axons[pin.axon / kCoreSize];
  for (const Core& core : model.cores) {
    for (const CoreNeuron& neuron : core.neurons) {
      if (neuron.reachesCore()) ++axons[neuron.destCore];
    }
  }
  std::vector<CoreResources> cores;
  for (const Core& core : model.cores) {
    cores.push_back({{{"neurons", core.neuronCount(), chip.neurons},
                      {"axons", axons[cores.size()], chip.axons},
                      {"synapses", core.crossbar.synapseCount(), chip.axons * chip.neurons}}});
  }
  return cores;
}

}  // namespace

std::vector<mapping::Resource> resourcesOf(const Compiled& compiled) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  CoreResources totals = {{{"neurons"}, {"axons"}, {"synapses"}}};
  for (const CoreResources& core : resourcesOfCores(compiled)) {
    for (auto [total, part] : llvm::zip(totals, core)) total.addCore(part.used, part.available);
  }
  const auto& [neurons, axons, synapses] = totals;
  return {{"chips", chip.chipsFor(model.cores.size()), chip.chips},
          {"cores", std::ssize(model.cores), chip.coresOnBoard()},
          neurons,
          axons,
          synapses,
          {"input pins", std::ssize(ports.inputs), axons.available},
          {"output pins", std::ssize(ports.outputs), neurons.available}};
}

std::vector<CoreUse> useOfCores(const Compiled& compiled) {
  const int side = compiled.chip.meshSide;
  const auto chipOf = [&](Site site) { return std::pair(site.y / side, site.x / side); };
  std::map<std::pair<int, int>, int> chips;
  for (const Site site : compiled.sites) chips.try_emplace(chipOf(site));
  for (int number = 0; auto& chip : chips) chip.second = number++;

  std::vector<CoreUse> cores;
  for (const CoreResources& resources : resourcesOfCores(compiled)) {
    const Site site = compiled.sites[cores.size()];
    cores.push_back({chips[chipOf(site)], site.x % side, site.y % side});
    for (const mapping::Resource& it : resources) {
      cores.back().shares.emplace_back(it.name, static_cast<double>(it.used) / it.available);
    }
  }
  return cores;
}

CostBreakdown breakDown(const Compiled& compiled, std::span<const uint64_t> spikes,
                        std::vector<uint64_t> arrivals, Tick ticks) {
  const Chip& chip = compiled.chip;
  const Model& model = compiled.model;
  const Origins& origins = compiled.manifest.origins;
  CostBreakdown costs{std::vector<CostBreakdown::Core>(model.cores.size()),
                      std::vector<ChipCost>(origins.groups.size())};
  const auto groupOf = [&](NeuronId neuron) -> ChipCost& {
    return costs.groups[&origins.groupOf(compiled.ports.ownerOf[neuron]) - origins.groups.data()];
  };
  const auto charge = [&](NeuronId neuron, double joules) {
    costs.cores[neuron / kCoreSize].joules += joules;
    groupOf(neuron).joules += joules;
  };

  const size_t slots = model.neuronSlots();
  for (NeuronId id{}; id < slots; id = NeuronId{id + 1}) {
    const CoreNeuron& neuron = model[id];
    if (!neuron.used()) continue;
    // A core sweeps all its neurons once in each tick.
    groupOf(id).seconds += ticks * chip.tickSeconds / chip.neurons;
    if (neuron.reachesCore() || neuron.isOutput())
      costs.cores[id / kCoreSize].messages += spikes[id];
    if (!neuron.reachesCore()) continue;
    arrivals[axonAt(neuron.destCore, neuron.destAxon)] += spikes[id];
    const int hops = compiled.sites[id / kCoreSize].hopsTo(compiled.sites[neuron.destCore]);
    charge(id, chip.hopJoules * spikes[id] * hops);
  }
  for (size_t axon = 0; axon < slots; ++axon) {
    const size_t core = axon / kCoreSize;
    model.cores[core].crossbar.rows[axon % kCoreSize].forEach([&](int n) {
      if (!model.cores[core].neurons[n].used()) return;
      costs.cores[core].synapticEvents += arrivals[axon];
      charge(neuronAt(core, n), chip.synapticEventJoules * arrivals[axon]);
    });
  }
  return costs;
}

}  // namespace spk::truenorth
