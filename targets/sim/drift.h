#pragma once

#include "runtime/network/ids.h"

namespace spk::sim {

/// Exactly what `ticks` rounds of `v = (v + current) + bias` give, without doing them all.
double drift(double v, double current, double bias, Tick ticks);

}  // namespace spk::sim
