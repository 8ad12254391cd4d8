#include "compiler/readers/dialect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "compiler/readers/cells.h"

namespace spk {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kSniffedLines = 64;
/// In order of precedence: a file with semicolons may well have a comma on each line too.
constexpr std::string_view kSeparators = ";|\t,";

/// NetworkX writes an edge's attributes as a Python dictionary.
constexpr std::string_view kDictionaryStart = "{'";

bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string_view trim(std::string_view text) {
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  return text;
}

/// Removes the first cell, up to the end of `text` or a character for which `ends` holds. A quote
/// that is not closed just before such a character is ordinary text.
template <typename Predicate>
std::string_view takeCell(std::string_view& text, Predicate ends) {
  const auto skipPadding = [&](size_t at) {
    while (at < text.size() && isBlank(text[at]) && !ends(text[at])) ++at;
    return at;
  };
  text.remove_prefix(skipPadding(0));
  if (text.starts_with('"')) {
    size_t close = text.find('"', 1);
    while (close != kNone && text.substr(close).starts_with("\"\"")) {
      close = text.find('"', close + 2);
    }
    const size_t next = close == kNone ? 0 : skipPadding(close + 1);
    if (next > 0 && (next == text.size() || ends(text[next]))) {
      const std::string_view cell = text.substr(1, close - 1);
      text.remove_prefix(next);
      return trim(cell);
    }
  }
  const std::string_view cell = text.substr(0, std::ranges::find_if(text, ends) - text.begin());
  text.remove_prefix(cell.size());
  return trim(cell);
}

bool holdsSeveralNumbers(std::string_view cell) {
  return llvm::count_if(split(cell, kBlanks), isNumber) > 1;
}

/// Whether another separator divides the line, and leaves commas only inside numbers.
bool commasYield(std::string_view line) {
  return llvm::any_of(kSeparators.substr(0, kSeparators.find(',')), [&](char separator) {
    return line.find(separator) != kNone &&
           llvm::all_of(split(line, separator), [](std::string_view cell) {
             return cell.find(',') == kNone || isNumber(cell);
           });
  });
}

/// How many of the lines `separator` divides, or 0 if it fails on most of them once it has begun.
size_t linesDividedBy(char separator, llvm::ArrayRef<std::string_view> lines) {
  size_t divided = 0;
  size_t undivided = 0;
  size_t width = 0;
  for (const std::string_view line : lines) {
    const Cells cells = line.find(separator) == kNone ? Cells() : split(line, separator);
    bool divides = cells.size() > 1 || (!cells.empty() && line.back() == separator);
    if (divides && separator == '\t') divides = llvm::none_of(cells, holdsSeveralNumbers);
    if (divides && separator == ',') divides = !commasYield(line);
    // "Gate 1,5" has two cells under "name,value", but "1 2 0,5" has three wherever it stands.
    if (divides && separator == ',' && hasDecimalCommas(line)) {
      divides = cells.size() == width && llvm::none_of(cells, holdsSeveralNumbers);
    }
    width = divides ? cells.size() : 0;
    if (divides) {
      ++divided;
    } else if (divided > 0) {
      ++undivided;
    }
  }
  return divided > undivided ? divided : 0;
}

bool startsWithTag(std::string_view text, char tag) {
  const std::string_view word = llvm::StringRef(text).ltrim(" \t\"").take_front(2);
  return !word.empty() && llvm::toLower(word[0]) == tag &&
         (word.size() == 1 || !llvm::isAlnum(word[1]));
}

}  // namespace

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return trim(line);
}

bool startsWithComment(std::string_view text) {
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  if (text.starts_with('#'))
    return !isPlaceholder(text.substr(0, text.find_first_of(" \t,;|\r\n")));
  constexpr std::array kMarks = {"%", "//", "```", "|--", "|:-", "| --", "| :-"};
  return llvm::any_of(kMarks, [&](std::string_view mark) { return text.starts_with(mark); });
}

void takeRecord(std::string_view& text, char separator, Cells& cells) {
  const bool onBlanks = separator == kBlanks;
  const auto ends = [=](char c) { return c == separator || c == '\n' || (onBlanks && c == '\t'); };
  cells.clear();
  for (bool more = true; more;) {
    if (onBlanks && !cells.empty() &&
        (text.starts_with("# ") || text.starts_with(kDictionaryStart))) {
      const std::string_view last = takeLine(text);
      if (last.front() != '#') cells.push_back(last);
      break;
    }
    const bool quoted = text.starts_with('"');
    const std::string_view cell = takeCell(text, ends);
    if (!onBlanks || quoted || !cell.empty()) cells.push_back(cell);
    more = !text.empty() && text.front() != '\n';
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

Cells split(std::string_view line, char separator) {
  Cells cells;
  takeRecord(line, separator, cells);
  return cells;
}

Cells splitWords(std::string_view line, bool onCommas) {
  const auto ends = [=](char c) { return isBlank(c) || c == ';' || (onCommas && c == ','); };
  Cells words;
  while (!line.empty()) {
    if (ends(line.front())) {
      line.remove_prefix(1);
    } else if (const std::string_view word = takeCell(line, ends); !word.empty()) {
      words.push_back(word);
    }
  }
  return words;
}

bool hasDecimalCommas(std::string_view line) {
  if (line.find(',') == kNone) return false;
  const Cells words = splitWords(line, false);
  return words.size() > 1 && llvm::all_of(words, [](std::string_view word) {
           const size_t comma = word.find(',');
           // 1.234,5 counts, so that it is refused as a number and not read as two.
           const bool grouped = comma != kNone && comma >= 5 && word[comma - 4] == '.' &&
                                isNumber(word.substr(comma - 3));
           return comma == kNone || grouped || isNumber(word);
         });
}

char sniffSeparator(std::string_view text) {
  llvm::SmallVector<std::string_view, kSniffedLines> lines;
  while (!text.empty() && lines.size() < kSniffedLines) {
    const std::string_view line = takeLine(text);
    if (line.find_first_not_of(kSeparators) != kNone && !startsWithComment(line)) {
      lines.push_back(line.ends_with('}') ? line.substr(0, line.find(kDictionaryStart)) : line);
    }
  }
  char best = kBlanks;
  size_t most = 0;
  for (const char separator : kSeparators) {
    if (const size_t divided = linesDividedBy(separator, lines); divided > most) {
      most = divided;
      best = separator;
    }
  }
  return best;
}

bool Body::takeRow(Cells& cells, std::vector<std::string_view>* untagged) {
  while (!text.empty()) {
    if (startsWithComment(text)) {
      takeLine(text);
    } else if (tag != 0 && !startsWithTag(text, tag)) {
      const std::string_view line = takeLine(text);
      if (untagged) untagged->push_back(line);
    } else {
      takeRecord(text, separator, cells);
      if (!cells.empty()) return true;
    }
  }
  cells.clear();
  return false;
}

Cells Body::firstRow() const {
  Cells cells;
  Body(*this).takeRow(cells);
  return cells;
}

Location Body::locate(size_t row, size_t column) const {
  Body rest = *this;
  Cells cells;
  for (size_t taken = 0; taken <= row; ++taken) {
    if (!rest.takeRow(cells)) return {file->name()};
  }
  return file->locate(column < cells.size() ? cells[column]
                                            : cells.back().substr(cells.back().size()));
}

}  // namespace spk
