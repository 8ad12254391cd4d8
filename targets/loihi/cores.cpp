#include "targets/loihi/cores.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include "targets/mapping/emulator.h"

namespace spk::loihi {
namespace {

uint64_t bitOf(Tick tick) { return uint64_t{1} << (tick & 63); }

/// In a large, quiet network, the flags of due banks are passed over this many at a time.
constexpr uint32_t kLine = 64;

bool isClear(const uint8_t* line) {
  uint64_t flags = 0;
#pragma GCC unroll 8
  for (uint32_t at = 0; at < kLine; at += sizeof(uint64_t)) {
    flags |= llvm::support::endian::read64le(line + at);
  }
  return flags == 0;
}

}  // namespace

Cores::Cores(const Circuit& circuit, uint32_t first, uint32_t end, std::span<Activity> activity,
             Overflow overflow)
    : circuit_(circuit),
      firstCore_(first),
      first_(circuit.firstCompartment[first]),
      activity_(activity.subspan(first, end - first)),
      overflow_(overflow),
      traits_(
          std::span(circuit.banks)
              .subspan(first_ / kBankSize, (circuit.firstCompartment[end] - first_) / kBankSize)),
      states_(traits_.size()),
      anyNoisy_(
          std::ranges::any_of(traits_, [](const BankTraits& bank) { return bank.noisy != 0; })),
      outcomes_(traits_.size()),
      eventful_(traits_.size()),
      ringMask_(std::bit_ceil(circuit.longestDelay + 1U) - 1),
      rowLength_(llvm::alignTo(traits_.size(), sizeof(uint64_t))),
      due_((ringMask_ + 1) * rowLength_) {}

void Cores::reset(const RunKey& key) {
  key_ = drawKeyOf(key);
  std::copy_n(circuit_.initial.data() + first_ / kBankSize, states_.size(), states_.begin());
  lasting_.assign(states_.size(), 0);
  std::ranges::fill(activity_, Activity());
  dueBanks_.clear();
  arrivals_.assign(due_.size(), {});
  std::ranges::fill(due_, 0);
  std::fill_n(due_.begin(), states_.size(), 1);
  pending_ = bitOf(0);
}

void Cores::wake(uint32_t compartment, Tick tick) {
  due_[(tick & ringMask_) * rowLength_ + (compartment - first_) / kBankSize] = 1;
  pending_ |= bitOf(tick);
}

Tick Cores::nextEvent(Tick now) {
  return pending_ == 0 ? kNever : now + std::countr_zero(std::rotr(pending_, now & 63));
}

/// A loop for each short axon would mostly be mispredicted, so their contacts are first put in one
/// row, by copies of a fixed size.
void Cores::send(Tick tick, std::span<const NeuronId> senders) {
  constexpr size_t kRow = 512;
  std::array<Contact, kRow + kShortAxon> row;
  size_t filled = 0;
  const Contact* const contacts = circuit_.contacts.data();
  const uint32_t firstCore = firstCore_;
  const size_t cores = activity_.size();
  for (const NeuronId sender : senders) {
    for (const auto [core, first, count] : circuit_.routes[sender]) {
      if (core - firstCore >= cores) continue;
      if (count > kShortAxon) {
        deliver({contacts + first, count}, tick);
        continue;
      }
      std::memcpy(&row[filled], contacts + first, kShortAxon * sizeof(Contact));
      filled += count;
      if (filled >= kRow) deliver({row.data(), std::exchange(filled, 0)}, tick);
    }
  }
  deliver({row.data(), filled}, tick);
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
  updatedAt_ = tick;
  listDueBanks(tick);
  if (anyNoisy_) {
    for (const uint32_t bank : dueBanks_) {
      if (traits_[bank].noisy != 0) drawNoise(bank, tick);
    }
  }
  update_({traits_.data(), circuit_.registers.data() + first_ / kBankSize, states_.data(),
           arrivals_.data() + (tick & ringMask_) * rowLength_},
          dueBanks_, outcomes_.data());
  takeOutcomes(tick);
  return fired_;
}

inline void Cores::listDueBanks(Tick tick) {
  dueBanks_.clear();
  uint8_t* const row = due_.data() + (tick & ringMask_) * rowLength_;
  for (uint32_t start = 0, end = rowLength_; start < end; start += sizeof(uint64_t)) {
    while (start % kLine == 0 && start + kLine < end && isClear(row + start)) start += kLine;
    uint64_t flags = llvm::support::endian::read64le(row + start);
    if (flags == 0) continue;
    llvm::support::endian::write64le(row + start, 0);
    for (; flags != 0; flags &= flags - 1) dueBanks_.push_back(start + std::countr_zero(flags) / 8);
  }
}

inline void Cores::takeOutcomes(Tick tick) {
  uint8_t* const dueNext = due_.data() + ((tick + 1) & ringMask_) * rowLength_;
  uint8_t* const lasting = lasting_.data();
  uint32_t* const eventful = eventful_.data();
  const std::span<const uint32_t> banks = dueBanks_;
  const BankOutcome* const outcomes = outcomes_.data();
  size_t events = 0;
  bool settled = true;
  for (uint32_t index = 0; index < banks.size();) {
    const uint32_t core = traits_[banks[index]].core;
    const uint32_t end = (circuit_.firstCompartment[core + 1] - first_) / kBankSize;
    Activity& activity = activity_[core - firstCore_];
    int32_t staying = activity.lasting;
    int32_t passing = 0;
    for (; index < banks.size() && banks[index] < end; ++index) {
      const uint32_t bank = banks[index];
      const BankOutcome outcome = outcomes[index];
      staying += outcome.lasting - std::exchange(lasting[bank], outcome.lasting);
      passing += outcome.active - outcome.lasting;
      dueNext[bank] |= outcome.settled ? 0 : 1;
      settled &= outcome.settled;
      // No branch, as it could not be predicted.
      eventful[events] = index;
      events += (outcome.fired | outcome.wrapped) != 0 ? 1 : 0;
    }
    activity = {tick, staying + passing, staying, activity.before(tick)};
  }
  if (!settled) pending_ |= bitOf(tick + 1);
  fired_.clear();
  for (const uint32_t index : std::span(eventful, events))
    takeSpikes(banks[index], outcomes[index], tick);
}

inline void Cores::takeSpikes(uint32_t bank, BankOutcome outcome, Tick tick) {
  const uint32_t start = first_ + bank * kBankSize;
  if (outcome.wrapped != 0) [[unlikely]] {
    refuse(start + std::countr_zero(outcome.wrapped), tick,
           "the sum of its arrivals was too large, and wrapped around");
  }
  for (uint32_t lanes = outcome.fired; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    fired_.push_back(NeuronId{start + lane});
    if (states_[bank].clamped[lane] != 0) [[unlikely]] {
      refuse(start + lane, tick,
             "its voltage fell below the chip's lowest, and so it fires too soon");
    }
  }
}

/// Draws only where that can matter: noise that cannot fire a compartment, and is gone a tick
/// later, is taken to be the least.
void Cores::drawNoise(uint32_t bank, Tick tick) {
  const uint32_t start = first_ + bank * kBankSize;
  const DendriteSharedCfg& shared =
      circuit_.configuration.cores[traits_[bank].core].dendriteSharedCfg;
  const int32_t step = 1 << (shared.noiseExp0 - 7);
  const int32_t least = (64 * shared.noiseMantOffset0 - 127) * step;
  const BankRegisters& registers = circuit_.registers[start / kBankSize];
  const Column& arrivals = arrivals_[(tick & ringMask_) * rowLength_ + bank];
  BankState& state = states_[bank];
  for (uint32_t lanes = traits_[bank].noisy; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const int64_t low = int64_t{arrivals[lane]} * kUnit + registers.bias[lane] + least;
    const int64_t high = low + int64_t{255} * step;
    const int64_t widest = std::max({-low, high, std::abs(int64_t{state.v[lane]})});
    // Even a certain coin's least noise lifts it only 1 past its threshold.
    if (low > registers.threshold[lane] + 1 && isCoin(start + lane)) [[unlikely]] {
      refuse(start + lane, tick, "it rose above its declared range, and so fires without a draw");
    }
    state.noise[lane] = least;
    if (high > registers.threshold[lane] || registers.keepU[lane] != 0 ||
        widest * registers.keepV[lane] >= kFullDecay) {
      state.noise[lane] += step * randomByte(start + lane, tick);
      wake(start, tick + 1);
    }
  }
}

bool Cores::isCoin(uint32_t compartment) const {
  const uint32_t core = circuit_.coreOf(compartment);
  const auto cx = static_cast<int32_t>(compartment - circuit_.firstCompartment[core]);
  return std::ranges::count(circuit_.configuration.cores[core].coins, cx, &Coin::cxId) > 0;
}

void Cores::refuse(uint32_t compartment, Tick tick, std::string_view cause) const {
  if (overflow_ == Overflow::Stops)
    throw mapping::OutOfRange(circuit_.ownerOf(compartment), tick, cause);
}

CxState Cores::state(uint32_t compartment, Tick now) const {
  const uint32_t own = compartment - first_;
  const bool isFresh =
      updatedAt_ == now - 1 && std::ranges::binary_search(dueBanks_, own / kBankSize);
  return {traits_[own / kBankSize].plain && !isFresh ? 0 : at(states_, &BankState::u, own),
          at(states_, &BankState::v, own)};
}

int32_t Cores::randomByte(uint32_t compartment, Tick tick) const {
  return static_cast<int32_t>(256 * draw(key_, circuit_.neuronOf[compartment], tick));
}

}  // namespace spk::loihi
