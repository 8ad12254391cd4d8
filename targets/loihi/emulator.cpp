#include "targets/loihi/emulator.h"

#include <algorithm>

namespace spk::loihi {
namespace {

/// A block for each thread, unless that would make them too small to share out.
std::vector<std::unique_ptr<Cores>> makeBlocks(const Circuit& circuit, std::span<Activity> activity,
                                               size_t threads, Overflow overflow) {
  constexpr size_t kLeastCompartments = 1024;
  const size_t cores = activity.size();
  const size_t count =
      std::max<size_t>(std::min({threads, cores, circuit.compartments() / kLeastCompartments}), 1);
  std::vector<std::unique_ptr<Cores>> blocks;
  for (size_t block = 0; block < count; ++block) {
    blocks.push_back(std::make_unique<Cores>(circuit, block * cores / count,
                                             (block + 1) * cores / count, activity, overflow));
  }
  return blocks;
}

std::vector<Kernel*> kernelsOf(std::span<const std::unique_ptr<Cores>> blocks) {
  std::vector<Kernel*> kernels;
  for (const auto& block : blocks) kernels.push_back(block.get());
  return kernels;
}

}  // namespace

Emulator::Emulator(const Configuration& configuration, uint32_t neurons, const Origins& origins,
                   int threads, Overflow overflow)
    : origins_(origins),
      circuit_(configuration, neurons),
      activity_(configuration.cores.size()),
      blocks_(makeBlocks(circuit_, activity_, threads, overflow)),
      driver_(kernelsOf(blocks_), threads),
      costs_(circuit_, activity_) {
  for (uint32_t core = 0; core < configuration.cores.size(); ++core) {
    for (const Slot& slot : configuration.cores[core].slots) {
      slots_.emplace(slot.registerId, std::pair(core, slot));
    }
    for (const auto [cx, neverBias] : configuration.cores[core].coins) {
      neverBiases_[circuit_.firstCompartment[core] + cx] = neverBias;
    }
  }
}

void Emulator::reset(const RunKey& key) {
  driver_.reset(key);
  costs_.reset();
}

void Emulator::inject(std::span<const Spike> spikes) {
  // Inputs are senders in the order of their neurons, so the spikes stay sorted.
  std::vector<Spike> sent;
  for (const auto& [tick, neuron] : spikes)
    sent.push_back({tick, NeuronId{circuit_.senderOf[neuron]}});
  driver_.inject(sent);
}

void Emulator::advance(Tick until, SpikeSink& sink) {
  sink_ = &sink;
  if (driver_.advance(until, *this) == Halt::Silent) driver_.idleUntil(until);
}

bool Emulator::onSpikes(Tick tick, std::span<const NeuronId> senders) {
  // Which ticks without spikes the driver reports depends on the wall clock.
  if (!senders.empty()) costs_.add(tick, senders);
  fired_.clear();
  for (const NeuronId sender : senders) fired_.push_back(circuit_.neuronOf[sender]);
  return sink_->onSpikes(tick, fired_);
}

Cores& Emulator::blockOf(uint32_t compartment) const {
  return **std::ranges::find_if(blocks_,
                                [&](const auto& block) { return block->holds(compartment); });
}

void Emulator::write(mapping::RegisterId target, int64_t value) {
  for (auto [entry, end] = slots_.equal_range(target); entry != end; ++entry) {
    const auto& [core, slot] = entry->second;
    circuit_.write(core, slot, value);
    if (slot.field == Slot::kWgt) continue;
    const uint32_t compartment = circuit_.firstCompartment[core] + slot.index;
    blockOf(compartment).wake(compartment, now());
  }
}

CxState Emulator::state(NeuronId neuron) const {
  const uint32_t compartment = circuit_.senderOf[neuron];
  return blockOf(compartment).state(compartment, now());
}

Emulator::Voltage Emulator::voltage(NeuronId neuron) {
  const uint32_t compartment = circuit_.senderOf[neuron];
  const Core& core = circuit_.configuration.cores[circuit_.coreOf(compartment)];
  const int32_t level = core.dendriteSharedCfg.dsOffset == 0 ? state(neuron).u : state(neuron).v;
  return {level / kUnit, static_cast<double>(level % kUnit) / kUnit,
          blockOf(compartment).wasClamped(compartment)};
}

bool Emulator::coinAgrees(NeuronId neuron, Tick tick) const {
  const uint32_t compartment = circuit_.senderOf[neuron];
  const auto neverBias = neverBiases_.find(compartment);
  if (neverBias == neverBiases_.end()) return true;
  const int32_t chance =
      at(circuit_.registers, &BankRegisters::bias, compartment) - neverBias->second;
  return blockOf(compartment).randomByte(compartment, tick) >= mapping::kCertain - chance;
}

}  // namespace spk::loihi
