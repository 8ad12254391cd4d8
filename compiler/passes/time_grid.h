// The coarsest grid that holds 1 and every delay.
#pragma once

#include <unordered_map>

#include "runtime/network/manifest.h"

namespace spk {

class TimeGrid {
 public:
  explicit TimeGrid(Tick ticksPerStep = 1) : ticksPerStep_(ticksPerStep) {}

  /// Refines the grid to hold the duration. Throws if that takes one finer than the limit.
  void include(double steps) {
    if (steps != static_cast<double>(static_cast<int64_t>(std::min(steps, kLongest))))
      refine(steps);
  }
  /// Throws if the duration is not on the grid.
  Tick ticksIn(double steps) {
    const auto whole = static_cast<int64_t>(std::min(steps, kLongest));
    return ticksPerStep_ == 1 && steps == static_cast<double>(whole) ? whole : convert(steps);
  }
  /// How many ticks come before a time, which need not be on the grid.
  double ticksBefore(double steps) const;
  Tick ticksPerStep() const { return ticksPerStep_; }

 private:
  /// Beyond this many steps a float no longer holds every whole number.
  static constexpr double kLongest = 0x1p53;

  struct Fraction {
    int64_t numerator;
    int64_t denominator;
  };
  Fraction fractionOf(double steps);
  void refine(double steps);
  Tick convert(double steps);

  Tick ticksPerStep_;
  std::unordered_map<double, Fraction> fractions_;
};

/// On a grid finer than the step, whatever acts "each step" has no one meaning. Throws an Error at
/// the first neuron that does so. `cause` is where a fractional time was given.
void checkFitsFineGrid(const Program& program, const Location& cause);

}  // namespace spk
