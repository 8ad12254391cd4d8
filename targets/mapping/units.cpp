#include "targets/mapping/units.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spk::mapping {
namespace {

/// `fmod` never rounds, so Euclid's algorithm works on doubles.
double greatestCommonDivisor(double a, double b) {
  while (b != 0) a = std::exchange(b, a == b ? 0 : std::fmod(a, b));
  return a;
}

bool isNearlyWhole(double value) {
  return std::abs(value - std::round(value)) <= 1e-13 * std::abs(value);
}

}  // namespace

std::optional<double> exactUnit(std::span<const double> values) {
  double unit = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) return std::nullopt;
    unit = greatestCommonDivisor(std::abs(value), unit);
  }
  if (unit == 0) return 1;
  // A double has 53 bits. With at most 28 in the unit, the other 25 hold any chip's voltage.
  int exponent = 0;
  const double digits = std::ldexp(std::frexp(unit, &exponent), 28);
  const bool coarse = std::ranges::all_of(
      values, [&](double value) { return std::abs(value) < std::ldexp(1, 52) * unit; });
  return coarse && digits == std::floor(digits) ? std::optional(unit) : std::nullopt;
}

std::optional<double> nearUnit(std::span<const double> values) {
  constexpr double kLargestDenominator = 10'000;
  double denominator = 1;
  for (const double value : values) {
    const double step = denominator;
    while (!isNearlyWhole(value * denominator)) {
      denominator += step;
      if (denominator > kLargestDenominator) return std::nullopt;
    }
  }
  double numerator = 0;
  for (const double value : values) {
    if (std::abs(value) > 1e6) return std::nullopt;
    numerator = greatestCommonDivisor(std::round(std::abs(value) * denominator), numerator);
  }
  return numerator / denominator;
}

bool isCloseCall(double gap, double unit) {
  return std::abs(gap / unit - std::round(gap / unit)) < 1e-4;
}

double unitsBelow(double threshold, double bias, double unit) {
  constexpr double kSaturated = 0x1p53;
  const double guess = std::floor((threshold - bias) / unit);
  if (!(std::abs(guess) < kSaturated)) return std::copysign(kSaturated, guess);
  if (guess * unit + bias > threshold) return guess - 1;
  return (guess + 1) * unit + bias > threshold ? guess : guess + 1;
}

}  // namespace spk::mapping
