// A chunk's draws: `draw` of draw.h, many at a time. Included once for each instruction set.
#if defined(SPK_SIM_COINS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPK_SIM_COINS_INL_H
#undef SPK_SIM_COINS_INL_H
#else
#define SPK_SIM_COINS_INL_H
#endif

#include "targets/sim/cells.h"
#include "targets/sim/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spk::sim::HWY_NAMESPACE {

/// Philox, with each of its 32-bit words in the low half of a 64-bit lane. High halves are ignored.
HWY_NOINLINE inline void drawAhead(DrawKey key, const uint64_t* identities, Tick call,
                                   LeadingBits& out) {
  const Tag<uint64_t> d;
  const hn::Rebind<uint16_t, decltype(d)> narrow;
  const auto times = [&](auto words, uint32_t factor) HWY_ATTR {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(d, (hn::GetLane(words) & UINT32_MAX) * factor);
#else
    const hn::Repartition<uint32_t, decltype(d)> halves;
    return hn::MulEven(hn::BitCast(halves, words), hn::Set(halves, factor));
#endif
  };
  for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
    auto x0 = hn::LoadU(d, identities + i);
    auto x1 = hn::ShiftRight<32>(x0);
    auto x2 = hn::Set(d, call);
    auto x3 = hn::ShiftRight<32>(x2);
    HWY_UNROLL(10)
    for (uint32_t round = 0; round < r123::Philox4x32::rounds; ++round) {
      const auto product0 = times(x0, PHILOX_M4x32_0);
      const auto product1 = times(x2, PHILOX_M4x32_1);
      x0 = hn::ShiftRight<32>(product1) ^ (x1 ^ hn::Set(d, key[0] + round * PHILOX_W32_0));
      x2 = hn::ShiftRight<32>(product0) ^ (x3 ^ hn::Set(d, key[1] + round * PHILOX_W32_1));
      x1 = product1;
      x3 = product0;
    }
    const auto store = [&](size_t index, auto word) HWY_ATTR {
      hn::StoreU(hn::TruncateTo(narrow, word), narrow, &out[2 * index][i]);
      hn::StoreU(hn::TruncateTo(narrow, hn::ShiftRight<16>(word)), narrow, &out[2 * index + 1][i]);
    };
    store(0, x0);
    store(1, x1);
    store(2, x2);
    store(3, x3);
  }
}

HWY_NOINLINE inline uint32_t losersOneByOne(const Cells& cells, const ChunkModel& model,
                                            size_t chunk, uint32_t drawing, Tick tick) {
  uint32_t lost = 0;
  for (; drawing != 0; drawing &= drawing - 1) {
    const int lane = std::countr_zero(drawing);
    const size_t index = chunk * kChunk + lane;
    const bool fires = cells.coins ? cells.coins(NeuronId(cells.range.first + index), tick)
                                   : draw(cells.drawKey, cells.identities[index], tick) * kCertain <
                                         model.odds[lane];
    lost |= static_cast<uint32_t>(!fires) << lane;
  }
  return lost;
}

/// Those of a chunk's `drawing` lanes that do not fire.
template <typename Lane>
HWY_INLINE uint32_t losers(Cells& cells, const Profile<Lane>& profile, size_t chunk,
                           uint32_t drawing, Tick tick) {
  const Tick call = static_cast<uint64_t>(tick) / kTicksPerLeadingCall;
  if (HWY_UNLIKELY(cells.drawnCall[chunk] != call)) {
    if (drawing == 0) return 0;
    if (cells.coins) return losersOneByOne(cells, *profile.model, chunk, drawing, tick);
    drawAhead(cells.drawKey, cells.identities + chunk * kChunk, call, cells.drawn[chunk]);
    cells.drawnCall[chunk] = call;
  }
  const Tag<uint16_t> d;
  const PerLane<uint16_t>& drawn = cells.drawn[chunk][tick - call * kTicksPerLeadingCall];
  uint32_t lost = 0;
  uint32_t tied = 0;
  for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
    const auto bits = hn::LoadU(d, &drawn[i]);
    const auto odds = hn::Load(d, &profile.leadingOdds[i]);
    lost |= bitsOf(d, bits > odds) << i;
    tied |= bitsOf(d, bits == odds) << i;
  }
  if (HWY_UNLIKELY((tied & drawing) != 0)) {
    lost |= losersOneByOne(cells, *profile.model, chunk, tied & drawing, tick);
  }
  return lost & drawing;
}

}  // namespace spk::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
