// What the readers give back for an array of numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <variant>

#include "runtime/network/shape.h"
#include "runtime/support/buffer.h"

namespace spk {

using NumberBuffer = std::variant<Buffer<int64_t>, Buffer<double>>;

/// The integer that equals `value`, if there is one. The lowest is left out, as it stands for null.
inline std::optional<int64_t> asInteger(double value) {
  if (!(std::abs(value) < 0x1p63)) return std::nullopt;
  const auto integer = static_cast<int64_t>(value);
  return static_cast<double>(integer) == value ? std::optional(integer) : std::nullopt;
}

/// Integers, if all are whole.
inline NumberBuffer narrowed(Buffer<double> reals) {
  if (!std::ranges::all_of(reals, [](double x) { return asInteger(x).has_value(); })) return reals;
  return Buffer<int64_t>(reals.begin(), reals.end());
}

struct Numbers {
  Shape shape;
  /// Row-major and finite. Integers if every value is whole and fits, however it was written.
  NumberBuffer values;
};

}  // namespace spk
