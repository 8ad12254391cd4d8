// The outputs as an image stores them: each readout's source text, and the values that it captured.
// Stored as source, readouts stay valid whatever becomes of the evaluator. docs/formats.md has the
// layout.
#pragma once

#include "compiler/values/value.h"
#include "runtime/network/manifest.h"

namespace spk {

class Interpreter;

std::string storeOutputs(const Value& outputs);
/// From `manifest.readouts`. Throws an Error if they are damaged.
Value restoreOutputs(Interpreter& interpreter, const Manifest& manifest);

}  // namespace spk
