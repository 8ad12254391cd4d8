#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/support/error.h"

namespace spk {

struct SourceFile {
  std::string path;
  std::string text;
  bool inStdlib = false;  ///< Messages point past such a file, at what the user wrote.
  mutable std::vector<uint32_t> lineStarts;  ///< Empty until a span is located.
};

/// A stretch of source. It is cheap to copy, and must not outlive its file.
struct Span {
  const SourceFile* file = nullptr;
  uint32_t begin = 0;
  uint32_t end = 0;

  std::string_view text() const { return std::string_view(file->text).substr(begin, end - begin); }
  Location location() const;
  auto operator<=>(const Span&) const = default;
};

}  // namespace spk
