// `-O`: folds pure relays into longer synapses, and drops neurons that nothing observes. Every
// probe keeps its result, and every tunable its id.
#pragma once

#include "runtime/network/manifest.h"

namespace spk {

void optimize(Program& program);

}  // namespace spk
