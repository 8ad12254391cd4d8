// Faults in a user's program or data. Faults in spk itself are std::logic_error.
#pragma once

#include <fmt/core.h>

#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace spk {

/// A place in a file. It carries its line, so it can be shown when the file is long gone.
struct Location {
  std::string file;
  int line = 0;    ///< From 1; 0 if only the file is known.
  int column = 0;  ///< In bytes, from 1; 0 if only the line is known.
  int length = 0;  ///< Bytes to underline.
  std::string text;

  /// The place of the bytes [offset, offset + length) of a file's content.
  static Location in(std::string file, std::string_view content, size_t offset, size_t length = 0);
  /// "file:line"
  std::string brief() const;
  bool operator==(const Location&) const = default;
};

/// The stable code at the end of each message. docs/commands.md lists them.
enum class Fault {
  Syntax,
  Name,
  Type,
  Shape,
  Value,
  Coding,
  Assertion,
  Limit,
  File,
  Data,
  Image,
  Target,
  Run,
};

/// "syntax", "name"…
const char* codeOf(Fault fault);

struct Note {
  Location where;
  std::string message;
};

/// Usage: `throw Error(Fault::Value, "p is {}", p).at(where).help("use a value from 0 to 1");`
class Error : public std::exception {
 public:
  template <typename... Args>
  Error(Fault fault, fmt::format_string<Args...> format, Args&&... args)
      : fault_(fault), message_(fmt::vformat(format, fmt::make_format_args(args...))) {}

  /// Sets the place, unless a more exact one was set further in.
  Error& at(Location where);
  Error& note(Location where, std::string message);
  /// Says the way out.
  Error& help(std::string message);

  Fault fault() const { return fault_; }
  bool located() const { return !where_.file.empty(); }
  const Location& where() const { return where_; }
  const std::vector<Note>& notes() const { return notes_; }
  const char* what() const noexcept override { return message_.c_str(); }

  /// The message as Clang would lay it out, with source lines and carets.
  std::string render(bool color = false) const;

 private:
  Fault fault_;
  std::string message_;
  std::string help_;
  Location where_;
  std::vector<Note> notes_;
};

std::string renderWarning(const Note& warning, bool color);

/// "did you mean 'x'?" for the nearest candidate, or "" if none is near.
std::string suggestName(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace spk
