#include "compiler/syntax/resolver.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <deque>

namespace spk {
namespace {

using namespace ast;

constexpr std::array<std::string_view, 7> kObservers = {"times",   "count",   "first", "last",
                                                        "voltage", "weights", "across"};

/// A function whose body is being resolved.
struct Context {
  Function* function;
  Context* outer;
  Readout* readout = nullptr;  ///< Set if the function is this readout's.
  int loops = 0;
  bool inNetworkBlock = false;
};

struct Scope {
  Context* context;
  Scope* outer;
  llvm::StringMap<Variable*> names;  ///< Null for one that an observer must not use.
  std::vector<const Variable*> variables;
  llvm::StringSet<> params;
  llvm::StringSet<> outputs;
};

/// Whether an expression may stand as a statement. Any other is a slip that would go unnoticed.
bool mayAct(const Expr& expr) {
  if (const auto* member = std::get_if<Member>(&expr.node)) return mayAct(*member->object);
  if (const auto* binary = std::get_if<Binary>(&expr.node))
    return (binary->op == Operator::And || binary->op == Operator::Or) && mayAct(*binary->right);
  if (const auto* choice = std::get_if<Conditional>(&expr.node))
    return mayAct(*choice->then) || mayAct(*choice->otherwise);
  return std::holds_alternative<Call>(expr.node) || std::holds_alternative<NetworkBlock>(expr.node);
}

class Resolver {
 public:
  explicit Resolver(const std::vector<std::string>& builtins) : builtins_(builtins) {}

  void resolveFunction(Function& function, Readout* readout = nullptr) {
    Context context{&function, scope_ ? scope_->context : nullptr, readout};
    Scope scope{&context, scope_};
    const llvm::SaveAndRestore entered(scope_, &scope);
    for (Parameter& parameter : function.parameters) {
      if (!parameter.codings.empty() && !function.isBrick()) {
        throw Error(Fault::Syntax, "only a brick's parameters have codings")
            .at(parameter.binding.span.location());
      }
      visit(parameter.fallback);
      declare(parameter.binding, true);
    }
    visit(function.guard);
    resolveBlock(function.body);
  }

 private:
  Context& context() const { return *scope_->context; }

  // Scopes

  static Variable* addVariable(Function& function, Binding& binding, bool assignable) {
    const int slot = static_cast<int>(function.variables.size());
    function.variables.push_back(
        std::make_unique<Variable>(Variable{binding.name, binding.span, assignable, slot}));
    binding.variable = function.variables.back().get();
    return function.variables.back().get();
  }

  void declare(Binding& binding, bool assignable = false) {
    Variable*& entry = scope_->names[binding.name];
    if (entry && binding.name != "_") {
      throw Error(Fault::Name, "'{}' is already defined", binding.name)
          .at(binding.span.location())
          .note(entry->span.location(), "it was defined here");
    }
    entry = addVariable(*context().function, binding, assignable);
    scope_->variables.push_back(entry);
  }

  void declare(Pattern& pattern, bool assignable = false) {
    if (pattern.parts.empty()) declare(pattern.binding, assignable);
    for (Pattern& part : pattern.parts) declare(part, assignable);
  }

  /// Definitions are declared first and resolved last, so they can use anything in their block.
  void resolveBlock(Block& block) {
    Scope scope{&context(), scope_};
    const llvm::SaveAndRestore entered(scope_, &scope);
    std::vector<Definition*> definitions;
    llvm::StringSet<> bricks;
    for (Statement& statement : block.statements) {
      auto* definition = std::get_if<Definition>(&statement.node);
      if (!definition) continue;
      definitions.push_back(definition);
      Binding& binding = definition->binding;
      if (definition->function->isBrick() && !bricks.insert(binding.name).second) {
        binding.variable = scope.names[binding.name];
      } else {
        declare(binding);
      }
    }
    for (Statement& statement : block.statements) {
      at_ = statement.span;
      std::visit([&](auto& node) { visit(node); }, statement.node);
    }
    for (Definition* definition : definitions) resolveFunction(*definition->function);

    block.definesFunctions = !definitions.empty();
    block.variables = std::move(scope.variables);
  }

  void resolveLoop(Block& body) {
    const llvm::SaveAndRestore inLoop(context().loops, context().loops + 1);
    resolveBlock(body);
  }

  // Names

  const Scope* scopeOf(const std::string& name) const {
    const Scope* scope = scope_;
    while (scope && scope->names.count(name) == 0) scope = scope->outer;
    return scope;
  }

  static Variable& variableIn(const Scope& scope, const std::string& name, Span use) {
    if (Variable* variable = scope.names.lookup(name)) return *variable;
    throw Error(Fault::Name, "an observer cannot use '{}', which exists only after the run", name)
        .at(use.location())
        .help("observe the neurons before the readout, as in 'let counts = count(cells)'");
  }

  /// Threads the variable through each function between its owner and `user`.
  static Reference reach(Context& user, const Context& owner, Variable& variable,
                         const std::string* member) {
    if (&user == &owner) return {&variable};
    variable.captured = true;
    const Reference outer = reach(*user.outer, owner, variable, member);
    std::vector<Capture>& captures = user.function->captures;
    auto capture = llvm::find_if(captures, [&](auto& c) { return c.outer.variable == &variable; });
    if (capture == captures.end()) capture = captures.insert(capture, {outer});
    if (!member) capture->whole = true;
    if (member && !llvm::is_contained(capture->members, *member)) {
      capture->members.push_back(*member);
    }
    return {&variable, static_cast<int>(capture - captures.begin())};
  }

  void resolveName(Name& name, Span span, const std::string* member = nullptr) {
    if (const Scope* scope = scopeOf(name.name)) {
      name.reference =
          reach(context(), *scope->context, variableIn(*scope, name.name, span), member);
      return;
    }
    const auto builtin = std::ranges::find(builtins_, name.name);
    if (builtin == builtins_.end()) throw unknownName(name.name, span, member != nullptr);
    name.builtin = static_cast<int>(builtin - builtins_.begin());
  }

  Error unknownName(const std::string& name, Span span, bool hasMember) const {
    Error error = Error(Fault::Name, "unknown name '{}'", name).at(span.location());
    if (name == "None") return error.help("write 'null'");
    std::vector<std::string> candidates;
    for (const Scope* scope = scope_; scope; scope = scope->outer) {
      if (scope->outputs.contains(name))
        return error.help("an output is not a variable: give the value a name with 'let' first");
      for (const auto& entry : scope->names) candidates.push_back(entry.getKey().str());
    }
    llvm::append_range(candidates, builtins_);
    llvm::append_range(candidates, std::array{"true", "false", "null"});
    const std::string suggestion = suggestName(name, candidates);
    return error.help(suggestion.empty() && hasMember
                          ? fmt::format("a module must be imported, as in 'import std.{}'", name)
                          : suggestion);
  }

  // Readouts

  bool isObserver(const Expr& expr) const {
    const auto* call = std::get_if<Call>(&expr.node);
    const auto* callee = call ? std::get_if<Name>(&call->callee->node) : nullptr;
    return callee && llvm::is_contained(kObservers, callee->name) && !scopeOf(callee->name);
  }

  /// Moves an observer out of the readout, and leaves a parameter in its place.
  void hoist(ExprPtr& expr, Context& from) {
    Function& function = *from.function;
    const Span span = expr->span;
    Call& call = std::get<Call>(expr->node);
    if (std::get<Name>(call.callee->node).name == "across") {
      for (Field& argument : call.arguments) {
        argument.value = makeReadout(argument.span, std::move(argument.value));
      }
    }
    // The readout's own names still hide those outside it.
    Scope barrier{from.outer, scope_};
    for (; barrier.outer->context != from.outer; barrier.outer = barrier.outer->outer) {
      for (const auto& entry : barrier.outer->names) barrier.names[entry.getKey()] = nullptr;
    }
    {
      const llvm::SaveAndRestore left(scope_, &barrier);
      visit(expr);
    }
    from.readout->observers.push_back(std::move(expr));

    function.parameters.push_back(
        {{fmt::format("observed_{}_", function.parameters.size()), span}});
    Binding& parameter = function.parameters.back().binding;
    Variable& variable = *addVariable(function, parameter, false);
    expr = makeExpr(span, Name{parameter.name, reach(context(), from, variable, nullptr)});
  }

  /// The readout as a plain function, with a parameter where each observer stood.
  static std::string storedTextOf(const Function& readout) {
    std::vector<const Binding*> parameters;
    std::string names;
    for (const Parameter& parameter : readout.parameters) {
      parameters.push_back(&parameter.binding);
      names += (names.empty() ? "" : ", ") + parameter.binding.name;
    }
    std::ranges::sort(parameters, {}, &Binding::span);
    std::string body;
    Span rest = readout.span;
    for (const Binding* parameter : parameters) {
      body += Span{rest.file, rest.begin, parameter->span.begin}.text();
      body += parameter->name;
      rest.begin = parameter->span.end;
    }
    return fmt::format("fn({}) => ({}{})", names, body, rest.text());
  }

  // Expressions

  void visit(ExprPtr& expr) {
    if (!expr) return;
    if (isObserver(*expr)) {
      for (Context* inner = &context(); inner; inner = inner->outer) {
        if (inner->readout) return hoist(expr, *inner);
      }
    }
    at_ = expr->span;
    std::visit([&](auto& node) { visit(node); }, expr->node);
  }

  template <typename... Parts>
  void visitAll(Parts&... parts) {
    (visit(parts), ...);
  }
  void visit(std::vector<ExprPtr>& exprs) {
    for (ExprPtr& expr : exprs) visit(expr);
  }
  void visit(std::vector<Field>& fields) {
    llvm::StringSet<> seen;
    for (Field& field : fields) {
      if (!field.name.empty() && !seen.insert(field.name).second) {
        throw Error(Fault::Name, "'{}' is given twice", field.name).at(field.span.location());
      }
      visit(field.value);
    }
  }

  void visit(Literal& /*node*/) {}
  void visit(Name& node) { resolveName(node, at_); }
  void visit(ListOf& node) { visit(node.items); }
  void visit(RecordOf& node) { visit(node.fields); }
  void visit(Unary& node) { visit(node.operand); }
  void visit(Binary& node) { visitAll(node.left, node.right); }
  void visit(Comparison& node) { visit(node.operands); }
  void visit(Conditional& node) { visitAll(node.condition, node.then, node.otherwise); }
  void visit(Call& node) { visitAll(node.callee, node.arguments); }
  void visit(Recode& node) { visit(node.operand); }
  void visit(Lambda& node) { resolveFunction(*node.function); }
  void visit(Index& node) {
    visit(node.object);
    for (Subscript& part : node.subscripts) visitAll(part.start, part.end, part.stride);
  }
  void visit(Member& node) {
    auto* name = std::get_if<Name>(&node.object->node);
    name ? resolveName(*name, node.object->span, &node.name) : visit(node.object);
  }
  void visit(Comprehension& node) {
    const llvm::SaveAndRestore entered(scope_);
    std::deque<Scope> scopes;
    for (Comprehension::Clause& clause : node.clauses) {
      visit(clause.sequence);
      scope_ = &scopes.emplace_back(Scope{&context(), scope_});
      declare(clause.pattern);
      visit(clause.condition);
    }
    visit(node.item);
  }
  void visit(Readout& node) {
    resolveFunction(*node.function, &node);
    node.function->storedText = storedTextOf(*node.function);
  }
  void visit(NetworkBlock& node) {
    const llvm::SaveAndRestore loops(context().loops, 0);
    const llvm::SaveAndRestore inside(context().inNetworkBlock, true);
    resolveBlock(node.body);
  }

  // Statements

  void visit(Definition& /*node*/) {}
  void visit(Import& node) { declare(node.binding); }
  void visit(Assert& node) { visitAll(node.condition, node.message); }
  void visit(Connect& node) { visitAll(node.from, node.to, node.fields); }
  void visit(Stop& node) { visit(node.value); }
  void visit(Runs& node) { visit(node.count); }
  void visit(Test& node) { resolveFunction(*node.function); }
  void visit(Evaluation& node) {
    const bool acts = mayAct(*node.value);
    visit(node.value);
    if (acts) return;
    const std::string_view text = node.value->span.text();
    throw Error(Fault::Syntax, "this value is never used")
        .at(node.value->span.location())
        .help(text.starts_with('{') ? "settings start on the line of their statement"
              : text.starts_with('+') || text.starts_with('-')
                  ? "to go on with the line before, end that line with the operator"
                  : "give it to 'let', 'output' or 'return'");
  }
  void visit(Output& node) {
    visit(node.value);
    scope_->outputs.insert(node.name);
  }
  void visit(Declaration& node) {
    visit(node.value);
    declare(node.pattern, node.assignable);
  }
  void visit(Param& node) {
    visit(node.fallback);
    declare(node.binding);
    scope_->params.insert(node.binding.name);
  }
  void visit(Population& node) {
    visitAll(node.extents, node.fields);
    declare(node.binding);
  }
  void visit(Input& node) {
    visit(node.value);
    // So that -D and --input can give the same data by the same name.
    if (scope_->params.erase(node.binding.name)) scope_->names.erase(node.binding.name);
    declare(node.binding);
  }
  void visit(If& node) {
    visit(node.condition);
    resolveBlock(node.then);
    resolveBlock(node.otherwise);
  }
  void visit(For& node) {
    visit(node.sequence);
    Scope scope{&context(), scope_};
    const llvm::SaveAndRestore entered(scope_, &scope);
    declare(node.pattern);
    resolveLoop(node.body);
  }
  void visit(While& node) {
    visit(node.condition);
    resolveLoop(node.body);
  }
  void visit(Jump& /*node*/) {
    if (context().loops > 0) return;
    throw Error(Fault::Syntax, "'{}' is outside a loop", at_.text()).at(at_.location());
  }
  void visit(Return& node) {
    const Function& function = *context().function;
    if (function.kind == Function::Kind::File || context().inNetworkBlock) {
      throw Error(Fault::Syntax, "'return' is outside a function").at(at_.location());
    }
    if (function.isBrick() && node.value) {
      throw Error(Fault::Syntax, "a brick gives its results with 'output'").at(at_.location());
    }
    visit(node.value);
  }
  void visit(Assignment& node) {
    checkAssignable(*node.target);
    visitAll(node.target, node.value);
  }

  void checkAssignable(const Expr& target) const {
    if (const auto* index = std::get_if<Index>(&target.node))
      return checkAssignable(*index->object);
    if (const auto* part = std::get_if<Member>(&target.node)) return checkAssignable(*part->object);
    const auto* name = std::get_if<Name>(&target.node);
    if (!name) throw Error(Fault::Syntax, "cannot assign to this").at(target.span.location());

    const Scope* scope = scopeOf(name->name);
    if (!scope) {
      throw Error(Fault::Name, "'{}' is not declared", name->name)
          .at(target.span.location())
          .help(fmt::format("write 'let {0} = …', or 'var {0} = …' if it changes", name->name));
    }
    const Variable& variable = variableIn(*scope, name->name, target.span);
    if (!variable.assignable) {
      throw Error(Fault::Name, "'{}' cannot change", name->name)
          .at(target.span.location())
          .note(variable.span.location(), "only a 'var' can");
    }
    for (const Context* inner = &context(); inner != scope->context; inner = inner->outer) {
      if (!inner->function->isBrick()) continue;
      throw Error(Fault::Name, "a brick cannot change '{}', which is outside it", name->name)
          .at(target.span.location());
    }
  }

  const std::vector<std::string>& builtins_;
  Scope* scope_ = nullptr;
  Span at_;
};

}  // namespace

void resolve(Function& file, const std::vector<std::string>& builtins) {
  Resolver(builtins).resolveFunction(file);
}

}  // namespace spk
