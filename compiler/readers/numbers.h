// What the readers give back for an array of numbers.
#pragma once

#include <cstdint>
#include <variant>

#include "runtime/network/shape.h"
#include "runtime/support/buffer.h"

namespace spk {

using NumberBuffer = std::variant<Buffer<int64_t>, Buffer<double>>;

struct Numbers {
  Shape shape;
  /// Row-major and finite. Integers if every value is whole and fits, however it was written.
  NumberBuffer values;
};

}  // namespace spk
