// What happens to one chunk. step.cpp includes this once for each instruction set.
#if defined(SPK_SIM_CHUNK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPK_SIM_CHUNK_INL_H
#undef SPK_SIM_CHUNK_INL_H
#else
#define SPK_SIM_CHUNK_INL_H
#endif

#include "targets/sim/cells.h"
#include "targets/sim/coins-inl.h"
#include "targets/sim/drift.h"
#include "targets/sim/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spk::sim::HWY_NAMESPACE {

template <typename Lane>
class Chunk {
 public:
  using D = Tag<Lane>;
  using V = hn::Vec<D>;
  static constexpr bool kWhole = std::is_integral_v<Lane>;

  Chunk(const Profile<Lane>& profile, Lane* voltages, size_t index)
      : profile_(profile), v_(voltages + index * kChunk), index_(index) {}

  /// Runs a tick, and returns the lanes that fire. `peak` gathers the size of whole voltages.
  template <typename Sum>
  HWY_INLINE uint32_t step(Cells& cells, Sum* arrivals, Tick tick, V& peak) const {
    if (profile_.isPlain()) return charge<Dynamics::Plain>(cells, arrivals, peak);
    const uint32_t above = charge<Dynamics::General>(cells, arrivals, peak);
    if (above == 0) return 0;
    const uint32_t fired = winners(cells, profile_, index_, above, tick);
    settle(above, fired, peak);
    return fired;
  }

  /// The same without a branch on the voltages. Every lane that can draw does so.
  template <typename Sum>
  HWY_INLINE uint32_t stepAtOnce(Cells& cells, Sum* arrivals, Tick tick, V& peak) const {
    if (profile_.isPlain()) return charge<Dynamics::Plain>(cells, arrivals, peak);
    const uint32_t able = winners(cells, profile_, index_, UINT32_MAX, tick);
    const bool subtracts = profile_.subtracts != 0;
    uint32_t fired = 0;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
      const V u = potential<Dynamics::General>(cells, arrivals, i);
      const auto fires = hn::And(maskOf(kD, able >> i), u > at(profile_.threshold, i));
      const V after = HWY_UNLIKELY(subtracts) ? afterFiring(u, i) : at(profile_.reset, i);
      store(hn::IfThenElse(fires, after, decayed(u, i)), i, peak);
      fired |= bitsOf(kD, fires) << i;
    }
    return fired;
  }

  /// Runs the first part of a tick, and returns the lanes above their threshold. With general
  /// dynamics, their voltages are left for `fire`.
  template <Dynamics Kind, typename Sum>
  HWY_INLINE uint32_t charge(Cells& cells, Sum* arrivals, V& peak) const {
    uint32_t above = 0;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
      const V u = potential<Kind>(cells, arrivals, i);
      const auto isAbove = u > at(profile_.threshold, i);
      if constexpr (Kind != Dynamics::Memoryless) {
        const V ifAbove = Kind == Dynamics::Plain ? at(profile_.reset, i) : u;
        store(hn::IfThenElse(isAbove, ifAbove, decayed(u, i)), i, peak);
      }
      above |= bitsOf(kD, isAbove) << i;
    }
    return above;
  }

  /// Runs the rest of a tick after the `charge` of its own dynamics. Returns the lanes that fire.
  HWY_INLINE uint32_t fire(Cells& cells, uint32_t above, Tick tick, V& peak) const {
    if (profile_.isPlain()) return above;
    const uint32_t fired = winners(cells, profile_, index_, above, tick);
    if (profile_.remembers != 0) settle(above, fired, peak);
    return fired;
  }

  /// False only if no neuron can ever fire without input. Every operation of a tick is monotonic,
  /// so if one that ends at the threshold leads to one below it, so does any that ends lower.
  HWY_INLINE bool isAwake(const Cells& cells) const {
    auto awake = hn::FirstN(kD, 0);
    for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
      const V v = hn::Load(kD, v_ + i);
      const V threshold = at(profile_.threshold, i);
      const V bias = at(profile_.bias, i);
      if constexpr (kWhole) {
        awake = hn::Or(awake, v + bias > threshold);
      } else {
        const V current = currentAt(cells, i);
        const V currentKeep = hn::LoadU(kD, &profile_.model->currentKeep[i]);
        const V next = currentKeep * current;
        const V most =
            hn::IfThenElse(currentKeep == hn::Set(kD, 1), next, hn::ZeroIfNegative(next));
        const V u = (v + next) + bias;
        const auto climbs = (decayed(threshold, i) + most) + bias > threshold;
        const auto moves = hn::Or(differs(decayed(u, i), v), differs(next, current));
        awake = hn::Or(awake, hn::Or(u > threshold, hn::And(climbs, moves)));
      }
    }
    return (kWhole && profile_.drivesItself != 0) || !hn::AllFalse(kD, awake);
  }

  /// Runs ticks without input, while asleep. Returns false, with nothing done, if that might wrap.
  HWY_INLINE bool idle(Cells& cells, Tick ticks) const {
    if constexpr (kWhole) {
      const double room = kVoltageLimit<Lane> - profile_.drift * static_cast<double>(ticks);
      if (room < 0) return false;
      for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
        if (!hn::AllFalse(kD, hn::Abs(hn::Load(kD, v_ + i)) > hn::Set(kD, room))) return false;
      }
      // Lanes that keep nothing may wrap here, and are then masked.
      const V count = hn::Set(kD, static_cast<Lane>(ticks));
      for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
        hn::Store(decayed(hn::Load(kD, v_ + i) + at(profile_.bias, i) * count, i), kD, v_ + i);
      }
    } else {
      while (ticks > 0) {
        --ticks;
        if (!idleOnce(cells)) break;
      }
      if (ticks > 0) driftFor(cells, ticks);
    }
    return true;
  }

 private:
  static constexpr D kD{};

  static HWY_INLINE V at(const PerLane<Lane>& values, size_t i) { return hn::Load(kD, &values[i]); }

  /// By their bits, so that a NaN is seen to stay the same.
  static HWY_INLINE hn::Mask<D> differs(V a, V b) {
    const hn::RebindToSigned<D> bits;
    return hn::RebindMask(kD, hn::BitCast(bits, a) != hn::BitCast(bits, b));
  }

  template <typename Sum>
  static HWY_INLINE V take(Sum* arrivals, const Cells& cells) {
    const hn::Rebind<Sum, D> narrow;
    const auto sums = hn::LoadU(narrow, arrivals);
    hn::StoreU(hn::Zero(narrow), narrow, arrivals);
    if constexpr (std::is_same_v<Sum, Lane>) {
      return sums;
    } else if constexpr (kWhole) {
      return hn::PromoteTo(kD, sums);
    } else if constexpr (std::is_same_v<Sum, int32_t>) {
      return hn::PromoteTo(kD, sums) * hn::Set(kD, cells.unit);
    } else {
      return hn::PromoteTo(kD, hn::PromoteTo(hn::Rebind<int32_t, D>(), sums)) *
             hn::Set(kD, cells.unit);
    }
  }

  HWY_INLINE V decayed(V u, size_t i) const {
    if constexpr (kWhole) {
      return u & at(profile_.keep, i);
    } else {
      return u * at(profile_.keep, i);
    }
  }

  HWY_INLINE void store(V v, size_t i, V& peak) const {
    hn::Store(v, kD, v_ + i);
    if constexpr (kWhole) peak = hn::Max(peak, hn::Abs(v));
  }

  HWY_INLINE V currentAt(const Cells& cells, size_t i) const {
    return profile_.hasCurrent ? hn::Load(kD, &cells.currents[index_ * kChunk + i]) : hn::Zero(kD);
  }

  HWY_INLINE V advanceCurrent(Cells& cells, V arriving, size_t i) const {
    if constexpr (!kWhole) {
      if (profile_.hasCurrent) {
        arriving = hn::LoadU(kD, &profile_.model->currentKeep[i]) * currentAt(cells, i) + arriving;
        hn::Store(arriving, kD, &cells.currents[index_ * kChunk + i]);
      }
    }
    return arriving;
  }

  /// The voltage with this tick's input.
  template <Dynamics Kind, typename Sum>
  HWY_INLINE V potential(Cells& cells, Sum* arrivals, size_t i) const {
    V u = take(arrivals + index_ * kChunk + i, cells);
    if constexpr (Kind == Dynamics::General) u = advanceCurrent(cells, u, i);
    if constexpr (Kind != Dynamics::Memoryless) u = hn::Load(kD, v_ + i) + u;
    return u + at(profile_.bias, i);
  }

  HWY_INLINE V afterFiring(V u, size_t i) const {
    const V reset = at(profile_.reset, i);
    return hn::IfThenElse(maskOf(kD, profile_.subtracts >> i), decayed(u - reset, i), reset);
  }

  /// Of the lanes above their threshold, resets those that fired, and lets the others decay.
  HWY_INLINE void settle(uint32_t above, uint32_t fired, V& peak) const {
    HWY_UNROLL(4)
    for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
      const V u = hn::Load(kD, v_ + i);
      const V kept = hn::IfThenElse(maskOf(kD, above >> i), decayed(u, i), u);
      store(hn::IfThenElse(maskOf(kD, fired >> i), afterFiring(u, i), kept), i, peak);
    }
  }

  /// Returns whether anything changed, other than a voltage that does not decay. Decay has to be
  /// stepped to its fixed point, as a power would round differently.
  HWY_INLINE bool idleOnce(Cells& cells) const {
    auto changed = hn::FirstN(kD, 0);
    HWY_UNROLL(4)
    for (size_t i = 0; i < kChunk; i += hn::Lanes(kD)) {
      const V v = hn::Load(kD, v_ + i);
      const V before = currentAt(cells, i);
      const V current = advanceCurrent(cells, hn::Zero(kD), i);
      const V next = decayed((v + current) + at(profile_.bias, i), i);
      hn::Store(next, kD, v_ + i);
      const auto decays = hn::And(differs(next, v), at(profile_.keep, i) < hn::Set(kD, 1));
      changed = hn::Or(changed, hn::Or(decays, differs(current, before)));
    }
    return !hn::AllFalse(kD, changed);
  }

  void driftFor(const Cells& cells, Tick ticks) const {
    for (size_t lane = 0; lane < kChunk; ++lane) {
      const double current = profile_.hasCurrent ? cells.currents[index_ * kChunk + lane] : 0;
      if (profile_.keep[lane] < 1 || (current == 0 && profile_.bias[lane] == 0)) continue;
      v_[lane] = drift(v_[lane], current, profile_.bias[lane], ticks);
    }
  }

  const Profile<Lane>& profile_;
  Lane* v_;
  size_t index_;
};

}  // namespace spk::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
