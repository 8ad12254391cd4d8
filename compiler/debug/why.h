// `--why`: a spike, or its absence, explained in the source's names, lines and steps.
#pragma once

#include "compiler/debug/replay.h"

namespace spk {

/// With a depth above 1, the causes are explained too, and theirs.
void explainSpike(Replay& replay, Spike question, int depth, llvm::raw_ostream& out);

}  // namespace spk
