// What one cell of text means. A cell is always a view into its file's text, so it can be located.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "compiler/readers/text_file.h"

namespace spk {

/// Finite, and an integer if it is whole and fits.
using Number = std::variant<int64_t, double>;

/// Takes a point or a comma as the decimal mark; `DecimalMarks` checks that this was right.
std::optional<Number> parseNumber(std::string_view cell);
std::optional<int64_t> parseInteger(std::string_view cell);
inline bool isNumber(std::string_view cell) { return parseNumber(cell).has_value(); }

/// Whether it is one of the ways to write that a number is missing: NaN, n/a, #DIV/0!
bool isPlaceholder(std::string_view cell);
/// Whether it is a number, or was surely meant as one.
bool standsForNumber(std::string_view cell);
/// Whether a digit of any script comes before any letter, as in a damaged number: "$5", "(1)".
bool startsAsNumber(std::string_view cell);

/// Says why the cell is no number.
Error notANumber(const TextFile& file, std::string_view cell);

/// Throws if most cells are numbers and another looks like a damaged one, and not like a name.
void refuseDamagedNumbers(const TextFile& file, llvm::ArrayRef<std::string_view> cells);

/// The cell with each doubled quote made single.
std::string textOf(std::string_view cell);
/// The cell in quotes for a message, shortened if it is long.
std::string quote(std::string_view cell);
/// A column's name without case, blanks, underscores and hyphens.
std::string foldName(std::string_view name);

/// Gathers how a file writes fractions, since only the rest of the file can tell what 1,234 means.
class DecimalMarks {
 public:
  void note(std::string_view number);
  /// Adds what a later part of the file showed.
  void merge(const DecimalMarks& later);
  /// Throws if a mark that was read as decimal may as well separate thousands.
  void check(const TextFile& file) const;

 private:
  /// The first number of each kind.
  struct Uses {
    std::string_view decimal;
    std::string_view doubtful;
  };
  Uses point_;
  Uses comma_;
};

}  // namespace spk
