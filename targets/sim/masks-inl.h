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

/// Writes `first` plus each of the lanes, and may write up to kChunk numbers in all. A branch for
/// each lane would be mispredicted, so a few are written whether they are there or not.
HWY_INLINE void listLanes(uint32_t first, uint32_t lanes, uint32_t* out) {
  constexpr size_t kFew = 4;
  if (hwy::PopCount(lanes) <= kFew) {
    uint64_t rest = lanes | ~uint64_t{UINT32_MAX};
    HWY_UNROLL(4)
    for (size_t i = 0; i < kFew; ++i, rest &= rest - 1) {
      out[i] = first + hwy::Num0BitsBelowLS1Bit_Nonzero64(rest);
    }
    return;
  }
  const Tag<uint32_t> d;
  for (size_t i = 0; i < kChunk; i += hn::Lanes(d)) {
    const auto fires = maskOf(d, lanes >> i);
    hn::StoreU(hn::Compress(hn::Iota(d, 0) + hn::Set(d, first + i), fires), d, out);
    out += hn::CountTrue(d, fires);
  }
}

}  // namespace spk::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
