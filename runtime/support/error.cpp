#include "runtime/support/error.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <array>

#include "runtime/support/text.h"

namespace spk {
namespace {

constexpr std::array kFaultCodes = {"syntax", "name", "type", "shape", "value",  "coding", "assert",
                                    "limit",  "file", "data", "image", "target", "run"};

/// A generated file can be one line of many megabytes; this much is kept either side of a fault.
constexpr size_t kContextBytes = 120;

/// Text from a user's file must not be able to steer the terminal.
std::string printable(llvm::StringRef text) {
  std::string safe = validUtf8(text);
  std::ranges::replace_if(
      safe, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; }, ' ');
  return safe;
}

int columnsOf(llvm::StringRef text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(printable(text));
  return width < 0 ? static_cast<int>(text.size()) : width;
}

std::string styled(std::string_view text, std::string_view style, bool color) {
  return color ? fmt::format("\033[{}m{}\033[0m", style, text) : std::string(text);
}

size_t firstShownByte(int column) {
  return std::max<size_t>(column, kContextBytes) - kContextBytes;
}

std::string renderEntry(const Location& where, std::string_view severity, std::string_view style,
                        std::string_view message, bool color) {
  std::string place = where.file.empty() ? "" : where.brief();
  if (where.column > 0) place += fmt::format(":{}", where.column);
  std::string out = place.empty() ? "" : styled(printable(place) + ": ", "1", color);
  out += fmt::format("{} {}\n", styled(fmt::format("{}:", severity), style, color),
                     printable(message));
  if (where.text.empty() && where.column == 0) return out;

  out += fmt::format("{:5} | {}\n", where.line, printable(where.text));
  if (where.column == 0) return out;
  const llvm::StringRef text = where.text;
  const size_t caret = where.column - 1 - firstShownByte(where.column);
  const int width = std::max(1, columnsOf(text.substr(caret, where.length)));
  return out + fmt::format("      | {}{}\n", std::string(columnsOf(text.take_front(caret)), ' '),
                           styled("^" + std::string(width - 1, '~'), "1;32", color));
}

}  // namespace

const char* codeOf(Fault fault) { return kFaultCodes.at(static_cast<size_t>(fault)); }

Location Location::in(std::string file, std::string_view content, size_t offset, size_t length) {
  const llvm::StringRef before = llvm::StringRef(content).take_front(offset);
  const size_t lineStart = before.rfind('\n') + 1;
  const int column = static_cast<int>(before.size() - lineStart) + 1;
  const llvm::StringRef text = llvm::StringRef(content)
                                   .substr(lineStart + firstShownByte(column), 2 * kContextBytes)
                                   .take_until([](char c) { return c == '\n' || c == '\r'; });
  return {std::move(file), static_cast<int>(before.count('\n')) + 1, column,
          static_cast<int>(std::min(length, kContextBytes)), text.str()};
}

std::string Location::brief() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }

Error& Error::at(Location where) {
  if (!located()) where_ = std::move(where);
  return *this;
}

Error& Error::note(Location where, std::string message) {
  notes_.push_back({std::move(where), std::move(message)});
  return *this;
}

Error& Error::help(std::string message) {
  help_ = std::move(message);
  return *this;
}

std::string Error::render(bool color) const {
  const char* code = codeOf(fault_);
  std::string out =
      renderEntry(where_, "error", "1;31", fmt::format("{} [{}]", message_, code), color);
  if (!help_.empty()) out += renderEntry({}, "help", "1;36", help_, color);
  for (const Note& note : notes_) out += renderEntry(note.where, "note", "1", note.message, color);
  return out;
}

std::string renderWarning(const Note& warning, bool color) {
  return renderEntry(warning.where, "warning", "1;35", warning.message, color);
}

std::string suggestName(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string wanted = llvm::StringRef(name).lower();
  const std::string* nearest = nullptr;
  unsigned bound = name.size() < 4 ? 2 : name.size() / 4 + 2;
  for (const std::string& candidate : candidates) {
    const std::string lower = llvm::StringRef(candidate).lower();
    const unsigned distance = llvm::StringRef(wanted).edit_distance(lower, true, bound);
    if (distance < bound && distance < name.size()) {
      bound = distance;
      nearest = &candidate;
    }
  }
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "";
}

}  // namespace spk
