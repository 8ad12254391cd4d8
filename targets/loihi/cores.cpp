#include "targets/loihi/cores.h"

#include <algorithm>
#include <bit>

#include "targets/mapping/emulator.h"

namespace spk::loihi {
namespace {

/// Rounds towards zero.
int32_t decay(int32_t value, int32_t keep) {
  return static_cast<int32_t>(int64_t{value} * keep / kFullDecay);
}

template <int Bits>
int32_t wrap(int64_t value) {
  return static_cast<int32_t>(value << (64 - Bits) >> (64 - Bits));
}

}  // namespace

Cores::Cores(const Circuit& circuit, uint32_t first, uint32_t end, std::span<Activity> activity,
             Overflow overflow)
    : circuit_(circuit),
      firstCore_(first),
      first_(circuit.firstCompartment[first]),
      activity_(activity.subspan(first, end - first)),
      overflow_(overflow),
      cells_(circuit.firstCompartment[end] - first_) {
  for (uint32_t core = first; core < end; ++core) {
    const DendriteSharedCfg& shared = circuit.configuration.cores[core].dendriteSharedCfg;
    const int32_t noiseStep = 1 << (shared.noiseExp0 - 7);
    bounds_.push_back({.lowest = 1 - (1 << shared.negVmLimit),
                       .highest = (1 << (9 + 2 * shared.posVmLimit)) - 1,
                       .leastNoise = (64 * shared.noiseMantOffset0 - 127) * noiseStep,
                       .noiseStep = noiseStep});
  }
}

void Cores::reset(const RunKey& key) {
  key_ = drawKeyOf(key);
  for (std::vector<Arrival>& arrivals : ring_) arrivals.clear();
  pending_ = 0;
  awake_.clear();
  std::ranges::fill(activity_, Activity());
  for (uint32_t index = 0; index < cells_.size(); ++index) {
    const Soma& soma = circuit_.somas[first_ + index];
    Cell& cell =
        cells_[index] = {circuit_.initial[first_ + index].u, circuit_.initial[first_ + index].v};
    if (!rests(cell, soma)) wake(first_ + index);
    cell.charged = cell.awake || cell.v != 0;
    activity_[soma.core - firstCore_].charged += cell.charged;
  }
}

void Cores::wake(uint32_t compartment) {
  if (!std::exchange(cells_[compartment - first_].awake, true))
    awake_.push_back(compartment - first_);
}

Tick Cores::nextEvent(Tick now) {
  if (!awake_.empty()) return now;
  if (pending_ == 0) return kNever;
  return now + std::countr_zero(std::rotr(pending_, static_cast<int>(now % kRing)));
}

void Cores::send(Tick tick, std::span<const NeuronId> senders) {
  for (const NeuronId sender : senders) {
    for (const Route& route : circuit_.routes[sender]) {
      if (route.core - firstCore_ >= bounds_.size()) continue;
      for (const Contact& contact :
           std::span(circuit_.contacts).subspan(route.firstContact, route.contacts)) {
        const size_t slot = (tick + contact.delay) % kRing;
        ring_[slot].push_back({contact.compartment - first_, contact.weight});
        pending_ |= uint64_t{1} << slot;
      }
    }
  }
}

std::span<const NeuronId> Cores::update(Tick tick) {
  for (const auto [index, weight] : ring_[tick % kRing]) {
    cells_[index].arrivals += weight;
    wake(first_ + index);
  }
  ring_[tick % kRing].clear();
  pending_ &= ~(uint64_t{1} << tick % kRing);

  fired_.clear();
  size_t stillAwake = 0;
  for (const uint32_t index : awake_) {
    Cell& cell = cells_[index];
    const Soma& soma = circuit_.somas[first_ + index];
    if (step(first_ + index, cell, soma, tick)) fired_.push_back(NeuronId{first_ + index});
    cell.awake = !rests(cell, soma);
    awake_[stillAwake] = index;
    stillAwake += cell.awake;

    Activity& activity = activity_[soma.core - firstCore_];
    const bool charged = cell.awake || decay(cell.v, soma.keepV) != 0;
    activity.charged += charged - std::exchange(cell.charged, charged);
    activity.woken = (activity.wokenAt == tick ? activity.woken : 0) + !charged;
    activity.wokenAt = tick;
  }
  awake_.resize(stillAwake);
  std::ranges::sort(fired_);
  return fired_;
}

inline bool Cores::step(uint32_t compartment, Cell& cell, const Soma& soma, Tick tick) {
  const Bounds& bounds = bounds_[soma.core - firstCore_];
  const int32_t keptU = decay(cell.u, soma.keepU);
  const int32_t keptV = decay(cell.v, soma.keepV);
  const int64_t input = std::exchange(cell.arrivals, 0) * kUnit;
  int32_t drive = soma.bias;
  if (soma.noisy) drive += bounds.leastNoise + bounds.noiseStep * randomByte(compartment, tick);

  cell.u = wrap<24>(keptU + wrap<22>(input));
  const int32_t sum = keptV + wrap<24>(cell.u + drive);
  cell.v = std::clamp(sum, bounds.lowest, bounds.highest);
  cell.updatedAt = tick;
  if (cell.refractory > 0) {
    --cell.refractory;
    cell.v = 0;
  }
  const bool fires = cell.v > soma.threshold;

  const int64_t unbounded = keptV + keptU + input + drive;
  if (sum != unbounded) [[unlikely]] {
    const bool leavesTrace = soma.keepU != 0 || (!fires && soma.keepV != 0);
    checkOverflow(compartment, leavesTrace || fires != (unbounded > soma.threshold), tick);
  }
  cell.clamped |= sum < bounds.lowest && soma.keepV == kFullDecay;
  if (!fires) return false;
  if (cell.clamped && overflow_ == Overflow::Stops) [[unlikely]] {
    throw mapping::OutOfRange(circuit_.neuronOf[compartment], tick,
                              "its voltage fell below the chip's lowest, and so it fires too soon");
  }
  cell.v = 0;
  cell.refractory = soma.refractDelay - 1;
  return true;
}

void Cores::checkOverflow(uint32_t compartment, bool spoilsSpikes, Tick tick) const {
  if (!spoilsSpikes || overflow_ == Overflow::Wraps) return;
  throw mapping::OutOfRange(circuit_.neuronOf[compartment], tick,
                            "the sum of its arrivals was too large, and wrapped around");
}

inline bool Cores::rests(const Cell& cell, const Soma& soma) const {
  const int32_t u = decay(cell.u, soma.keepU);
  const int32_t v = decay(cell.v, soma.keepV);
  if (cell.refractory > 0 || decay(u, soma.keepU) != u) return false;
  const Bounds& bounds = bounds_[soma.core - firstCore_];
  const auto stays = [&](int32_t noise) {
    const int32_t drive = u + soma.bias + noise;
    const int32_t next = std::clamp(v + drive, bounds.lowest, bounds.highest);
    return drive == wrap<24>(drive) && next <= soma.threshold && decay(next, soma.keepV) == v &&
           (next == v + drive || cell.clamped);
  };
  if (!soma.noisy) return stays(0);
  return stays(bounds.leastNoise) && stays(bounds.leastNoise + 255 * bounds.noiseStep);
}

CxState Cores::state(uint32_t compartment, Tick now) const {
  const Cell& cell = cells_[compartment - first_];
  if (cell.updatedAt == now - 1) return {cell.u, cell.v};
  const Soma& soma = circuit_.somas[compartment];
  const Bounds& bounds = bounds_[soma.core - firstCore_];
  const int32_t u = decay(cell.u, soma.keepU);
  return {u, std::clamp(decay(cell.v, soma.keepV) + u + soma.bias, bounds.lowest, bounds.highest)};
}

int32_t Cores::randomByte(uint32_t compartment, Tick tick) const {
  return static_cast<int32_t>(256 * draw(key_, circuit_.neuronOf[compartment], tick));
}

}  // namespace spk::loihi
