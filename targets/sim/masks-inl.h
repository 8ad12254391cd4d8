// Sets of a chunk's lanes: as bits, as masks and as lists. Included once for each instruction set.
#if defined(SPK_SIM_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPK_SIM_MASKS_INL_H
#undef SPK_SIM_MASKS_INL_H
#else
#define SPK_SIM_MASKS_INL_H
#endif

#include <hwy/highway.h>

#include "targets/sim/tables.h"

HWY_BEFORE_NAMESPACE();
namespace spk::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Lane>
using Tag = hn::CappedTag<Lane, kChunk>;

template <typename D>
HWY_INLINE uint32_t bitsOf(D d, hn::Mask<D> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

template <typename D>
HWY_INLINE hn::Mask<D> maskOf(D d, uint64_t bits) {
  bits &= (uint64_t{1} << hn::Lanes(d)) - 1;
  return hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
}

using Indices = hn::CappedTag<uint32_t, kChunk / 2>;

HWY_INLINE uint32_t* listManyLanes(uint32_t first, uint32_t lanes, uint32_t* out) {
  const Indices d;
  HWY_UNROLL(2)
  for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
    const auto fires = maskOf(d, lanes >> i);
    hn::StoreU(hn::Compress(hn::Iota(d, i) + hn::Set(d, first), fires), d, out);
    out += hn::CountTrue(d, fires);
  }
  return out;
}

/// Writes `first` plus each of the lanes of a chunk or two, and returns the end of those. It may
/// write up to kChunk numbers more: a branch for each lane would be mispredicted.
template <typename Bits>
HWY_INLINE uint32_t* listLanes(uint32_t first, Bits lanes, uint32_t* out) {
  constexpr size_t kFew = 4;
  const size_t count = hwy::PopCount(lanes);
  if (count > kFew) {
    out = listManyLanes(first, lanes, out);
    if constexpr (sizeof(Bits) * 8 > kChunk)
      out = listManyLanes(first + kChunk, lanes >> kChunk, out);
    return out;
  }
  HWY_UNROLL(4)
  for (size_t i = 0; i < kFew; ++i, lanes &= lanes - 1) {
    out[i] = first + hwy::Num0BitsBelowLS1Bit_Nonzero64(lanes | uint64_t{1} << 63);
  }
  return out + count;
}

/// Writes the positions of the words that are not 0, and returns the end of those.
HWY_INLINE uint32_t* listNonzero(std::span<const uint32_t> words, uint32_t* out) {
  // A vector cannot be loaded from words that are still on their way to the cache.
  constexpr size_t kJustWritten = 8;
  const Indices d;
  uint32_t i = 0;
  for (auto places = hn::Iota(d, 0); i + hn::Lanes(d) + kJustWritten <= words.size();
       i += hn::Lanes(d), places = places + hn::Set(d, hn::Lanes(d))) {
    const auto isSet = hn::LoadU(d, &words[i]) != hn::Zero(d);
    hn::StoreU(hn::Compress(places, isSet), d, out);
    out += hn::CountTrue(d, isSet);
  }
  for (; i < words.size(); ++i) {
    *out = i;
    out += words[i] != 0;
  }
  return out;
}

}  // namespace spk::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
