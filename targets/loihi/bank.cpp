#include "targets/loihi/bank.h"

// A processor without SSE4 gets the portable code.
#define HWY_DISABLED_TARGETS HWY_SSSE3
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/loihi/bank.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spk::loihi::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;

constexpr CappedTag<int32_t, kBankSize> kTag;
using Vector = Vec<decltype(kTag)>;
using Flags = Mask<decltype(kTag)>;

constexpr int kUnitBits = 6;
constexpr int kDecayBits = 12;

HWY_INLINE Vector all(int32_t value) { return Set(kTag, value); }
HWY_INLINE Flags isSet(Vector value) { return value != Zero(kTag); }

HWY_INLINE uint16_t bitsOf(Flags flags, size_t firstLane) {
  std::array<uint8_t, 8> bytes{};
  StoreMaskBits(kTag, flags, bytes.data());
  return (bytes[0] | bytes[1] << 8) << firstLane;
}

template <int Bits>
HWY_INLINE Vector wrap(Vector value) {
  return ShiftRight<32 - Bits>(ShiftLeft<32 - Bits>(value));
}

/// Rounds towards zero. The product has 36 bits, so it is taken in two halves.
HWY_INLINE Vector decay(Vector value, Vector keep) {
  const Vector size = Abs(value);
  const Vector kept = ShiftRight<kDecayBits>(size) * keep +
                      ShiftRight<kDecayBits>((size & all((1 << kDecayBits) - 1)) * keep);
  return IfThenElse(value < Zero(kTag), Neg(kept), kept);
}

/// As many of a bank's compartments as a vector holds.
struct Slice {
  const BankTraits& traits;
  const BankRegisters& registers;
  BankState& state;
  Column& arrivals;
  size_t lane;

  HWY_INLINE Vector load(const Column& from) const { return Load(kTag, &from[lane]); }
  HWY_INLINE void store(Vector value, Column& to) const { Store(value, kTag, &to[lane]); }
  HWY_INLINE Vector limited(Vector level) const {
    return Clamp(level, all(traits.lowestVoltage), all(traits.highestVoltage));
  }

  HWY_INLINE void finish(Vector u, Vector v, Flags fires, BankOutcome& outcome) const {
    const Vector bias = load(registers.bias);
    outcome.fired |= bitsOf(fires, lane);
    outcome.active += CountTrue(kTag, isSet(load(state.v) | bias | load(arrivals)));
    outcome.lasting += CountTrue(kTag, isSet(v | bias));
    store(u, state.u);
    store(v, state.v);
    store(Zero(kTag), arrivals);
  }
};

HWY_INLINE void updateAny(const Slice& slice, BankOutcome& outcome) {
  const auto& [traits, registers, state, arrivals, lane] = slice;
  const Vector oldU = slice.load(state.u);
  const Vector oldV = slice.load(state.v);
  const Vector waiting = slice.load(state.refractory);
  const Vector input = slice.load(arrivals);
  const Vector threshold = slice.load(registers.threshold);
  const Vector keepU = slice.load(registers.keepU);
  const Vector keepV = slice.load(registers.keepV);
  const Vector drive = slice.load(registers.bias) + slice.load(state.noise);
  const Vector keptU = decay(oldU, keepU);
  const Vector keptV = decay(oldV, keepV);

  const Vector u = wrap<24>(keptU + wrap<22>(ShiftLeft<kUnitBits>(input)));
  const Vector sum = keptV + wrap<24>(u + drive);
  const Vector level = IfThenZeroElse(isSet(waiting), slice.limited(sum));
  const Flags fires = level > threshold;
  const Vector v = IfThenZeroElse(fires, level);

  slice.finish(u, v, fires, outcome);
  slice.store(
      IfThenElse(fires, slice.load(registers.refractoryTicks), Max(waiting - all(1), Zero(kTag))),
      state.refractory);
  outcome.settled &= AllFalse(kTag, Or(fires, isSet((u ^ oldU) | (v ^ oldV) | input | waiting)));

  const Vector unbounded =
      keptV + keptU + drive + ShiftLeft<kUnitBits>(Clamp(input, all(-(1 << 24)), all(1 << 24)));
  if (HWY_LIKELY(AllTrue(kTag, level == unbounded))) return;
  const Flags lasts = Or(isSet(keepU), AndNot(fires, isSet(keepV)));
  outcome.wrapped |=
      bitsOf(And(sum != unbounded, Or(lasts, Xor(fires, unbounded > threshold))), lane);
  const Flags clamps = And(sum < all(traits.lowestVoltage), keepV == all(1 << kDecayBits));
  slice.store(slice.load(state.clamped) | VecFromMask(kTag, clamps), state.clamped);
}

/// The same for a plain bank, without products. If a number is so large that it could wrap, clamp
/// or outlast a decay, it does nothing and returns false.
HWY_INLINE bool updatePlain(const Slice& slice, BankOutcome& outcome) {
  const auto& [traits, registers, state, arrivals, lane] = slice;
  const Vector oldV = slice.load(state.v);
  const Vector input = slice.load(arrivals);
  const Vector keepV = slice.load(registers.keepV);
  const Flags keeps = keepV == all(1 << kDecayBits);
  Vector drive = slice.load(registers.bias);
  if (traits.noisy != 0) drive = drive + slice.load(state.noise);

  const Vector u = ShiftLeft<kUnitBits>(input);
  const Vector level = IfThenElseZero(keeps, oldV) + u + drive;
  const Flags fires = level > slice.load(registers.threshold);
  const Vector v = IfThenZeroElse(fires, level);

  const Vector remnant =
      IfThenElseZero(keepV == all(1), ShiftRight<kDecayBits>(Abs(oldV) | Abs(v)));
  const Vector excess = ShiftRight<21 - kUnitBits>(Abs(input)) | ShiftRight<22>(Abs(drive)) |
                        remnant | (level ^ slice.limited(level));
  if (HWY_UNLIKELY(!AllFalse(kTag, isSet(excess)))) return false;
  slice.finish(u, v, fires, outcome);
  outcome.settled &= AllTrue(kTag, IfThenElseZero(keeps, v) + drive == v);
  return true;
}

void update(Banks banks, std::span<const uint32_t> due, BankOutcome* outcomes) {
  for (const uint32_t bank : due) {
    const BankTraits traits = banks.traits[bank];
    BankOutcome outcome;
    for (size_t lane = 0; lane < kBankSize; lane += MaxLanes(kTag)) {
      const Slice slice{traits, banks.registers[bank], banks.states[bank], banks.arrivals[bank],
                        lane};
      if (!traits.plain || !updatePlain(slice, outcome)) updateAny(slice, outcome);
    }
    *outcomes++ = outcome;
  }
}

BankUpdate bankUpdate() { return update; }

}  // namespace
}  // namespace spk::loihi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spk::loihi {

HWY_EXPORT(bankUpdate);

BankUpdate bestBankUpdate() { return HWY_DYNAMIC_DISPATCH(bankUpdate)(); }

}  // namespace spk::loihi
#endif
