// Finding the step in which a neuron's numbers are whole.
#pragma once

#include <optional>
#include <span>

namespace spk::mapping {

/// The largest number of which all values are multiples, provided that the source's floating-point
/// sums of them are exact. It is 1 if they are all 0.
std::optional<double> exactUnit(std::span<const double> values);

/// The same for values such as 0.1 and 1/3, which are only the nearest doubles to their multiples.
/// The source's sums of them carry rounding errors.
std::optional<double> nearUnit(std::span<const double> values);

/// Whether rounding errors could decide on which side of `gap` a multiple of `unit` lies.
bool isCloseCall(double gap, double unit);

/// The largest whole n for which n · `unit` + `bias` is not above `threshold`, in the source's own
/// arithmetic. It saturates, far beyond what any chip holds.
double unitsBelow(double threshold, double bias, double unit);

}  // namespace spk::mapping
