// Values that exist only to be given to `input`, `population` or `connect`.
#pragma once

#include <optional>

#include "compiler/values/array.h"
#include "runtime/network/network.h"

namespace spk {

/// The data of an input: `value(…)`, `spikes(…)` or `raster(…)`.
struct Stimulus : ObjectOf<Object::Kind::Stimulus> {
  enum class Form : uint8_t { Values, SpikeTimes, Bits };
  Form form = Form::Values;
  Value data;  ///< It may depend on the run.
  SignalType type;
  int64_t least = 0;         ///< The lowest value, which the spikes spell as 0.
  bool codingGiven = false;  ///< If not, `type.coding` is inferred.
};

/// `subtract(amount)`
struct Subtraction : ObjectOf<Object::Kind::Subtraction> {
  Value amount;
};

/// `tunable(values, min:, max:)`
struct TunableValue : ObjectOf<Object::Kind::Tunable> {
  /// Throws unless every number is in range.
  void check(const Array& numbers) const {
    for (int64_t i = 0; i < numbers.size(); ++i) {
      const double number = numbers.real(i);
      if (number >= min && number <= max) continue;
      throw numbers.blame(
          Error(Fault::Value, "{} is outside the tunable's range, {} to {}", number, min, max), i);
    }
  }

  Ref<Array> values;
  double min = 0;
  double max = 0;
};

/// `hebbian(…)` or `stdp(…)`
struct Rule : ObjectOf<Object::Kind::Rule> {
  Plasticity plasticity;
};

}  // namespace spk
