#include "compiler/syntax/literals.h"

#include <algorithm>
#include <charconv>

namespace spk {
namespace {

std::string digitsAt(Span span) {
  std::string digits(span.text());
  std::erase(digits, '_');
  return digits;
}

}  // namespace

int64_t integerAt(Span span) {
  const std::string digits = digitsAt(span);
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
  int64_t value = 0;
  const char* first = digits.data() + (base == 10 ? 0 : 2);
  if (first == digits.data() + digits.size())
    throw Error(Fault::Syntax, "this integer has no digits").at(span.location());
  if (std::from_chars(first, digits.data() + digits.size(), value, base).ec != std::errc()) {
    throw Error(Fault::Value, "this integer does not fit in 64 bits").at(span.location());
  }
  return value;
}

double floatAt(Span span) {
  const std::string digits = digitsAt(span);
  double value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    throw Error(Fault::Value, "this number does not fit in a float").at(span.location());
  }
  return value;
}

std::string stringAt(Span span) {
  constexpr std::string_view kEscapes = "nrt\\\"'";
  constexpr std::string_view kMeanings = "\n\r\t\\\"'";
  const std::string& text = span.file->text;
  std::string value;
  for (uint32_t at = span.begin + 1; at + 1 < span.end; ++at) {
    if (text[at] != '\\') {
      value += text[at];
      continue;
    }
    const size_t escape = kEscapes.find(text[++at]);
    if (escape == std::string_view::npos) {
      throw Error(Fault::Syntax, "unknown escape in a string")
          .at(Span{span.file, at - 1, at + 1}.location())
          .help("write \\\\ for a backslash");
    }
    value += kMeanings[escape];
  }
  return value;
}

Coding codingAt(Span span) {
  if (const auto coding = codingNamed(span.text())) return *coding;
  std::vector<std::string> names;
  for (size_t i = 0; i < kCodingCount; ++i) names.emplace_back(nameOf(static_cast<Coding>(i)));
  throw Error(Fault::Name, "unknown coding '{}'", span.text())
      .at(span.location())
      .help(suggestName(span.text(), names));
}

ast::Param::Type paramTypeAt(Span span) {
  const std::vector<std::string> names = {"int",  "float", "bool", "string",
                                          "file", "list",  "array"};
  const auto found = std::ranges::find(names, span.text());
  if (found != names.end()) return static_cast<ast::Param::Type>(found - names.begin());
  throw Error(Fault::Name, "unknown type '{}'", span.text())
      .at(span.location())
      .help("a param is an int, float, bool, string, file, list or array");
}

}  // namespace spk
