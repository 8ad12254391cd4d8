// What libhdf5 would find in a NIR file, as text that a fuzzer can change to some purpose.
#pragma once

#include <string_view>

#include "compiler/nir/hdf5/tree.h"

namespace spk::fuzz {

/// Each line is an array: its path from the group 'node', its shape, and words or numbers that are
/// repeated to fill it. So `nodes/fc/weight [2,3] 0.5 -1`, or `type [] NIRGraph`.
nir::Tree nirTreeOf(std::string_view text);

}  // namespace spk::fuzz
