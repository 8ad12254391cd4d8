#include "targets/truenorth/emulator/block.h"

#include <algorithm>

namespace spk::truenorth {

/// A core's random numbers for one tick. IBM's generator is not public, so only their
/// distribution is the chip's.
class Block::Dice {
 public:
  Dice(DrawKey key, uint32_t seed, Tick tick)
      : key_(key),
        counter_{{0, seed, static_cast<uint32_t>(tick), static_cast<uint32_t>(tick >> 32)}} {}

  int32_t roll(int32_t mask) {
    if (left_ == 0) {
      bits_ = r123::Philox4x32()(counter_.incr(), key_);
      left_ = bits_.size();
    }
    return bits_[--left_] & mask;
  }
  int32_t roll(Amount amount) { return amount.magnitude >= roll(0xFF) ? amount.sign : 0; }

 private:
  DrawKey key_;
  r123::Philox4x32::ctr_type counter_;
  r123::Philox4x32::ctr_type bits_{};
  size_t left_ = 0;
};

Block::Block(const Model& model, std::span<const Route> routes, const EmulatorOptions& options,
             uint32_t firstCore, uint32_t coreCount)
    : model_(model),
      routes_(routes),
      options_(options),
      firstCore_(firstCore),
      states_(coreCount),
      schedules_(coreCount),
      arrivals_(kSlots * coreCount),
      dueWords_((coreCount + 63) / 64),
      due_(kSlots * dueWords_) {
  for (uint32_t core = 0; core < coreCount; ++core) load(core);
}

void Block::load(uint32_t core) {
  const Core& source = model_.cores[firstCore_ + core];
  CoreState& state = states_[core] = {.crossbar = &source.crossbar};
  state.threshold.fill(1);
  for (int n = 0; n < kCoreSize; ++n) {
    if (!source.neurons[n].used()) continue;
    const NeuronType& type = model_.types[source.neurons[n].type];
    const bool irregular =
        type.leak.stochastic || std::ranges::any_of(type.weights, &Amount::stochastic);
    const bool guarded = options_.guardsRange && type.floor == kMaxThreshold;
    const bool saturates = type.saturates && !irregular && !guarded;
    for (int g = 0; g < kAxonTypes; ++g) {
      state.weights[g][n] = type.weights[g].stochastic ? 0 : type.weights[g].value();
    }
    state.leak[n] = irregular ? 0 : type.leak.value();
    state.threshold[n] = type.threshold;
    state.floor[n] = -type.floor;
    state.flags[n] = (type.leakReversal ? CoreState::LeakReversal : 0) |
                     (saturates ? CoreState::Saturates : 0) |
                     (irregular ? CoreState::Irregular : 0);
    state.width = n + 1;
    schedules_[core].drifts |=
        state.leak[n] > 0 || (state.leak[n] < 0 && (!saturates || type.threshold == 0));
  }
}

void Block::reset(const RunKey& key) {
  key_ = drawKeyOf(key);
  std::ranges::fill(arrivals_, CoreBits());
  std::ranges::fill(due_, 0);
  busySlots_ = 0;
  alarms_ = {};
  restless_.clear();
  activity_ = {};
  for (uint32_t core = 0; core < states_.size(); ++core) {
    const auto& neurons = model_.cores[firstCore_ + core].neurons;
    for (int n = 0; n < states_[core].width; ++n) {
      states_[core].potential[n] = model_.types[neurons[n].type].initial;
      states_[core].flags[n] &= ~(CoreState::Raised | CoreState::Lowered);
    }
    schedules_[core] = {.drifts = schedules_[core].drifts};
    wake(core, 0);
  }
}

inline void Block::wake(uint32_t core, Tick tick) {
  dueAt(tick)[core / 64] |= uint64_t{1} << (core % 64);
  busySlots_ |= 1 << (tick % kSlots);
}

void Block::setAlarm(uint32_t core, Tick now) {
  const Tick quiet = quietTicks(states_[core]);
  if (quiet < kMaxDelay) return wake(core, now + quiet);
  const Tick alarm = std::min(now + quiet, kNever);
  if (std::exchange(schedules_[core].alarm, alarm) != alarm && alarm < kNever) {
    alarms_.emplace(alarm, core);
  }
}

Tick Block::nextEvent(Tick now) {
  for (const uint32_t core : restless_) {
    if ((dueAt(now)[core / 64] >> (core % 64) & 1) == 0) setAlarm(core, now);
  }
  restless_.clear();
  while (!alarms_.empty()) {
    const auto [tick, core] = alarms_.top();
    const bool stale = schedules_[core].alarm != tick;
    if (!stale && tick > now) break;
    if (!stale) wake(core, now);
    alarms_.pop();
  }
  const Tick alarm = alarms_.empty() ? kNever : alarms_.top().first;
  if (busySlots_ == 0) return alarm;
  return std::min(alarm, now + std::countr_zero(std::rotr(busySlots_, now % kSlots)));
}

std::span<const NeuronId> Block::update(Tick tick) {
  fired_.clear();
  uint64_t* due = dueAt(tick);
  for (size_t w = 0; w < dueWords_; ++w) {
    for (; due[w] != 0; due[w] &= due[w] - 1) runCore(w * 64 + std::countr_zero(due[w]), tick);
  }
  busySlots_ &= ~(1 << (tick % kSlots));
  return fired_;
}

void Block::runCore(uint32_t core, Tick tick) {
  CoreState& state = states_[core];
  Schedule& schedule = schedules_[core];
  const CoreBits axons = std::exchange(arrivalsAt(tick, core), {});
  std::array<int32_t, 2 * kCoreSize> unsettled;
  const Integration done = integrate(state, tick - schedule.next, axons, unsettled.data());
  schedule.next = tick + 1;
  activity_.synapticEvents += done.synapticEvents;

  bool restless = schedule.drifts;
  Dice dice(key_, model_.cores[firstCore_ + core].seed, tick);
  for (const int n : std::span(unsettled).first(done.unsettled)) {
    if (settle(core, n, tick, axons, dice)) fired_.push_back(neuronAt(firstCore_ + core, n));
    restless |= state.potential[n] >= state.threshold[n] || state.potential[n] < state.floor[n] ||
                state.flags[n] >= CoreState::Irregular;
  }
  if (restless) restless_.push_back(core);
}

int32_t Block::stochasticInput(const NeuronType& type, uint32_t core, int index,
                               const CoreBits& axons, Dice& dice) const {
  const Crossbar& crossbar = *states_[core].crossbar;
  int32_t sum = 0;
  axons.forEach([&](int axon) {
    const Amount weight = type.weights[crossbar.axonTypes[axon]];
    if (weight.stochastic && crossbar.rows[axon][index]) sum += dice.roll(weight);
  });
  return sum;
}

/// Finishes one neuron's tick: whatever is random, the thresholds and the reset. True if it fires.
inline bool Block::settle(uint32_t core, int index, Tick tick, const CoreBits& axons, Dice& dice) {
  const NeuronId id = neuronAt(firstCore_ + core, index);
  const NeuronType& type = model_.types[model_[id].type];
  uint8_t& flags = states_[core].flags[index];
  int32_t& v = states_[core].potential[index];
  if (flags & CoreState::Irregular) {
    v += stochasticInput(type, core, index, axons, dice);
    const int32_t leak = type.leak.stochastic ? dice.roll(type.leak) : type.leak.value();
    v = type.leakReversal ? ((v > 0) - (v < 0)) * std::max(std::abs(v) + leak, 0) : v + leak;
  }
  if (options_.guardsRange && v > kMaxPotential) flags |= CoreState::Lowered;
  v = std::clamp(v, -kMaxPotential, kMaxPotential);

  int32_t noise = 0;
  if (type.noiseBits > 0) {
    noise =
        options_.thresholdNoise ? options_.thresholdNoise(id, tick) : dice.roll(type.noiseMask());
  }
  const int32_t threshold = states_[core].threshold[index];
  if (v >= threshold + noise) {
    if (flags & CoreState::Raised) throw Overflow(id, tick);
    switch (type.resetMode) {
      case ResetMode::Normal: v = type.reset(); break;
      case ResetMode::Linear: v -= threshold + noise; break;
      case ResetMode::None: v = std::min(v, threshold + type.noiseMask()); break;
    }
    return true;
  }
  if (flags & CoreState::Lowered) throw Overflow(id, tick);
  if (type.saturates) {
    if (options_.guardsRange && v < -kMaxThreshold) flags |= CoreState::Raised;
    v = std::max(v, -type.floor);
  } else if (v < -(type.floor + noise)) {
    if (type.resetMode == ResetMode::Normal) v = -type.reset();
    if (type.resetMode == ResetMode::Linear) v += type.floor + noise;
  }
  return false;
}

void Block::send(Tick tick, std::span<const NeuronId> senders) {
  for (const NeuronId sender : senders) {
    const Route route =
        sender < routes_.size() ? routes_[sender] : Route{AxonId(sender - routes_.size()), 1};
    const uint32_t core = route.axon / kCoreSize - firstCore_;
    if (route.delay == 0 || core >= states_.size()) continue;
    arrivalsAt(tick + route.delay, core).set(route.axon % kCoreSize);
    wake(core, tick + route.delay);
    activity_.hops += route.hops;
  }
}

void Block::setThreshold(NeuronId neuron, int32_t threshold, Tick now) {
  const uint32_t core = neuron / kCoreSize - firstCore_;
  states_[core].threshold[neuron % kCoreSize] = threshold;
  wake(core, now);
}

void Block::setPotential(NeuronId neuron, int32_t potential, Tick now) {
  const uint32_t core = neuron / kCoreSize - firstCore_;
  states_[core].potential[neuron % kCoreSize] = potential;
  wake(core, now);
}

void Block::setSynapse(AxonId axon, int neuron, bool connected) {
  CoreState& state = states_[axon / kCoreSize - firstCore_];
  Crossbar& own = editedCrossbars_.try_emplace(axon / kCoreSize, *state.crossbar).first->second;
  state.crossbar = &own;
  CoreBits& row = own.rows[axon % kCoreSize];
  connected ? row.set(neuron) : row.clear(neuron);
}

}  // namespace spk::truenorth
