// Source files: the main program, its params, the modules that it imports, and stored functions.
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/eval/interpreter.h"
#include "compiler/eval/params.h"
#include "compiler/readers/text_file.h"
#include "compiler/syntax/resolver.h"
#include "runtime/support/files.h"

namespace spk {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(Span span) { return fs::path(span.file->path).parent_path(); }

std::vector<std::string> modulesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".spk") names.push_back(entry.path().stem());
  }
  return names;
}

}  // namespace

const ast::Function& Interpreter::compile(SourceFile file, Tests tests) {
  ast::Function& tree = *trees_.emplace_back(parse(files_.emplace_back(std::move(file)), tests));
  resolve(tree, builtinNames_);
  return tree;
}

/// Returns the file's names, but for those that start with '_'.
Value Interpreter::runFile(const fs::path& path, std::string_view text, Tests tests) {
  const bool inStdlib =
      tests == Tests::Skip && path.string().starts_with((options_.stdlib / "").string());
  const Closure file(compile({path, std::string(text), inStdlib}, tests), functionCells_);
  Frame frame(file);
  enter(frame, {});
  execute(file.function.body, frame);
  leave();
  Record::Fields exports;
  for (const ast::Variable* variable : file.function.body.variables) {
    if (!variable->name.starts_with('_'))
      exports.emplace_back(variable->name, placeOf({variable}, frame));
  }
  return recordOf(std::move(exports));
}

std::unique_ptr<Circuit> Interpreter::evaluateFile(const fs::path& path,
                                                   const std::optional<std::string>& text) {
  auto circuit = std::make_unique<Circuit>();
  const Linker::Inside inside(linker_, circuit.get());
  const fs::path key = fs::weakly_canonical(path);
  modules_[key] = {};
  tracing([&] {
    const TextFile file(path, text ? llvm::MemoryBuffer::getMemBuffer(*text) : readFile(path));
    const Value names = runFile(path, file.text(), Tests::Keep);
    for (const auto& [name, value] : names.as<Record>()->fields) {
      if (value.as<TunableValue>()) tunables_.set(name, value);
    }
    modules_.erase(key);
    linker_.finish();
  });
  const auto requireParam = [&](const std::string& name) {
    if (params_.contains(name)) return;
    throw Error(Fault::Name, "the program has no param '{}'", name)
        .at({path})
        .help(suggestName(name, {params_.begin(), params_.end()}));
  };
  for (const auto& define : options_.defines) requireParam(define.first);
  for (const auto& given : givenParams_.fields) requireParam(given.first);
  return circuit;
}

Value Interpreter::importModule(const fs::path& path) {
  const auto [entry, added] = modules_.try_emplace(fs::weakly_canonical(path));
  Value& exports = entry->second;
  if (added) {
    const Linker::Inside nothing(linker_, nullptr);
    auto forget = llvm::make_scope_exit([&, entry = entry] { modules_.erase(entry); });
    exports = runFile(path, TextFile(path).text(), Tests::Skip);
    forget.release();
  }
  if (exports.isNull())
    throw Error(Fault::Name, "'{}' imports itself, through this", path.string());
  return exports;
}

Record& Interpreter::standardCasts() {
  return *importModule(options_.stdlib / "casts.spk").as<Record>();
}

fs::path Interpreter::findModule(const ast::Import& import) const {
  std::vector<fs::path> folders = {folderOf(blame_)};
  llvm::append_range(folders, options_.libraryFolders);
  std::string relative = import.module;
  if (!import.isPath) {
    std::ranges::replace(relative, '.', '/');
    relative += ".spk";
    if (relative.starts_with("std/")) {
      relative.erase(0, 4);
      folders = {options_.stdlib};
    }
  }
  std::vector<std::string> near;
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / relative, ignored)) return folder / relative;
    llvm::append_range(near, modulesIn(fs::absolute(folder / relative).parent_path()));
  }
  throw Error(Fault::Name, "cannot find the module '{}'", import.module)
      .help(suggestName(fs::path(relative).stem().string(), near));
}

void Interpreter::execute(const ast::Import& node, Span /*span*/, Frame& frame) {
  refuseInReadout("import");
  initialize(node.binding, importModule(findModule(node)), frame);
}

void Interpreter::execute(const ast::Param& node, Span span, Frame& frame) {
  const std::string& name = node.binding.name;
  params_.insert(name);
  if (const auto given = options_.defines.find(name); given != options_.defines.end()) {
    return initialize(node.binding, paramFromText(node, given->second), frame);
  }
  if (const Value* given = givenParams_.find(name))
    return initialize(node.binding, paramFromHost(node, *given), frame);
  if (!node.fallback) {
    throw Error(Fault::Value, "the param '{}' needs a value", name)
        .help(fmt::format("give -D {}=…", name));
  }
  const Value fallback = evaluate(*node.fallback, frame);
  blame_ = node.fallback->span;
  initialize(node.binding, paramFromDefault(node, fallback, folderOf(span)), frame);
}

fs::path Interpreter::pathOf(const Value& path) const {
  const std::string& text = toString(path);
  if (path.as<String>()->isPath) return text;
  Span user = blame_;
  for (const CallSite& site : llvm::reverse(calls_)) {
    if (user.file->inStdlib && site.span.file) user = site.span;
  }
  return folderOf(user) / text;
}

Ref<Closure> Interpreter::restoreFunction(const Location& where, std::string_view text,
                                          const std::vector<std::string>& names) {
  // An outer function declares the captures. The blank lines put the text back on its own line.
  const ast::Function* function = &compile(
      {where.file, fmt::format("let _ = fn({}) =>{}{}", llvm::join(names, ", "),
                               std::string(std::clamp(where.line - 1, 0, 1'000'000), '\n'), text)},
      Tests::Skip);
  for (int level = 0; level < 2; ++level) {
    const auto& statements = function->body.statements;
    const auto* declared =
        statements.size() == 1 ? std::get_if<ast::Declaration>(&statements[0].node) : nullptr;
    const auto* returned =
        statements.size() == 1 ? std::get_if<ast::Return>(&statements[0].node) : nullptr;
    const ast::Expr* expr = declared   ? declared->value.get()
                            : returned ? returned->value.get()
                                       : nullptr;
    const auto* lambda = expr ? std::get_if<ast::Lambda>(&expr->node) : nullptr;
    if (!lambda) throw Error(Fault::Image, "a stored readout is not a function");
    function = lambda->function.get();
  }
  return make<Closure>(*function, functionCells_);
}

}  // namespace spk
