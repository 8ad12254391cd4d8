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
void alignComments(std::vector<Line>& lines) {
  const auto hasBoth = [](const Line& line) { return !line.code.empty() && !line.comment.empty(); };
  const auto endOfCode = [](const Line& line) { return line.indent + widthOf(line.code); };
  for (auto first = lines.begin();
       (first = std::find_if(first, lines.end(), hasBoth)) != lines.end();) {
    const auto run = llvm::make_range(first, std::find_if_not(first, lines.end(), hasBoth));
    int column = 0;
    int longest = 0;
    for (const Line& line : run) {
      column = std::max(column, endOfCode(line) + kCommentGap);
      longest = std::max(longest, widthOf(line.comment));
    }
    for (Line& line : run)
      line.code.append(column + longest <= kLineWidth ? column - endOfCode(line) : kCommentGap,
                       ' ');
    first = run.end();
  }
}

}  // namespace

std::string formatted(const SourceFile& file) {
  parse(file, Tests::Keep);
  std::vector<Line> lines = Formatter().layOut(file);
  alignComments(lines);
  std::string out;
  bool blankDue = false;
  for (const Line& line : lines) {
    if (line.blank()) {
      blankDue = !out.empty() && !out.ends_with("{\n");
      continue;
    }
    if (std::exchange(blankDue, false) && !line.code.starts_with('}')) out += '\n';
    out += std::string(line.indent, ' ') + line.code + line.comment + '\n';
  }
  return out;
}

}  // namespace spk
