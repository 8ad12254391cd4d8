// The .spkb file. docs/engine.md has its layout.
#pragma once

#include <filesystem>

#include "runtime/network/manifest.h"
#include "targets/sim/tables.h"

namespace spk::sim {

void writeImage(const std::filesystem::path& path, const Tables& tables, const Manifest& manifest);

/// The tables show the file's own bytes. They are safe to run, whoever wrote the file.
/// If they are to `passThrough`, little of the file is in memory at any time.
std::pair<Tables, Manifest> readImage(const std::filesystem::path& path, bool passThrough = false);

bool looksLikeImage(const std::filesystem::path& path);

}  // namespace spk::sim
