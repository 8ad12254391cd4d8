// `spkc --format`: one layout for all source. It sets indentation, spacing and blank lines, and
// aligns comments. Like gofmt, it leaves the author to say where lines break.
#pragma once

#include <string>

#include "compiler/syntax/source_file.h"

namespace spk {

/// Throws an Error if the file does not parse.
std::string formatted(const SourceFile& file);

}  // namespace spk
