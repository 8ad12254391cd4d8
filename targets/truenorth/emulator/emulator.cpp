#include "targets/truenorth/emulator/emulator.h"

#include <llvm/Support/MathExtras.h>

namespace spk::truenorth {
namespace {

/// Fewer cores than this are not worth a thread of their own.
constexpr size_t kLeastCoresInBlock = 16;

Buffer<Route> routesOf(const Model& model, std::span<const Site> sites) {
  Buffer<Route> routes(model.neuronSlots(), Route());
  for (size_t id = 0; id < routes.size(); ++id) {
    const CoreNeuron& neuron = model[NeuronId(id)];
    if (!neuron.reachesCore()) continue;
    routes[id] = {axonAt(neuron.destCore, neuron.destAxon), neuron.delay,
                  static_cast<uint16_t>(sites[id / kCoreSize].hopsTo(sites[neuron.destCore]))};
  }
  return routes;
}

}  // namespace

Emulator::Emulator(const Model& model, const Chip& chip, std::span<const Site> sites,
                   EmulatorOptions options)
    : model_(model),
      chip_(chip),
      options_(std::move(options)),
      routes_(routesOf(model, sites)),
      coresInBlock_(std::max<size_t>(
          llvm::divideCeil(model.cores.size(), std::max(options_.threads, 1)), kLeastCoresInBlock)),
      driver_(makeBlocks(), options_.threads) {}

std::vector<Kernel*> Emulator::makeBlocks() {
  std::vector<Kernel*> kernels;
  for (size_t first = 0; first < model_.cores.size(); first += coresInBlock_) {
    const size_t count = std::min(coresInBlock_, model_.cores.size() - first);
    blocks_.push_back(std::make_unique<Block>(model_, routes_, options_, first, count));
    kernels.push_back(blocks_.back().get());
  }
  return kernels;
}

void Emulator::inject(std::span<const Stimulus> spikes) {
  std::vector<Spike> sent;
  sent.reserve(spikes.size());
  for (const auto& [tick, axon] : spikes) sent.push_back({tick, NeuronId(routes_.size() + axon)});
  driver_.inject(sent);
}

void Emulator::edit(NeuronId neuron, llvm::function_ref<void(NeuronType&)> change) {
  NeuronType type = blockOf(neuron).typeOf(neuron);
  change(type);
  blockOf(neuron).setType(neuron, type, now());
}

Activity Emulator::activity() const {
  Activity total;
  for (const auto& block : blocks_) {
    total.synapticEvents += block->activity().synapticEvents;
    total.hops += block->activity().hops;
  }
  return total;
}

ChipCost Emulator::cost(Tick ticks) const {
  const auto [synapticEvents, hops] = activity();
  const double seconds = ticks * chip_.tickSeconds;
  return {seconds, seconds * chip_.idleWatts * chip_.chipsFor(model_.cores.size()) +
                       synapticEvents * chip_.synapticEventJoules + hops * chip_.hopJoules};
}

}  // namespace spk::truenorth
