#pragma once

#include <cmath>
#include <optional>

#include "compiler/values/value.h"

namespace spk::nir {

/// The step that snnTorch assumes, for a file that does not give its own.
constexpr double kDefaultDt = 1e-4;

inline bool isStepLength(double dt) { return dt > 0 && std::isfinite(dt); }

/// What a NIR file leaves open.
struct Request {
  std::optional<double> dt;  ///< The length of a step, in the file's unit of time.
  bool subtracts = false;    ///< Whether firing takes off v_threshold − v_reset.
  Value stimulus;            ///< Null, or an array with a row for each step.

  bool empty() const { return !dt && !subtracts && stimulus.isNull(); }
};

}  // namespace spk::nir
