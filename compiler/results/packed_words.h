// An array's elements as short text. docs/formats.md has the encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "runtime/support/buffer.h"

namespace spk {

std::string packWords(std::span<const int64_t> words);
/// Nothing, unless the text holds just `count` words.
std::optional<Buffer<int64_t>> unpackWords(std::string_view text, size_t count);

}  // namespace spk
