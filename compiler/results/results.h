// From readings to outputs: decoding, readouts, and `across`.
#pragma once

#include "compiler/values/value.h"
#include "runtime/session/readings.h"

namespace spk {

class Interpreter;

/// The reading is used up.
Value valueOf(Reading& reading, const Probe& probe, Tick ticksPerStep);

/// Whether an output whose window was cut short deserves a warning.
enum class Unfinished : uint8_t { Surprising, Expected };

/// A record of the outputs, given the readings of each of the manifest's runs, which are used up.
/// With several runs, an output that differs between them is a list.
Value resultsOf(Interpreter& interpreter, const Value& outputs, const Manifest& manifest,
                llvm::MutableArrayRef<std::vector<Reading>> runs,
                Unfinished unfinished = Unfinished::Surprising);

}  // namespace spk
