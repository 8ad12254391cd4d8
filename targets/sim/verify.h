// A checksum catches accidents. These checks catch a file that was made to have the right ones.
#pragma once

#include <string_view>

#include "runtime/network/manifest.h"
#include "targets/sim/tables.h"

namespace spk::sim {

/// Throws an Error that says that the image is damaged, and why, unless `sound`.
void requireSound(bool sound, std::string_view otherwise);

/// Throws an Error unless running the tables stays within their arrays.
void verify(const Tables& tables, const Manifest& manifest);

}  // namespace spk::sim
