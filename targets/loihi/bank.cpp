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

Vector all(int32_t value) { return Set(kTag, value); }
Flags isSet(Vector value) { return value != Zero(kTag); }

uint16_t bitsOf(Flags flags, size_t firstLane) {
  std::array<uint8_t, 8> bytes{};
  StoreMaskBits(kTag, flags, bytes.data());
  return (bytes[0] | bytes[1] << 8) << firstLane;
}

template <int Bits>
Vector wrap(Vector value) {
  return ShiftRight<32 - Bits>(ShiftLeft<32 - Bits>(value));
}

/// Rounds towards zero. The product has 36 bits, so it is taken in two halves.
Vector decay(Vector value, Vector keep) {
  const Vector size = Abs(value);
  const Vector kept = ShiftRight<kDecayBits>(size) * keep +
                      ShiftRight<kDecayBits>((size & all((1 << kDecayBits) - 1)) * keep);
  return IfThenElse(value < Zero(kTag), Neg(kept), kept);
}

BankOutcome update(const BankRegisters& registers, BankState& state, Column& arrivals,
                   const Column& noise, VoltageLimits limits) {
  BankOutcome outcome;
  for (size_t lane = 0; lane < kBankSize; lane += MaxLanes(kTag)) {
    const auto load = [lane](const Column& from) HWY_ATTR { return Load(kTag, &from[lane]); };
    const Vector oldU = load(state.u);
    const Vector oldV = load(state.v);
    const Vector waiting = load(state.refractory);
    const Vector input = load(arrivals);
    const Vector threshold = load(registers.threshold);
    const Vector keepV = load(registers.keepV);
    const Vector bias = load(registers.bias);
    const Vector drive = bias + load(noise);
    const Vector keptU = decay(oldU, load(registers.keepU));
    const Vector keptV = decay(oldV, keepV);

    const Vector u = wrap<24>(keptU + wrap<22>(ShiftLeft<kUnitBits>(input)));
    const Vector sum = keptV + wrap<24>(u + drive);
    const Vector level = IfThenZeroElse(isSet(waiting), Clamp(sum, all(limits.lowest), all(limits.highest)));
    const Flags fires = level > threshold;
    const Vector v = IfThenZeroElse(fires, level);

    Store(u, kTag, &state.u[lane]);
    Store(v, kTag, &state.v[lane]);
    Store(IfThenElse(fires, load(registers.refractoryTicks), Max(waiting - all(1), Zero(kTag))), kTag,
          &state.refractory[lane]);
    Store(Zero(kTag), kTag, &arrivals[lane]);
    outcome.fired |= bitsOf(fires, lane);
    outcome.active += CountTrue(kTag, isSet(oldV | bias | input));
    outcome.settled &= AllFalse(kTag, Or(fires, isSet((u ^ oldU) | (v ^ oldV) | input | waiting)));

    const Vector unbounded =
        keptV + keptU + drive + ShiftLeft<kUnitBits>(Clamp(input, all(-(1 << 24)), all(1 << 24)));
    if (HWY_LIKELY(AllTrue(kTag, level == unbounded))) continue;
    const Flags lasts = Or(isSet(load(registers.keepU)), AndNot(fires, isSet(keepV)));
    outcome.wrapped |= bitsOf(And(sum != unbounded, Or(lasts, Xor(fires, unbounded > threshold))), lane);
    const Flags clamps = And(sum < all(limits.lowest), keepV == all(1 << kDecayBits));
    Store(load(state.clamped) | VecFromMask(kTag, clamps), kTag, &state.clamped[lane]);
  }
  return outcome;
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
