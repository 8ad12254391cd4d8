// Parts of a network that can do nothing, which is seldom what was meant.
#pragma once

#include <filesystem>

#include "runtime/network/manifest.h"
#include "runtime/support/console.h"

namespace spk {

/// Warns of neurons that can never fire, and of inputs that nothing uses. What the stdlib builds is
/// left alone: there such neurons follow from the data, as an unreachable vertex does.
void warnOfDeadParts(const Program& program, const std::filesystem::path& stdlib, Console& console);

}  // namespace spk
