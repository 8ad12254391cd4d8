// Arrays of numbers, from delimited text or NumPy's .npy format.
#pragma once

#include <filesystem>

#include "compiler/readers/numbers.h"

namespace spk {

/// Text always gives two axes; a header or title is skipped. A .npy file keeps its own shape.
Numbers readArray(const std::filesystem::path& path);

}  // namespace spk
