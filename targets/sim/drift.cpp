#include "targets/sim/drift.h"

#include <algorithm>
#include <cmath>

namespace spk::sim {

// Between two powers of two, doubles are evenly spaced, so how a sum rounds depends only on whether
// v is an odd or an even one. After one tick, then, every pair of ticks moves v by the same amount.
double drift(double v, double current, double bias, Tick ticks) {
  const auto tick = [&](double from) { return (from + current) + bias; };
  const double margin = 8 * (std::abs(current) + std::abs(bias));
  while (ticks > 0 && std::isfinite(v)) {
    const double low = std::ldexp(1.0, std::ilogb(v));
    const bool isClear = std::abs(v) - margin > low && std::abs(v) + margin < 2 * low;
    const double next = tick(v);
    if (next == v) break;
    v = next;
    --ticks;
    if (!isClear) continue;

    const double stride = tick(tick(v)) - v;
    if (stride == 0) return ticks % 2 == 0 ? v : tick(v);
    const double room = (stride > 0) == (v > 0) ? low - (std::abs(v) - low) : std::abs(v) - low;
    const auto pairs =
        std::clamp<Tick>(static_cast<Tick>((room - margin) / std::abs(stride)) - 2, 0, ticks / 2);
    v += stride * static_cast<double>(pairs);
    ticks -= 2 * pairs;
  }
  return v;
}

}  // namespace spk::sim
