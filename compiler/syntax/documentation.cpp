#include "compiler/syntax/documentation.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <filesystem>

#include "compiler/syntax/parser.h"

namespace spk {
namespace {

std::string withoutMarker(llvm::StringRef line) {
  line = line.trim().drop_front(2);
  line.consume_front(" ");
  return line.str() + "\n";
}

std::string commentAbove(Span span) {
  llvm::StringRef before = llvm::StringRef(span.file->text).take_front(span.begin).rtrim(" \t");
  std::string comment;
  while (before.consume_back("\n")) {
    const llvm::StringRef line = before.substr(before.rfind('\n') + 1);
    if (!line.ltrim().startswith("##")) break;
    comment.insert(0, withoutMarker(line));
    before = before.drop_back(line.size());
  }
  return comment;
}

/// Nothing, if the comment is the first definition's.
std::string openingComment(llvm::StringRef text) {
  std::string comment;
  for (; text.startswith("##"); text = text.split('\n').second)
    comment += withoutMarker(text.split('\n').first);
  return text.split('\n').first.trim().empty() ? comment : "";
}

std::string signatureOf(const ast::Function& function) {
  std::vector<std::string> parameters;
  for (const auto& [binding, codings, fallback] : function.parameters) {
    std::string text = binding.name;
    for (const Coding& coding : codings)
      text += fmt::format("{}{}", &coding == codings.data() ? ": " : " | ", nameOf(coding));
    parameters.push_back(fallback ? fmt::format("{} = {}", text, fallback->span.text()) : text);
  }
  return fmt::format("{} {}({})\n", function.isBrick() ? "brick" : "fn", function.name,
                     llvm::join(parameters, ", "));
}

}  // namespace

std::string documentationOf(const SourceFile& file) {
  struct Entry {
    std::string name;
    std::string signatures;
    std::string comments;
  };
  const std::unique_ptr<ast::Function> tree = parse(file, Tests::Skip);
  std::vector<Entry> entries;
  for (const ast::Statement& statement : tree->body.statements) {
    const auto* definition = std::get_if<ast::Definition>(&statement.node);
    if (!definition || definition->binding.name.starts_with('_')) continue;
    auto entry = std::ranges::find(entries, definition->binding.name, &Entry::name);
    if (entry == entries.end()) entry = entries.insert(entry, {definition->binding.name});
    entry->signatures += signatureOf(*definition->function);
    if (const std::string comment = commentAbove(statement.span); !comment.empty())
      entry->comments += "\n" + comment;
  }
  std::string page = fmt::format("# {}\n\n{}", std::filesystem::path(file.path).stem().string(),
                                 openingComment(file.text));
  for (const auto& [name, signatures, comments] : entries) {
    page += fmt::format("\n## {}\n\n```spk\n{}```\n{}", name, signatures, comments);
  }
  return page;
}

}  // namespace spk
