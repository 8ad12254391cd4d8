#include "targets/truenorth/emulator/core_state.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/truenorth/emulator/core_state.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include <hwy/highway.h>

// NOLINTBEGIN(readability-identifier-naming): Highway's macros make names.
HWY_BEFORE_NAMESPACE();
namespace spk::truenorth::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Narrow = hn::CappedTag<int16_t, 32>;
using Wide = hn::CappedTag<int32_t, 16>;
using Potentials = hn::Vec<Wide>;

/// The weights of this many axons add up within 16 bits.
constexpr int kAxonsInBatch = INT16_MAX / kMaxWeight;
/// Any leak crosses the whole range of potentials in this many ticks, without overflow.
constexpr Tick kLongestDrift = 1 << 20;

template <typename T>
Potentials loadWide(const T* row) {
  return hn::PromoteTo(Wide(), hn::Load(hn::Rebind<T, Wide>(), row));
}

hn::Mask<Wide> has(Potentials flags, CoreState::Flag flag) {
  return hn::TestBit(flags, hn::Set(Wide(), flag));
}

hn::Mask<Wide> alwaysSettles(Potentials flags) {
  return flags > hn::Set(Wide(), CoreState::Irregular - 1);
}

/// A reversed leak acts on the potential's magnitude, and stops at zero.
Potentials addLeak(Potentials v, Potentials leak, Potentials flags) {
  const Potentials zero = hn::Zero(Wide());
  const Potentials magnitude = hn::IfThenZeroElse(v == zero, hn::Max(hn::Abs(v) + leak, zero));
  const Potentials reversed = hn::IfThenElse(v < zero, hn::Neg(magnitude), magnitude);
  return hn::IfThenElse(has(flags, CoreState::LeakReversal), reversed, v + leak);
}

Potentials saturate(Potentials v, Potentials floor, Potentials flags) {
  return hn::IfThenElse(has(flags, CoreState::Saturates), hn::Max(v, floor), v);
}

void driftCore(CoreState& core, Tick ticks) {
  const Wide d;
  const Potentials times = hn::Set(d, std::min(ticks, kLongestDrift));
  for (int n = 0; n < core.width; n += hn::Lanes(d)) {
    const Potentials flags = loadWide(&core.flags[n]);
    const Potentials v =
        addLeak(hn::Load(d, &core.potential[n]), loadWide(&core.leak[n]) * times, flags);
    hn::Store(saturate(v, hn::Load(d, &core.floor[n]), flags), d, &core.potential[n]);
  }
}

/// Each axon's row of the crossbar is the mask under which its type's weights are added.
void addWeights(CoreState& core, const uint8_t* axons, int count) {
  const Narrow d;
  HWY_ALIGN int16_t sums[kCoreSize];
  for (int n = 0; n < core.width; n += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (int i = 0; i < count; ++i) {
      const uint64_t bits = core.crossbar->rows[axons[i]].words[n / 64] >> (n % 64);
      const auto reached = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
      sum += hn::MaskedLoad(reached, d, &core.weights[core.crossbar->axonTypes[axons[i]]][n]);
    }
    hn::Store(sum, d, &sums[n]);
  }
  for (int n = 0; n < core.width; n += hn::Lanes(Wide())) {
    hn::Store(hn::Load(Wide(), &core.potential[n]) + loadWide(&sums[n]), Wide(),
              &core.potential[n]);
  }
}

Integration integrateCore(CoreState& core, const CoreBits& axons, int32_t* unsettled) {
  Integration result{};
  uint8_t active[kCoreSize];
  int count = 0;
  axons.forEach([&](int axon) { active[count++] = axon; });
  for (int i = 0; i < count; ++i) {
    for (const uint64_t word : core.crossbar->rows[active[i]].words) {
      result.synapticEvents += hwy::PopCount(word);
    }
  }
  for (int first = 0; first < count; first += kAxonsInBatch) {
    addWeights(core, active + first, std::min(kAxonsInBatch, count - first));
  }

  const Wide d;
  for (int n = 0; n < core.width; n += hn::Lanes(d)) {
    const Potentials flags = loadWide(&core.flags[n]);
    const Potentials floor = hn::Load(d, &core.floor[n]);
    Potentials v = addLeak(hn::Load(d, &core.potential[n]), loadWide(&core.leak[n]), flags);
    v = saturate(v, floor, flags);
    hn::Store(v, d, &core.potential[n]);
    const auto calm =
        hn::AndNot(hn::Or(v < floor, alwaysSettles(flags)), v < hn::Load(d, &core.threshold[n]));
    const auto left = hn::Not(calm);
    hn::StoreU(hn::Compress(hn::Iota(d, n), left), d, unsettled + result.unsettled);
    result.unsettled += hn::CountTrue(d, left);
  }
  return result;
}

Tick quietTicksOfCore(const CoreState& core) {
  const Wide d;
  const hn::Rebind<float, Wide> real;
  const Potentials zero = hn::Zero(d);
  const Potentials one = hn::Set(d, 1);
  Potentials least = hn::Set(d, kLongestDrift);
  for (int n = 0; n < core.width; n += hn::Lanes(d)) {
    const Potentials flags = loadWide(&core.flags[n]);
    const Potentials v = hn::Load(d, &core.potential[n]);
    const Potentials above = hn::Load(d, &core.threshold[n]) - v - one;
    const Potentials below = v - hn::Load(d, &core.floor[n]);
    if (!hn::AllFalse(d, hn::Or(hn::Min(above, below) < zero, alwaysSettles(flags)))) {
      return 0;
    }
    const Potentials slope = addLeak(v, loadWide(&core.leak[n]), flags) - v;
    const auto rises = slope > zero;
    const auto moves = hn::Or(rises, hn::AndNot(has(flags, CoreState::Saturates), slope < zero));
    if (hn::AllFalse(d, moves)) continue;
    // Both numbers are below 2^20, so the quotient's whole part is exact.
    const auto ticks = hn::ConvertTo(real, hn::IfThenElse(rises, above, below)) /
                       hn::ConvertTo(real, hn::Max(hn::Abs(slope), one));
    least = hn::IfThenElse(moves, hn::Min(least, hn::ConvertTo(d, ticks)), least);
  }
  const Tick ticks = hn::GetLane(hn::MinOfLanes(d, least));
  return ticks == kLongestDrift ? kNever : ticks;
}

}  // namespace spk::truenorth::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spk::truenorth {

HWY_EXPORT(driftCore);
HWY_EXPORT(integrateCore);
HWY_EXPORT(quietTicksOfCore);

void drift(CoreState& core, Tick ticks) { HWY_DYNAMIC_DISPATCH(driftCore)(core, ticks); }

Integration integrate(CoreState& core, const CoreBits& axons, int32_t* unsettled) {
  return HWY_DYNAMIC_DISPATCH(integrateCore)(core, axons, unsettled);
}

Tick quietTicks(const CoreState& core) { return HWY_DYNAMIC_DISPATCH(quietTicksOfCore)(core); }

}  // namespace spk::truenorth
#endif
// NOLINTEND(readability-identifier-naming)
