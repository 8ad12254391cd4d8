#include "compiler/readers/cells.h"

#include <fast_float/fast_float.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "compiler/readers/numbers.h"
#include "runtime/network/coding.h"

namespace spk {
namespace {

bool hasDigit(std::string_view cell) { return std::ranges::any_of(cell, llvm::isDigit); }

/// Digits with several marks among them, as in 1,234.5 or 1'234.
bool hasGroupedDigits(std::string_view cell) {
  return hasDigit(cell) &&
         cell.find_first_not_of("0123456789.,' ", cell.starts_with('-')) == std::string_view::npos;
}

std::string adviceOn(std::string_view cell) {
  if (cell.empty() || isPlaceholder(cell)) return "give it a finite value, or remove the row";
  if (hasGroupedDigits(cell)) return "write numbers without thousands separators";
  if (cell.starts_with('['))
    return "remove the brackets or, for JSON, end the file's name in .json";
  if (!hasDigit(cell)) return "use plain digits or, if the line is a remark, start it with #";
  if (!llvm::isASCII(cell)) return "use plain digits, spaces and minus signs, as in -1234.5";
  return "write a finite number and nothing else, as in -1234.5 or 1e-3";
}

}  // namespace

std::optional<Number> parseNumber(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  if (cell.empty() || cell.front() == ',' || cell.back() == ',') return std::nullopt;
  const char* end = cell.data() + cell.size();

  int64_t integer = 0;
  const auto asWritten = std::from_chars(cell.data(), end, integer);
  if (asWritten.ec == std::errc() && asWritten.ptr == end && integer != kNullInteger)
    return integer;

  double real = 0;
  const char mark = asWritten.ptr != end && *asWritten.ptr == ',' ? ',' : '.';
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  if (fast_float::from_chars_advanced(cell.data(), end, real, options).ptr != end) {
    return std::nullopt;
  }
  if (!std::isfinite(real)) return std::nullopt;
  if (const auto whole = asInteger(real)) return *whole;
  return real;
}

std::optional<int64_t> parseInteger(std::string_view cell) {
  const auto number = parseNumber(cell);
  if (!number || !std::holds_alternative<int64_t>(*number)) return std::nullopt;
  return std::get<int64_t>(*number);
}

bool isPlaceholder(std::string_view cell) {
  static constexpr std::array<llvm::StringLiteral, 17> kWords = {
      "nan",     "inf",     "infinity", "n/a",   "na",     "null",   "none",    "?", "#n/a",
      "#div/0!", "#value!", "#ref!",    "#num!", "#name?", "#null!", "#spill!", ""};
  const llvm::StringRef word = llvm::StringRef(cell).ltrim("+-");
  return !cell.empty() && llvm::any_of(kWords, [&](llvm::StringRef known) {
    return word.equals_insensitive(known);
  });
}

bool standsForNumber(std::string_view cell) {
  return isNumber(cell) || isPlaceholder(cell) || hasGroupedDigits(cell);
}

bool startsAsNumber(std::string_view cell) {
  for (llvm::StringRef rest = cell; !rest.empty();) {
    utf8proc_int32_t point = 0;
    const auto bytes = utf8proc_iterate(rest.bytes_begin(), std::ssize(rest), &point);
    const utf8proc_category_t kind = utf8proc_category(point);
    if (kind == UTF8PROC_CATEGORY_ND) return true;
    if (bytes < 0 || (kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LO)) break;
    rest = rest.drop_front(bytes);
  }
  return false;
}

Error notANumber(const TextFile& file, std::string_view cell) {
  Error error = cell.empty() ? Error(Fault::Data, "a number is missing")
                             : Error(Fault::Data, "{} is not a number", quote(cell));
  return error.at(file.locate(cell)).help(adviceOn(cell));
}

void refuseDamagedNumbers(const TextFile& file, llvm::ArrayRef<std::string_view> cells) {
  if (2 * static_cast<size_t>(llvm::count_if(cells, isNumber)) < cells.size()) return;
  for (const std::string_view cell : cells) {
    if (isNumber(cell)) continue;
    if (cell.empty() || isPlaceholder(cell) || hasDigit(cell) || startsAsNumber(cell))
      throw notANumber(file, cell);
  }
}

std::string textOf(std::string_view cell) {
  std::string text;
  for (size_t at = 0; (at = cell.find("\"\"")) != std::string_view::npos;) {
    text += cell.substr(0, at + 1);
    cell.remove_prefix(at + 2);
  }
  return text += cell;
}

std::string quote(std::string_view cell) {
  constexpr size_t kLongest = 40;
  return fmt::format("'{}{}'", cell.substr(0, kLongest), cell.size() > kLongest ? "..." : "");
}

std::string foldName(std::string_view name) {
  std::string folded;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name.substr(i).starts_with("\u00A0")) {
      ++i;
    } else if (!llvm::isSpace(name[i]) && name[i] != '_' && name[i] != '-') {
      folded += llvm::toLower(name[i]);
    }
  }
  return folded;
}

void DecimalMarks::note(std::string_view number) {
  const size_t first = number.starts_with('-') || number.starts_with('+');
  size_t mark = first;
  while (mark < number.size() && llvm::isDigit(number[mark])) ++mark;
  if (mark == number.size() || (number[mark] != '.' && number[mark] != ',')) return;

  const bool doubtful = number.size() == mark + 4 && mark > first && mark <= first + 3 &&
                        number[first] != '0' &&
                        llvm::all_of(number.substr(mark + 1), llvm::isDigit);
  Uses& uses = number[mark] == '.' ? point_ : comma_;
  std::string_view& earliest = doubtful ? uses.doubtful : uses.decimal;
  if (earliest.empty()) earliest = number;
}

void DecimalMarks::merge(const DecimalMarks& later) {
  for (const Uses& uses : {later.point_, later.comma_}) {
    note(uses.decimal);
    note(uses.doubtful);
  }
}

void DecimalMarks::check(const TextFile& file) const {
  std::string_view doubtful;
  if (!comma_.decimal.empty()) doubtful = point_.doubtful;
  if (doubtful.empty() && (comma_.decimal.empty() || !point_.decimal.empty())) {
    doubtful = comma_.doubtful;
  }
  if (doubtful.empty()) return;

  const std::string_view before = doubtful.substr(0, doubtful.size() - 4);
  const std::string_view after = doubtful.substr(doubtful.size() - 3);
  throw Error(Fault::Data, "{} is ambiguous: its mark may be decimal or separate thousands",
              quote(doubtful))
      .at(file.locate(doubtful))
      .help(fmt::format("write {0}{1} or {0}.{1}0", before, after));
}

}  // namespace spk
