// Runs ANTLR, and puts its first complaint into plain words.
#include "compiler/syntax/parser.h"

#include <llvm/ADT/StringExtras.h>

#include "SpkLexer.h"
#include "compiler/syntax/antlr/token_filter.h"
#include "compiler/syntax/antlr/tree_builder.h"

namespace spk {
namespace {

constexpr size_t kMaxSourceBytes = 16 << 20;

class FirstFault : public antlr4::DefaultErrorStrategy {
 public:
  explicit FirstFault(const SourceFile& file) : file_(file) {}

  void sync(antlr4::Parser* /*parser*/) override {}
  antlr4::Token* recoverInline(antlr4::Parser* parser) override {
    refuse(*parser, *parser->getCurrentToken());
  }
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& fault) override {
    refuse(*parser, *fault.getOffendingToken());
  }

 private:
  static bool isEnd(const antlr4::Token& token) {
    return token.getType() == antlr4::Token::EOF || token.getType() == SpkLexer::END;
  }

  std::string describe(const antlr4::Token& token) const {
    if (token.getType() == antlr4::Token::EOF) return "the end of the file";
    const std::string_view text = spanOf(file_, token).text();
    return text == "\n" ? "the end of the line" : fmt::format("'{}'", text);
  }

  static std::string expectation(antlr4::Parser& parser) {
    const antlr4::misc::IntervalSet types = parser.getExpectedTokens();
    if (types.contains(size_t{SpkLexer::INTEGER})) return "an expression";
    if (types.contains(size_t{SpkLexer::NAME})) return "a name";
    if (types.contains(antlr4::Token::EOF)) return "the end of the statement";
    std::vector<std::string> spellings;
    for (const ssize_t type : types.toList()) {
      const std::string spelling = parser.getVocabulary().getLiteralName(type);
      if (!spelling.empty()) spellings.push_back(spelling);
    }
    return spellings.size() > 3 ? "" : llvm::join(spellings, " or ");
  }

  /// Habits from other languages, and misspelt keywords. Such a word reads as a name, and the fault
  /// shows at the token after it.
  std::string hint(const antlr4::Token& previous, const antlr4::Token& found) const {
    const std::string_view word = spanOf(file_, previous).text();
    const std::string_view next = isEnd(found) ? "" : spanOf(file_, found).text();
    if (next == "=") return "compare with '==', and name an argument or a field with ':'";
    if (next == "is") return "compare with '==' or '!='";
    if (next == "//") return "a comment starts with '#'";
    if (next == word && isOneOf(word, {"&", "|"})) return "write 'and' or 'or'";
    if (previous.getType() != SpkLexer::NAME) return "";
    if (isOneOf(word, {"def", "function", "func"})) return "a function starts with 'fn'";
    if (word == "lambda") return "write 'fn(x) => …'";
    if (word == "elif") return "write 'else if'";
    if (word == "from") return "write 'import std.graph', and then 'graph.name'";
    if (word == "f" && found.getType() == SpkLexer::STRING) return "write 'format(\"{}\", x)'";
    const std::vector<std::string> keywords = {"population", "connect", "output", "input",
                                               "param",      "import",  "brick",  "return",
                                               "assert",     "while"};
    return llvm::is_contained(keywords, word) ? "" : suggestName(word, keywords);
  }

  [[noreturn]] void refuse(antlr4::Parser& parser, antlr4::Token& found) const {
    const size_t index = found.getTokenIndex();
    const antlr4::Token& previous = *parser.getTokenStream()->get(index > 0 ? index - 1 : 0);
    const uint32_t previousEnd = spanOf(file_, previous).end;
    const Span span = isEnd(found) ? Span{&file_, previousEnd, previousEnd} : spanOf(file_, found);
    // After looking ahead, the parser knows only what it expected further back.
    const std::string expected = &found == parser.getCurrentToken() ? expectation(parser) : "";
    Error error = expected.empty()
                      ? Error(Fault::Syntax, "did not expect {} here", describe(found))
                      : Error(Fault::Syntax, "expected {}, found {}", expected, describe(found));
    throw error.at(span.location()).help(hint(previous, found));
  }

  const SourceFile& file_;
};

/// ANTLR counts code points. With one for each byte, its positions are offsets into the file.
std::string asciiOf(const SourceFile& file) {
  if (file.text.size() > kMaxSourceBytes) {
    throw Error(Fault::Limit, "a source file holds at most {} MB", kMaxSourceBytes >> 20)
        .at({file.path})
        .help("read bulk data from a file of its own");
  }
  std::string ascii = file.text;
  std::ranges::replace_if(
      ascii, [](char c) { return !llvm::isASCII(c); }, '?');
  return ascii;
}

}  // namespace

std::vector<Token> tokensOf(const SourceFile& file) {
  antlr4::ANTLRInputStream input(asciiOf(file));
  SpkLexer lexer(&input);
  std::vector<Token> tokens;
  for (const auto& token : filterTokens(file, lexer.getAllTokens(), Tests::Keep)) {
    tokens.push_back({spanOf(file, *token), isAtom(token->getType())});
  }
  return tokens;
}

std::unique_ptr<ast::Function> parse(const SourceFile& file, Tests tests) {
  antlr4::ANTLRInputStream input(asciiOf(file));
  SpkLexer lexer(&input);
  Tokens tokens = filterTokens(file, lexer.getAllTokens(), tests);
  tokens.push_back(lexer.nextToken());

  antlr4::ListTokenSource source(std::move(tokens));
  antlr4::CommonTokenStream stream(&source);
  SpkParser parser(&stream);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  parser.setErrorHandler(std::make_shared<FirstFault>(file));
  return buildTree(file, *parser.program());
}

}  // namespace spk
