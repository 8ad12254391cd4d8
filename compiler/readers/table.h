// Tables with named columns, from delimited text. docs/files.md has the rules.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/support/buffer.h"
#include "runtime/support/error.h"

namespace spk {

struct ColumnRequest {
  std::string name;
  /// Every row's value if the file has no such column. Without one, the column must be there.
  std::optional<double> fallback;
  /// Whether a cell that is no number is an error. If not, it makes the column one of strings.
  bool numeric = true;
};

struct TableRequest {
  /// Matched without regard to case, spaces or order. If empty, all of the file's columns.
  std::vector<ColumnRequest> columns;
};

struct Column {
  std::string name;
  std::variant<Buffer<int64_t>, Buffer<double>, std::vector<std::string>> values;
};

struct Table {
  std::vector<Column> columns;  ///< In the request's order, and under its names.
  size_t rows = 0;
  /// Where the cell at (row, column) was written. It scans the file, so it is for errors only. It
  /// keeps the file in memory, and still works when `columns` have been moved away.
  std::function<Location(size_t row, size_t column)> locate;
};

Table readTable(const std::filesystem::path& path, const TableRequest& request = {});

}  // namespace spk
