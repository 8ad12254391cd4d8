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

using LeadingBits = std::array<PerLane<uint16_t>, kTicksPerLeadingCall>;

#if HWY_TARGET == HWY_SCALAR

inline void drawAhead(const RoundKeys& keys, const uint64_t* identities, Tick call,
                      LeadingBits& out) {
  for (size_t lane = 0; lane < kChunk; ++lane) {
    const auto words = drawWords(keys[0], identities[lane], call);
    for (size_t tick = 0; tick < out.size(); ++tick) out[tick][lane] = leadingBits(words, tick);
  }
}

#else

/// Philox, with each of its 32-bit words in the low half of a 64-bit lane. High halves are ignored.
/// Four vectors go through the rounds together, as each round has to wait for the one before.
HWY_INLINE void drawAhead(const RoundKeys& keys, const uint64_t* identities, Tick call,
                          LeadingBits& out) {
  constexpr size_t kTogether = 4;
  const hn::CappedTag<uint64_t, kChunk / kTogether> d;
  const hn::Repartition<uint32_t, decltype(d)> halves;
  const hn::Repartition<uint16_t, decltype(d)> quarters;
  const auto times = [&](auto words, uint32_t factor) HWY_ATTR {
    return hn::MulEven(hn::BitCast(halves, words), hn::Set(halves, factor));
  };
  const auto mixed = [&](auto product, auto word, uint32_t roundKey) HWY_ATTR {
    return hn::Xor3(hn::ShiftRight<32>(product), word, hn::BitCast(d, hn::Set(halves, roundKey)));
  };
  const auto joined = [&](auto first, auto second) HWY_ATTR {
    return hn::BitCast(
        quarters, hn::ConcatEven(halves, hn::BitCast(halves, second), hn::BitCast(halves, first)));
  };
  for (size_t lane = 0; lane < kChunk; lane += kTogether * hn::Lanes(d)) {
    std::array<std::array<hn::Vec<decltype(d)>, 4>, kTogether> x;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kTogether; ++i) {
      const auto identity = hn::LoadU(d, identities + lane + i * hn::Lanes(d));
      x[i] = {identity, hn::ShiftRight<32>(identity), hn::Set(d, call), hn::Set(d, call >> 32)};
    }
    HWY_UNROLL(10)
    for (uint32_t round = 0; round < r123::Philox4x32::rounds; ++round) {
      HWY_UNROLL(4)
      for (size_t i = 0; i < kTogether; ++i) {
        const auto product0 = times(x[i][0], PHILOX_M4x32_0);
        const auto product1 = times(x[i][2], PHILOX_M4x32_1);
        x[i] = {mixed(product1, x[i][1], keys[round][0]), product1,
                mixed(product0, x[i][3], keys[round][1]), product0};
      }
    }
    HWY_UNROLL(4)
    for (size_t word = 0; word < 4; ++word) {
      const auto first = joined(x[0][word], x[1][word]);
      const auto second = joined(x[2][word], x[3][word]);
      hn::StoreU(hn::ConcatEven(quarters, second, first), quarters, &out[2 * word][lane]);
      hn::StoreU(hn::ConcatOdd(quarters, second, first), quarters, &out[2 * word + 1][lane]);
    }
  }
}

#endif

/// Those of a chunk's `drawing` lanes that do not fire.
HWY_NOINLINE inline uint32_t losersOneByOne(const Cells& cells, const ChunkModel& model,
                                            size_t chunk, uint32_t drawing, Tick tick) {
  uint32_t lost = 0;
  for (; drawing != 0; drawing &= drawing - 1) {
    const int lane = std::countr_zero(drawing);
    const size_t index = chunk * kChunk + lane;
    const bool fires =
        cells.coins
            ? cells.coins(NeuronId(cells.range.first + index), tick)
            : draw(cells.roundKeys[0], cells.identities[index], tick) * kCertain < model.odds[lane];
    lost |= static_cast<uint32_t>(!fires) << lane;
  }
  return lost;
}

/// Brings the chunk's tosses to this call of the generator.
HWY_NOINLINE inline void toss(Cells& cells, const ChunkModel& model,
                              const PerLane<uint16_t>& leadingOdds, uint32_t draws, size_t chunk,
                              Tick call) {
  alignas(64) LeadingBits drawn;
  drawAhead(cells.roundKeys, cells.identities + chunk * kChunk, call, drawn);
  Tosses& tosses = cells.tosses[chunk][call & 1];
  tosses.call = call;
  const Tag<uint16_t> d;
  auto tied = hn::FirstN(d, 0);
  HWY_UNROLL(8)
  for (size_t tick = 0; tick < drawn.size(); ++tick) {
    uint32_t lost = 0;
    for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
      const auto bits = hn::Load(d, &drawn[tick][i]);
      const auto odds = hn::Load(d, &leadingOdds[i]);
      lost |= bitsOf(d, bits > odds) << i;
      tied = hn::Or(tied, bits == odds);
    }
    tosses.lost[tick] = lost;
  }
  if (HWY_LIKELY(hn::AllFalse(d, tied))) return;
  for (size_t tick = 0; tick < drawn.size(); ++tick) {
    uint32_t ties = 0;
    for (size_t lane = 0; lane < kChunk; ++lane) {
      ties |= static_cast<uint32_t>(drawn[tick][lane] == leadingOdds[lane]) << lane;
    }
    tosses.lost[tick] |= losersOneByOne(cells, model, chunk, ties & draws,
                                        call * kTicksPerLeadingCall + static_cast<Tick>(tick));
  }
}

/// Those of a chunk's `above` lanes that fire.
template <typename Lane>
HWY_INLINE uint32_t winners(Cells& cells, const Profile<Lane>& profile, size_t chunk,
                            uint32_t above, Tick tick) {
  if (profile.draws == 0) return above;
  const Tick call = static_cast<uint64_t>(tick) / kTicksPerLeadingCall;
  const Tosses& tosses = cells.tosses[chunk][call & 1];
  if (HWY_UNLIKELY(tosses.call != call)) {
    if (cells.coins)
      return above ^ losersOneByOne(cells, *profile.model, chunk, above & profile.draws, tick);
    toss(cells, *profile.model, profile.leadingOdds, profile.draws, chunk, call);
  }
  return above & ~tosses.lost[static_cast<uint64_t>(tick) % kTicksPerLeadingCall];
}

}  // namespace spk::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
