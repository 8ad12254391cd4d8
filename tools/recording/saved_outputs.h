#pragma once

#include <filesystem>

#include "compiler/values/value.h"

namespace spk {

/// `--save`: as .npy or .json by the path's extension, and otherwise as CSV.
void saveOutput(const std::string& name, const Value& value, const std::filesystem::path& path);

}  // namespace spk
