#include "compiler/syntax/source_file.h"

#include <algorithm>

namespace spk {

// A generated program may have a million statements, and each is located.
Location Span::location() const {
  if (!file) return {};
  const std::string_view text = file->text;
  std::vector<uint32_t>& starts = file->lineStarts;
  if (starts.empty()) {
    starts.push_back(0);
    while (const size_t next = text.find('\n', starts.back()) + 1) starts.push_back(next);
  }
  const auto line = std::ranges::upper_bound(starts, begin) - 1;
  Location where = Location::in(file->path, text.substr(*line), begin - *line, end - begin);
  where.line += static_cast<int>(line - starts.begin());
  return where;
}

}  // namespace spk
