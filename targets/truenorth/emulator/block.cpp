#include "targets/truenorth/emulator/block.h"

#include <algorithm>

namespace spk::truenorth {
namespace {

constexpr size_t kCacheLine = 64;
/// How many spikes ahead `send` fetches what it will need.
constexpr size_t kSpikesAhead = 24;
/// When more cores than this run, the next is fetched while one is worked on.
constexpr size_t kCoresInCache = 128;

template <typename T>
void prefetch(const T& object) {
  for (size_t offset = 0; offset < sizeof(T); offset += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + offset);
    asm volatile("");  // GCC drops a function that only prefetches.
  }
}

/// Most spikes need only the rows that are in the cache already. False leaves it to `settle`.
bool firesPlainly(CoreState& state, int n) {
  int32_t& v = state.potential[n];
  if (state.flags[n] >= CoreState::Special || v < state.threshold[n] || v > kMaxPotential)
    return false;
  v = state.flags[n] & CoreState::Subtracts ? v - state.threshold[n] : 0;
  return true;
}

}  // namespace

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
      initials_(coreCount, CoreState::Row<int32_t>()),
      schedules_(coreCount),
      arrivals_(kSlots * coreCount),
      dueWords_((coreCount + 63) / 64),
      due_(kSlots * dueWords_) {
  for (uint32_t core = 0; core < coreCount; ++core) {
    const Core& source = model.cores[firstCore + core];
    states_[core] = {.crossbar = &source.crossbar};
    states_[core].threshold.fill(1);
    for (int n = 0; n < kCoreSize; ++n) {
      if (source.neurons[n].used()) load(neuronAt(firstCore + core, n));
    }
  }
}

const NeuronType& Block::typeOf(NeuronId neuron) const {
  const auto edited = editedTypes_.find(neuron);
  return edited != editedTypes_.end() ? edited->second : model_.types[model_[neuron].type];
}

void Block::load(NeuronId neuron) {
  const uint32_t core = localCore(neuron);
  const int n = neuron % kCoreSize;
  const NeuronType& type = typeOf(neuron);
  const bool randomWeights = std::ranges::any_of(type.weights, &Amount::stochastic);
  const bool random = randomWeights || type.leak.stochastic;
  // Short of its threshold, such a neuron ends the tick on its floor, whatever it draws.
  const bool isGate = !randomWeights && type.leak.sign < 0 && type.saturates &&
                      type.threshold == 1 && type.floor == 0 && !type.leakReversal;
  const bool irregular = random && !isGate;
  const bool guarded = options_.guardsRange && type.floor == kMaxThreshold;
  const bool saturates = type.saturates && !irregular && !guarded;
  const bool subtracts = type.resetMode == ResetMode::Linear;
  const bool special = type.noiseBits > 0 || type.resetMode == ResetMode::None || type.reset() != 0;

  CoreState& state = states_[core];
  for (int g = 0; g < kAxonTypes; ++g) {
    state.weights[g][n] = type.weights[g].stochastic ? 0 : type.weights[g].value();
  }
  const int leak = state.leak[n] = random ? 0 : type.leak.value();
  state.threshold[n] = type.threshold;
  state.floor[n] = -type.floor;
  initials_[core][n] = type.initial;
  state.flags[n] &= CoreState::Raised | CoreState::Lowered;
  state.flags[n] |= (type.leakReversal ? CoreState::LeakReversal : 0) |
                    (saturates ? CoreState::Saturates : 0) | (random ? CoreState::Random : 0) |
                    (irregular ? CoreState::Irregular : 0) |
                    (subtracts ? CoreState::Subtracts : 0) | (special ? CoreState::Special : 0);
  state.width = std::max(state.width, n + 1);
  schedules_[core].drifts |= leak > 0 || (leak < 0 && (!saturates || type.threshold == 0));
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
    states_[core].potential = initials_[core];
    for (uint8_t& flags : states_[core].flags) flags &= ~(CoreState::Raised | CoreState::Lowered);
    schedules_[core] = {.drifts = schedules_[core].drifts};
    wake(core, 0);
  }
}

inline void Block::wake(uint32_t core, Tick tick) {
  dueAt(tick)[core / 64] |= uint64_t{1} << (core % 64);
  busySlots_ |= 1 << slotOf(tick);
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
  return std::min(alarm, now + std::countr_zero(std::rotr(busySlots_, slotOf(now))));
}

std::span<const NeuronId> Block::update(Tick tick) {
  fired_.clear();
  running_.clear();
  uint64_t* due = dueAt(tick);
  for (size_t w = 0; w < dueWords_; ++w) {
    for (; due[w] != 0; due[w] &= due[w] - 1) running_.push_back(w * 64 + std::countr_zero(due[w]));
  }
  for (size_t i = 0; i < running_.size(); ++i) {
    if (running_.size() > kCoresInCache && i + 1 < running_.size()) fetch(running_[i + 1], tick);
    runCore(running_[i], tick);
  }
  busySlots_ &= ~(1 << slotOf(tick));
  return fired_;
}

inline void Block::fetch(uint32_t core, Tick tick) {
  const Crossbar& crossbar = model_.cores[firstCore_ + core].crossbar;
  arrivalsAt(tick, core).forEach([&](int axon) { prefetch(crossbar.rows[axon]); });
  prefetch(crossbar.axonTypes);
  prefetch(states_[core]);
}

inline void Block::catchUp(uint32_t core, Tick now) {
  Schedule& schedule = schedules_[core];
  if (schedule.next == now) return;
  drift(states_[core], now - std::exchange(schedule.next, now));
  schedule.denied = {};
}

void Block::runCore(uint32_t core, Tick tick) {
  CoreState& state = states_[core];
  Schedule& schedule = schedules_[core];
  const CoreBits axons = std::exchange(arrivalsAt(tick, core), {});
  std::array<int32_t, 2 * kCoreSize> unsettled;
  catchUp(core, tick);
  const Integration done = integrate(state, axons, unsettled.data());
  schedule.next = tick + 1;
  schedule.denied = {};
  activity_.synapticEvents += done.synapticEvents;

  bool restless = schedule.drifts;
  Dice dice(key_, model_.cores[firstCore_ + core].seed, tick);
  for (const int n : std::span(unsettled).first(done.unsettled)) {
    if (firesPlainly(state, n) || settle(core, n, tick, axons, dice))
      fired_.push_back(neuronAt(firstCore_ + core, n));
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
  const NeuronType& type = typeOf(id);
  uint8_t& flags = states_[core].flags[index];
  int32_t& v = states_[core].potential[index];
  const bool ready = v >= type.threshold;
  if (flags & CoreState::Random) {
    if (flags & CoreState::Irregular) v += stochasticInput(type, core, index, axons, dice);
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
  const int32_t threshold = type.threshold;
  if (v >= threshold + noise) {
    if (flags & CoreState::Raised) throw Overflow(id, tick);
    switch (type.resetMode) {
      case ResetMode::Normal: v = type.reset(); break;
      case ResetMode::Linear: v -= threshold + noise; break;
      case ResetMode::None: v = std::min(v, threshold + type.noiseMask()); break;
    }
    return true;
  }
  if (ready) schedules_[core].denied.set(index);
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

inline void Block::arrive(AxonId axon, Tick tick) {
  arrivalsAt(tick, localCore(axon)).set(axon % kCoreSize);
  wake(localCore(axon), tick);
}

void Block::sendFromHost(Tick tick, AxonId target) {
  const size_t bundle = target - routes_.size();
  const bool isBundle = target >= routes_.size() && bundle < options_.bundles.size();
  for (const AxonId axon :
       isBundle ? options_.bundles[bundle] : std::span<const AxonId>(&target, 1)) {
    if (localCore(axon) < states_.size()) arrive(axon, tick + 1);
  }
}

void Block::send(Tick tick, std::span<const NeuronId> senders) {
  for (; !senders.empty() && senders.front() >= routes_.size(); senders = senders.subspan(1))
    sendFromHost(tick, AxonId(senders.front() - routes_.size()));

  // Without a branch, many routes are on their way from memory at once.
  inbound_.resize(senders.size());
  size_t count = 0;
  for (const NeuronId sender : senders) {
    const Route route = inbound_[count] = routes_[sender];
    count += static_cast<int>(route.delay != 0) &
             static_cast<int>(localCore(route.axon) < states_.size());
  }
  for (size_t i = 0; i < count; ++i) {
    const Route later = inbound_[std::min(i + kSpikesAhead, count - 1)];
    prefetch(arrivalsAt(tick + later.delay, localCore(later.axon)));
    const auto [axon, delay, hops] = inbound_[i];
    arrive(axon, tick + delay);
    activity_.hops += hops;
  }
}

void Block::setType(NeuronId neuron, const NeuronType& type, Tick now) {
  const uint32_t core = localCore(neuron);
  catchUp(core, now);
  editedTypes_[neuron] = type;
  load(neuron);
  wake(core, now);
}

Potential Block::potential(NeuronId neuron, Tick now) {
  const uint32_t core = localCore(neuron);
  catchUp(core, now);
  const uint8_t flags = states_[core].flags[neuron % kCoreSize];
  return {states_[core].potential[neuron % kCoreSize],
          (flags & (CoreState::Raised | CoreState::Lowered)) != 0};
}

bool Block::wasDenied(NeuronId neuron, Tick tick) const {
  const Schedule& schedule = schedules_[localCore(neuron)];
  return schedule.next == tick + 1 && schedule.denied[neuron % kCoreSize];
}

void Block::setSynapse(AxonId axon, int neuron, bool connected) {
  CoreState& state = states_[localCore(axon)];
  Crossbar& own = editedCrossbars_.try_emplace(axon / kCoreSize, *state.crossbar).first->second;
  state.crossbar = &own;
  CoreBits& row = own.rows[axon % kCoreSize];
  connected ? row.set(neuron) : row.clear(neuron);
}

}  // namespace spk::truenorth
