#include "compiler/readers/words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/readers/cells.h"
#include "compiler/readers/dialect.h"

namespace spk {
namespace {

/// A line with several words that are no numbers says nothing about how the file writes numbers.
bool isProse(const Cells& words) {
  return words.size() - llvm::count_if(words, standsForNumber) > 1;
}

/// Whether "1,5" alone on a line is one number: it is if other lines have decimal commas, and none
/// has commas between numbers.
bool prefersDecimalCommas(std::string_view text) {
  bool decimal = false;
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    if (line.find(',') == std::string_view::npos || isNumber(line)) continue;
    if (isProse(splitWords(line))) continue;
    if (!hasDecimalCommas(line)) return false;
    decimal = true;
  }
  return decimal;
}

}  // namespace

std::vector<Row> readRows(const std::filesystem::path& path) {
  const TextFile file(path);
  const bool decimalCommas = prefersDecimalCommas(file.text());
  DecimalMarks marks;
  std::vector<Row> rows;
  std::string_view rest = file.text();
  for (int number = 1; !rest.empty(); ++number) {
    const llvm::StringRef written = llvm::StringRef(rest).split('\n').first.rtrim('\r');
    const std::string_view line = takeLine(rest);
    const Cells words =
        splitWords(line, !(decimalCommas && isNumber(line)) && !hasDecimalCommas(line));
    if (words.empty()) continue;

    const bool prose = line.find_first_of(",.") != std::string_view::npos && isProse(words);
    Row& row = rows.emplace_back(Row{number, {}, written.str()});
    row.cells.reserve(words.size());
    for (const std::string_view word : words) {
      const auto value = parseNumber(word);
      if (!value) {
        row.cells.emplace_back(textOf(word));
        continue;
      }
      if (!prose) marks.note(word);
      std::visit([&](auto x) { row.cells.emplace_back(x); }, *value);
    }
  }
  marks.check(file);
  return rows;
}

}  // namespace spk
