// Lines split into words, so that programs can parse loose formats (CNF, TSPLIB, OBJ) themselves.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace spk {

struct Row {
  int line = 0;  ///< From 1.
  /// A whole number is an integer, however it was written.
  std::vector<std::variant<int64_t, double, std::string>> cells;
  std::string text;  ///< The line as written.
};

/// Each line that has a word, split on blanks, tabs, semicolons and commas, except for decimal
/// commas. Comment lines are kept, as only the caller knows how its format marks them.
std::vector<Row> readRows(const std::filesystem::path& path);

}  // namespace spk
