// From the data of an input to its spikes. Source, `--input` and `feed` all come through here.
#pragma once

#include "compiler/passes/time_grid.h"
#include "compiler/values/value.h"
#include "runtime/session/session.h"

namespace spk {

/// Nested lists whose innermost ones hold the steps at which a line fires.
struct SpikeTimes {
  explicit SpikeTimes(const Value& lines);

  Shape shape;
  std::vector<std::pair<uint32_t, double>> spikes;  ///< A line's position, and a step.
};

/// Throws an Error for data that do not fit the input.
std::vector<Spike> encodeInput(const Input& input, const Value& data, TimeGrid& grid);

/// The same, for the inputs of these names.
InputTrains encodeInputs(const Manifest& manifest,
                         std::span<const std::pair<std::string, Value>> given);

}  // namespace spk
