// Reads the rows of delimited text straight into columns, in parallel if there are many.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

#include "compiler/readers/dialect.h"
#include "compiler/readers/numbers.h"

namespace spk {

/// What to make of one of the file's columns.
enum class Role : uint8_t { Skip, Number, Text, NumberOrText };

struct Columns {
  size_t rows = 0;
  /// By the file's column. NumberOrText has become one or the other.
  std::vector<Role> roles;
  std::vector<NumberBuffer> numbers;
  std::vector<std::vector<std::string_view>> texts;
  std::vector<std::string_view> untagged;  ///< The lines without the body's tag.
};

/// There is a role for each cell of a row. A row of another width is an Error.
Columns readColumns(const Body& body, llvm::ArrayRef<Role> roles);

/// The columns whose role is Number, row by row in one array.
Numbers readMatrix(const Body& body, llvm::ArrayRef<Role> roles);

}  // namespace spk
