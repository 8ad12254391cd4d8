#pragma once

#include <string>

#include "compiler/syntax/source_file.h"

namespace spk {

/// A Markdown page of a module's `##` comments: the one that opens the file, and those above its
/// functions and bricks.
std::string documentationOf(const SourceFile& file);

}  // namespace spk
