#pragma once

#include <filesystem>

#include "compiler/values/value.h"

namespace spk {

/// The numbers in a table, `.npy` or JSON file.
Value readData(const std::filesystem::path& path);

}  // namespace spk
