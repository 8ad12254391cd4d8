// A stimulus has a row of real numbers for each step. An input can only fire, so each of its lines
// has a neuron for each binary digit that the numbers need.
#pragma once

#include <filesystem>

#include "compiler/values/array.h"
#include "runtime/session/session.h"

namespace spk::nir {

/// From CSV, .npy or JSON. Errors about its numbers name the file.
Value readStimulus(const std::filesystem::path& path);

class StimulusRows {
 public:
  /// Throws unless each row has `width` finite numbers.
  StimulusRows(const Value& data, int64_t width);

  int64_t steps() const { return numbers_->size() / width_; }
  /// Input::levels that can spell the numbers in `lines` columns from `first`.
  std::vector<double> levelsFor(int64_t first, int64_t lines) const;
  /// The input's spikes, from the columns that begin at `first`.
  std::vector<Spike> encode(const Input& input, int64_t first) const;

 private:
  /// Calls `visit(step, line, element)` for the numbers in those columns that may not be 0.
  void forEachNonzero(int64_t first, int64_t lines, auto visit) const;

  Ref<Array> numbers_;
  int64_t width_;
  Buffer<uint32_t> nonzero_;  ///< Elements, in order. Most stimuli are mostly 0.
};

struct EncodedStimulus {
  InputTrains trains;
  int64_t steps;
};

/// For all the inputs that have levels, whose lines are the columns in turn.
EncodedStimulus encodeStimulus(const Manifest& manifest, const Value& data);

}  // namespace spk::nir
