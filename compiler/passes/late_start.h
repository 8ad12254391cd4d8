// Makes the neurons of a brick that starts late rest until it does.
//
// A negative threshold is first moved to 0, by shifting the voltage. Then `initial` becomes a
// synapse that arrives at the brick's step 0, and `bias` a synapse from a clock that starts then.
// That reorders sums, so it is refused wherever rounding could move a spike.
#pragma once

#include "compiler/passes/flatten.h"

namespace spk {

/// Assumes that the probes are in the manifest.
void wakeLateBricks(Program& program, llvm::ArrayRef<LateStart> bricks);

}  // namespace spk
