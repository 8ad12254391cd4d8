#include "compiler/syntax/antlr/token_filter.h"

#include <llvm/Support/ConvertUTF.h>

#include "SpkLexer.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

using Lexer = SpkLexer;

/// Each operator or `else` in a row deepens the tree without a bracket.
constexpr int kMaxChain = 10'000;

class TokenFilter {
 public:
  TokenFilter(const SourceFile& file, Tokens tokens, Tests tests)
      : file_(file), in_(std::move(tokens)), tests_(tests) {}

  Tokens run() {
    for (; at_ < in_.size(); ++at_) {
      if (typeAt(0) == Lexer::STRAY) refuseStray();
      if (textAt(0) == "\n" && !endsStatement()) continue;
      if (isKeyword(typeAt(0)) && isUsedAsName()) {
        static_cast<antlr4::CommonToken&>(*in_[at_]).setType(Lexer::NAME);
      }
      if (typeAt(0) == Lexer::TEST && tests_ == Tests::Skip && skipTest()) continue;
      trackNesting();
      previous_ = textAt(0);
      previousType_ = typeAt(0);
      out_.push_back(std::move(in_[at_]));
    }
    if (!open_.empty()) refuseUnclosed();
    return std::move(out_);
  }

 private:
  struct Bracket {
    Span span;
    int outerChain;
  };

  size_t typeAt(size_t ahead) const {
    return at_ + ahead < in_.size() ? in_[at_ + ahead]->getType() : size_t{Lexer::END};
  }
  std::string_view textAt(size_t ahead) const {
    return at_ + ahead < in_.size() ? spanOf(file_, *in_[at_ + ahead]).text() : "";
  }
  Location here() const { return spanOf(file_, *in_[at_]).location(); }

  static bool isKeyword(size_t type) { return type >= Lexer::ALL && type <= Lexer::WHILE; }

  bool afterOperand() const { return isAtom(previousType_) || isOneOf(previous_, {")", "]", "}"}); }
  bool startsStatement() const { return previousType_ == Lexer::END || previous_ == "{"; }

  bool endsStatement() const {
    if (!open_.empty() && open_.back().span.text() != "{") return false;
    if (!afterOperand() && !isOneOf(previous_, {"return", "break", "continue"})) return false;
    size_t next = 1;
    while (textAt(next) == "\n") ++next;
    return !isOneOf(textAt(next), {"else", "}"});
  }

  bool isUsedAsName() const {
    if (previous_ == "." || previousType_ == Lexer::BRICK || previousType_ == Lexer::FN ||
        textAt(1) == ":") {
      return typeAt(0) != Lexer::ELSE || textAt(1) != ":";
    }
    const bool beforeWord = typeAt(1) == Lexer::NAME || isKeyword(typeAt(1));
    switch (typeAt(0)) {
      case Lexer::CAST:
      case Lexer::INPUT:
      case Lexer::OUTPUT:
      case Lexer::PARAM:
      case Lexer::POPULATION:
      case Lexer::STOP: return !startsStatement() || !beforeWord;
      case Lexer::RUNS:
        return !startsStatement() ||
               !(beforeWord || isAtom(typeAt(1)) || isOneOf(textAt(1), {"(", "-"}));
      case Lexer::TEST: return !startsStatement() || typeAt(1) != Lexer::STRING;
      case Lexer::AFTER: return previousType_ != Lexer::STOP;
      case Lexer::WHEN: return previousType_ != Lexer::STOP && previous_ != ")";
      case Lexer::ALL: return previousType_ != Lexer::CONNECT || isOneOf(textAt(1), {"->", "."});
      case Lexer::AND:
      case Lexer::OR: return !afterOperand() && isOneOf(textAt(1), {"(", ",", ")", "]"});
      case Lexer::LOAD:
      case Lexer::RUN:
        return textAt(1) != "{" ||
               !(startsStatement() ||
                 isOneOf(previous_, {"=", "(", "[", ",", ":", "=>", "return", "assert"}));
      default: return false;
    }
  }

  /// Moves to the brace that closes a test. A malformed one is left for the parser to refuse.
  bool skipTest() {
    if (textAt(2) != "{") return false;
    int depth = 0;
    for (size_t ahead = 2; at_ + ahead < in_.size(); ++ahead) {
      depth += static_cast<int>(textAt(ahead) == "{") - static_cast<int>(textAt(ahead) == "}");
      if (depth > 0) continue;
      at_ += ahead;
      return true;
    }
    return false;
  }

  void trackNesting() {
    const std::string_view text = textAt(0);
    if (isOneOf(text, {"(", "[", "{"})) {
      open_.push_back({spanOf(file_, *in_[at_]), ++chain_});
      if (open_.size() > kMaxNesting) {
        throw Error(Fault::Limit, "brackets nest more than {} deep", kMaxNesting).at(here());
      }
    } else if (isOneOf(text, {")", "]", "}"})) {
      close(text);
    } else if (text == "," || typeAt(0) == Lexer::END) {
      chain_ = open_.empty() ? 0 : open_.back().outerChain;
    } else if (!isAtom(typeAt(0))) {
      ++chain_;
    }
    if (chain_ > kMaxChain) {
      throw Error(Fault::Limit, "more than {} operators in a row", kMaxChain).at(here());
    }
  }

  void close(std::string_view closer) {
    if (open_.empty()) throw Error(Fault::Syntax, "this '{}' closes nothing", closer).at(here());
    const Span opener = open_.back().span;
    const std::string_view expected = opener.text() == "(" ? ")" : opener.text() == "[" ? "]" : "}";
    if (closer != expected) {
      throw Error(Fault::Syntax, "expected '{}' before '{}'", expected, closer)
          .at(here())
          .note(opener.location(), fmt::format("to match this '{}'", opener.text()));
    }
    chain_ = open_.back().outerChain;
    open_.pop_back();
  }

  [[noreturn]] void refuseUnclosed() const {
    const Span opener = open_.back().span;
    throw Error(Fault::Syntax, "this '{}' is never closed", opener.text()).at(opener.location());
  }

  [[noreturn]] void refuseStray() const {
    Span span = spanOf(file_, *in_[at_]);
    if (isOneOf(span.text(), {"\"", "'"})) {
      throw Error(Fault::Syntax, "this string does not end on its line").at(span.location());
    }
    span.end = span.begin + llvm::getNumBytesForUTF8(span.text().front());
    throw Error(Fault::Syntax, "unexpected character '{}'", span.text())
        .at(span.location())
        .help(span.text() == "!" ? "write 'not' to negate" : "");
  }

  const SourceFile& file_;
  Tokens in_;
  Tests tests_;
  Tokens out_;
  size_t at_ = 0;
  std::string_view previous_;
  size_t previousType_ = Lexer::END;
  std::vector<Bracket> open_;
  int chain_ = 0;
};

}  // namespace

Span spanOf(const SourceFile& file, const antlr4::Token& token) {
  return {&file, static_cast<uint32_t>(token.getStartIndex()),
          static_cast<uint32_t>(token.getStopIndex() + 1)};
}

bool isAtom(size_t type) { return type >= Lexer::TRUE && type <= Lexer::STRING; }

Tokens filterTokens(const SourceFile& file, Tokens tokens, Tests tests) {
  return TokenFilter(file, std::move(tokens), tests).run();
}

}  // namespace spk
