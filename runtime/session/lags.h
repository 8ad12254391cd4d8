// A pipelined import runs each layer some ticks behind the one that feeds it. These functions hide
// that, so that everything above them sees the times that the imported model means.
#pragma once

#include <memory>

#include "runtime/network/manifest.h"
#include "runtime/session/machine.h"

namespace spk {

/// Runs ahead by the longest lag, so all its input must be injected before it first advances.
/// A machine whose groups have no lags comes back as it is.
std::unique_ptr<Machine> withoutLags(std::unique_ptr<Machine> machine, const Origins& origins);

/// Gives each synapse the delay between reported times. That can be 0, so the network can be
/// followed and exported, but not compiled.
void removeLags(Program& program);

}  // namespace spk
