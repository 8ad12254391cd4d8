// `spkrun model.json`. A model in IBM's format has no source: it takes spikes, and gives those of
// its output pins.
#pragma once

#include "tools/cli/command_line.h"
#include "tools/cli/terminal.h"

namespace spk {

/// Whether the file is such a model, or has to be one because its stimulus cannot be a NIR graph's.
bool runsTrueNorthModel(const RunFlags& flags);
void runTrueNorthModel(const RunFlags& flags, Terminal& terminal);

}  // namespace spk
