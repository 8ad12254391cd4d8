// Finds where a table starts, below any title, and which line names its columns.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "compiler/readers/dialect.h"

namespace spk {

using NamesColumns = llvm::function_ref<bool(const Cells&)>;

struct Layout {
  Body body;
  Cells header;  ///< Empty if there is none.
  /// For each column of a typical row, whether it mostly holds numbers.
  std::vector<bool> numeric;

  size_t width() const { return header.empty() ? numeric.size() : header.size(); }
  bool isNumeric(size_t column) const { return column < numeric.size() && numeric[column]; }
};

/// A header is a line that `namesColumns`, or else a line of words above columns of numbers. It may
/// be written as a comment, as NumPy does. `leastColumns` is the fewest that the caller can use.
/// Throws if the file holds nothing.
Layout findLayout(const TextFile& file, size_t leastColumns, NamesColumns namesColumns);

}  // namespace spk
