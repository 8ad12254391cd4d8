// How delimited text falls into lines and cells.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <string_view>

#include "compiler/readers/text_file.h"

namespace spk {

/// As a separator, this stands for any run of spaces and tabs.
constexpr char kBlanks = ' ';

using Cells = llvm::SmallVector<std::string_view, 8>;

/// Removes the first line from `text`, and gives it without blanks at either end.
std::string_view takeLine(std::string_view& text);

/// Whether the first line starts with #, % or //, or is Markdown's fence or a table's rule.
bool startsWithComment(std::string_view text);

/// Removes the first record from `text`: a line, or more if a quoted cell spans them. The cells
/// come without quotes and surrounding blanks, and empty ones at the end are left out. Between
/// blanks, a lone # starts a remark, and a Python dictionary is one last cell.
void takeRecord(std::string_view& text, char separator, Cells& cells);
Cells split(std::string_view line, char separator);

/// Splits a line on blanks, semicolons and, if asked, commas, however they are mixed.
Cells splitWords(std::string_view line, bool onCommas = true);
/// Whether the line has several words, and each of its commas lies inside a number: "1 2 0,5".
bool hasDecimalCommas(std::string_view line);

/// Judges by the first lines.
char sniffSeparator(std::string_view text);

/// A stretch of a file that holds rows. The file must outlive it.
struct Body {
  const TextFile* file;
  std::string_view text;
  char separator = kBlanks;
  /// If set, only the lines whose first word is this letter, in either case, are rows.
  char tag = 0;

  /// Removes the next row from `text`, with the comments and empty rows before it. Returns false
  /// if there is none. Lines without the tag are added to `untagged`.
  bool takeRow(Cells& cells, std::vector<std::string_view>* untagged = nullptr);
  /// Empty if there are no rows.
  Cells firstRow() const;
  /// Scans the text. A column that the row lacks gives the row's end.
  Location locate(size_t row, size_t column) const;
};

}  // namespace spk
