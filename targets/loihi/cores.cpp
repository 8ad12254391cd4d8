#include "targets/loihi/cores.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "targets/mapping/emulator.h"

namespace spk::loihi {
namespace {

constexpr Column kNoNoise{};

uint64_t bitOf(Tick tick) { return uint64_t{1} << (tick & 63); }

}  // namespace

Cores::Cores(const Circuit& circuit, uint32_t first, uint32_t end, std::span<int32_t> active,
             Overflow overflow)
    : circuit_(circuit),
      firstCore_(first),
      first_(circuit.firstCompartment[first]),
      active_(active.subspan(first, end - first)),
      overflow_(overflow),
      states_((circuit.firstCompartment[end] - first_) / kBankSize),
      ringMask_(std::bit_ceil(circuit.longestDelay + 1U) - 1),
      rowLength_(states_.size()),
      due_((ringMask_ + 1) * rowLength_) {
  for (uint32_t core = first; core < end; ++core) {
    const DendriteSharedCfg& shared = circuit.configuration.cores[core].dendriteSharedCfg;
    const int32_t noiseStep = 1 << (shared.noiseExp0 - 7);
    shared_.push_back({.limits = {1 - (1 << shared.negVmLimit), (1 << (9 + 2 * shared.posVmLimit)) - 1},
                       .leastNoise = (64 * shared.noiseMantOffset0 - 127) * noiseStep,
                       .noiseStep = noiseStep});
  }
}

void Cores::reset(const RunKey& key) {
  key_ = drawKeyOf(key);
  std::copy_n(circuit_.initial.data() + first_ / kBankSize, states_.size(), states_.begin());
  activeInBank_.assign(states_.size(), 0);
  std::ranges::fill(active_, 0);
  arrivals_.assign(due_.size(), {});
  std::ranges::fill(due_, 0);
  std::fill_n(due_.begin(), rowLength_, 1);
  pending_ = bitOf(0);
}

void Cores::wake(uint32_t compartment, Tick tick) {
  due_[(tick & ringMask_) * rowLength_ + (compartment - first_) / kBankSize] = 1;
  pending_ |= bitOf(tick);
}

Tick Cores::nextEvent(Tick now) {
  return pending_ == 0 ? kNever : now + std::countr_zero(std::rotr(pending_, now & 63));
}

void Cores::send(Tick tick, std::span<const NeuronId> senders) {
  const Contact* contacts = circuit_.contacts.data();
  for (const NeuronId sender : senders) {
    // Routes that follow each other in memory are delivered as one.
    uint32_t start = 0;
    uint32_t end = 0;
    for (const Route& route : circuit_.routes[sender]) {
      if (route.core - firstCore_ >= shared_.size()) continue;
      if (route.firstContact != end) {
        deliver({contacts + start, contacts + end}, tick);
        start = route.firstContact;
      }
      end = route.firstContact + route.contacts;
    }
    deliver({contacts + start, contacts + end}, tick);
  }
}

inline void Cores::deliver(std::span<const Contact> contacts, Tick tick) {
  // Locals, as the store of a byte could otherwise be taken to change the members.
  auto* const sums = reinterpret_cast<uint32_t*>(arrivals_.data());
  uint8_t* const due = due_.data();
  const size_t row = rowLength_ * kBankSize;
  const size_t mask = ringMask_;
  const uint32_t first = first_;
  uint64_t delays = 0;
  for (const auto [compartment, weight, delay] : contacts) {
    const size_t place = ((tick + delay) & mask) * row + (compartment - first);
    sums[place] += weight;
    due[place / kBankSize] = 1;
    delays |= uint64_t{1} << delay;
  }
  pending_ |= std::rotl(delays, tick & 63);
}

std::span<const NeuronId> Cores::update(Tick tick) {
  pending_ &= ~bitOf(tick);
  fired_.clear();
  uint8_t* const row = due_.data() + (tick & ringMask_) * rowLength_;
  for (size_t bank = 0; bank < rowLength_; ++bank) {
    if (row[bank] == 0) {
      const void* next = std::memchr(row + bank, 1, rowLength_ - bank);
      if (!next) break;
      bank = static_cast<const uint8_t*>(next) - row;
    }
    row[bank] = 0;
    updateBank(bank, tick);
  }
  return fired_;
}

inline void Cores::updateBank(uint32_t bank, Tick tick) {
  const uint32_t start = first_ + bank * kBankSize;
  const auto [core, noisy] = circuit_.banks[start / kBankSize];
  Column& arrivals = arrivals_[(tick & ringMask_) * rowLength_ + bank];
  Column noise;
  const bool drew = noisy != 0 && drawNoise(bank, arrivals, tick, noise);
  const BankOutcome outcome = update_(circuit_.registers[start / kBankSize], states_[bank], arrivals,
                                      noisy != 0 ? noise : kNoNoise, shared_[core - firstCore_].limits);
  if (drew || !outcome.settled) wake(start, tick + 1);
  active_[core - firstCore_] += outcome.active - std::exchange(activeInBank_[bank], outcome.active);

  if (outcome.wrapped != 0) [[unlikely]] {
    refuse(start + std::countr_zero(outcome.wrapped), tick,
           "the sum of its arrivals was too large, and wrapped around");
  }
  for (uint32_t lanes = outcome.fired; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    fired_.push_back(NeuronId{start + lane});
    if (states_[bank].clamped[lane] != 0) [[unlikely]] {
      refuse(start + lane, tick, "its voltage fell below the chip's lowest, and so it fires too soon");
    }
  }
}

/// Draws only where that can matter: noise that cannot fire a compartment, and is gone a tick
/// later, is taken to be the least. Returns whether it drew.
bool Cores::drawNoise(uint32_t bank, const Column& arrivals, Tick tick, Column& noise) const {
  const uint32_t start = first_ + bank * kBankSize;
  const auto [core, noisy] = circuit_.banks[start / kBankSize];
  const BankRegisters& registers = circuit_.registers[start / kBankSize];
  const auto [limits, least, step] = shared_[core - firstCore_];
  noise = {};
  bool drew = false;
  for (uint32_t lanes = noisy; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const int64_t low = int64_t{arrivals[lane]} * kUnit + registers.bias[lane] + least;
    const int64_t high = low + 255 * step;
    const int64_t widest = std::max({-low, high, std::abs(int64_t{states_[bank].v[lane]})});
    const bool matters = high > registers.threshold[lane] || registers.keepU[lane] != 0 ||
                         widest * registers.keepV[lane] >= kFullDecay;
    noise[lane] = least + (matters ? step * randomByte(start + lane, tick) : 0);
    drew |= matters;
  }
  return drew;
}

void Cores::refuse(uint32_t compartment, Tick tick, std::string_view cause) const {
  if (overflow_ == Overflow::Stops) throw mapping::OutOfRange(circuit_.neuronOf[compartment], tick, cause);
}

int32_t Cores::randomByte(uint32_t compartment, Tick tick) const {
  return static_cast<int32_t>(256 * draw(key_, circuit_.neuronOf[compartment], tick));
}

}  // namespace spk::loihi
