#pragma once

#include "compiler/readers/text_file.h"

namespace spk {

/// Throws a located Error if the file is not JSON. simdjson is fast, but cannot always say where.
void checkJsonSyntax(const TextFile& file);

}  // namespace spk
