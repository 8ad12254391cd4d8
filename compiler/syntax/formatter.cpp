#include "compiler/syntax/formatter.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

#include "compiler/syntax/parser.h"

namespace spk {
namespace {

constexpr int kIndent = 2;
constexpr int kLineWidth = 100;
constexpr int kCommentGap = 2;

struct Line {
  int indent = 0;
  std::string code;
  std::string comment;

  bool blank() const { return code.empty() && comment.empty(); }
};

int widthOf(const std::string& text) {
  const int columns = llvm::sys::unicode::columnWidthUTF8(text);
  return columns < 0 ? static_cast<int>(text.size()) : columns;
}

class Formatter {
 public:
  std::vector<Line> layOut(const SourceFile& file) {
    uint32_t end = 0;
    for (const Token& token : tokensOf(file)) {
      if (token.span.text() == "\n") continue;
      addGap(Span{&file, end, token.span.begin}.text());
      add(token);
      end = token.span.end;
    }
    addGap(std::string_view(file.text).substr(end));
    return std::move(lines_);
  }

 private:
  struct Bracket {
    char opener;
    bool padded;  ///< Blocks and settings are `{ x }`, and records `{x}`.
    int indent;   ///< Of the line that closes it.
  };

  int innerIndent() const { return open_.empty() ? 0 : open_.back().indent + kIndent; }
  bool afterOperand() const {
    return previous_.isOperand || isOneOf(previousText(), {")", "]", "}"});
  }
  std::string_view previousText() const { return previous_.span.file ? previous_.span.text() : ""; }

  /// What the lexer skipped: blanks, comments and line ends.
  void addGap(llvm::StringRef gap) {
    for (; !gap.empty(); gap = gap.substr(std::min(gap.find('\n'), gap.size() - 1) + 1)) {
      Line& line = lines_.back();
      const llvm::StringRef text = gap.split('\n').first.trim();
      if (text == "\\") line.code += " \\";
      if (text.startswith("#")) line.comment = text;
      if (line.code.empty()) line.indent = innerIndent();
      if (gap.contains('\n')) lines_.emplace_back();
    }
  }

  void add(const Token& token) {
    const std::string_view text = token.span.text();
    Line& line = lines_.back();
    const bool closes = isOneOf(text, {")", "]", "}"});
    if (line.code.empty()) {
      indent_ = line.indent =
          closes ? open_.back().indent : innerIndent() + (continues() ? kIndent : 0);
    } else if (spaceBefore(text)) {
      line.code += ' ';
    }
    line.code += text;

    if (isOneOf(text, {"(", "[", "{"})) {
      const bool padded =
          text == "{" && (afterOperand() || isOneOf(previousText(), {"else", "run", "load"}));
      // A block's statements go under the statement that it belongs to, however long its head is.
      open_.push_back({text.front(), padded, padded ? std::min(indent_, innerIndent()) : indent_});
    } else if (closes) {
      indent_ = std::min(indent_, open_.back().indent);
      open_.pop_back();
    }
    afterSign_ = isOneOf(text, {"-", "+", "~"}) && !afterOperand();
    previous_ = token;
  }

  /// Whether a line goes on with the statement of the line before.
  bool continues() const {
    if (!open_.empty() && open_.back().opener != '{') return false;
    if (lines_.size() > 1 && lines_.end()[-2].code.ends_with('\\')) return true;
    if (previousText() == ",") return open_.empty() || inAssert();
    return !afterOperand() &&
           !isOneOf(previousText(), {"", "{", ";", "return", "break", "continue"});
  }

  bool inAssert() const {
    const auto start = std::ranges::find_if(lines_.rbegin(), lines_.rend(), [&](const Line& line) {
      return !line.code.empty() && line.indent <= innerIndent() &&
             !isOneOf(line.code.substr(0, 1), {")", "]", "}"});
    });
    return start != lines_.rend() && start->code.starts_with("assert ");
  }

  bool spaceBefore(std::string_view text) const {
    const std::string_view before = previousText();
    if (before == "{" || text == "}") return open_.back().padded;
    if (afterSign_ || isOneOf(before, {"(", "[", "."}) || isOneOf(text, {")", "]", ",", ";", "."}))
      return false;
    if (text == ":") return before == ",";
    if (before == ":") return open_.empty() || open_.back().opener != '[';
    return !isOneOf(text, {"(", "["}) || !(afterOperand() || before == "fn");
  }

  std::vector<Line> lines_{1};
  std::vector<Bracket> open_;
  Token previous_{};
  bool afterSign_ = false;
  int indent_ = 0;
};

/// The comments at the ends of consecutive lines start in one column, if they all fit.
int commentColumn(llvm::ArrayRef<Line> lines, size_t at) {
  const auto hasBoth = [&](size_t i) {
    return i < lines.size() && !lines[i].code.empty() && !lines[i].comment.empty();
  };
  const auto ownColumn = [&](size_t i) {
    return lines[i].indent + widthOf(lines[i].code) + kCommentGap;
  };
  size_t first = at;
  while (hasBoth(first - 1)) --first;
  int column = 0;
  int longest = 0;
  for (size_t i = first; hasBoth(i); ++i) {
    column = std::max(column, ownColumn(i));
    longest = std::max(longest, widthOf(lines[i].comment));
  }
  return column + longest <= kLineWidth ? column : ownColumn(at);
}

}  // namespace

std::string formatted(const SourceFile& file) {
  parse(file, Tests::Keep);
  const std::vector<Line> lines = Formatter().layOut(file);
  std::string out;
  bool blankDue = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const Line& line = lines[i];
    if (line.blank()) {
      blankDue = !out.empty() && !out.ends_with("{\n");
      continue;
    }
    if (std::exchange(blankDue, false) && !line.code.starts_with('}')) out += '\n';
    std::string text = std::string(line.indent, ' ') + line.code;
    if (!line.code.empty() && !line.comment.empty())
      text.append(commentColumn(lines, i) - widthOf(text), ' ');
    out += text + line.comment + '\n';
  }
  return out;
}

}  // namespace spk
