// The targets that this build has.
#pragma once

#include <span>

#include "runtime/session/target.h"

namespace spk {

/// The simulator comes first.
std::span<const Target* const> allTargets();
/// Throws an Error if there is none.
const Target& targetNamed(std::string_view name);
/// The target whose image this is, or null.
const Target* targetOfImage(const std::filesystem::path& path);

}  // namespace spk
