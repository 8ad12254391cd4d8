// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "compiler/readers/numbers.h"

namespace spk {

bool isNpy(std::string_view bytes);
Numbers parseNpy(const std::string& fileName, std::string_view bytes);

}  // namespace spk
