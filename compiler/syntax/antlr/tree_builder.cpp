#include "compiler/syntax/antlr/tree_builder.h"

#include <filesystem>

#include "compiler/syntax/antlr/token_filter.h"
#include "compiler/syntax/literals.h"

namespace spk {
namespace {

using namespace ast;
using P = SpkParser;

template <typename Context>
Context* as(antlr4::ParserRuleContext* context) {
  return typeid(*context) == typeid(Context) ? static_cast<Context*>(context) : nullptr;
}

class TreeBuilder {
 public:
  explicit TreeBuilder(const SourceFile& file) : file_(file) {}

  Block statements(P::StatementsContext* context) {
    Block block;
    for (P::StatementContext* child : context->statement()) {
      block.statements.push_back({span(child), statement(child)});
    }
    return block;
  }

 private:
  using StatementNode = decltype(Statement::node);
  using ExprNode = decltype(Expr::node);

  Span span(const antlr4::Token* token) const { return spanOf(file_, *token); }
  Span span(antlr4::tree::TerminalNode* node) const { return span(node->getSymbol()); }
  Span span(antlr4::ParserRuleContext* context) const {
    return {&file_, span(context->getStart()).begin, span(context->getStop()).end};
  }
  std::string text(auto* node) const { return std::string(span(node).text()); }
  Binding binding(auto* node) const { return {text(node), span(node)}; }

  Block block(P::BlockContext* context) { return statements(context->statements()); }

  StatementNode statement(P::StatementContext* context) {
    if (auto* s = as<P::AssignmentContext>(context)) return assignment(s);
    if (auto* s = as<P::DeclarationContext>(context)) {
      return Declaration{pattern(s->pattern()), s->VAR() != nullptr, expr(s->expression())};
    }
    if (auto* s = as<P::If_Context>(context)) return branch(s->branch());
    if (auto* s = as<P::For_Context>(context)) {
      return For{pattern(s->pattern()), expr(s->expression()), block(s->block())};
    }
    if (auto* s = as<P::While_Context>(context)) {
      return While{expr(s->expression()), block(s->block())};
    }
    if (auto* s = as<P::Return_Context>(context)) return Return{expr(s->expression())};
    if (auto* s = as<P::JumpContext>(context)) return Jump{s->BREAK() != nullptr};
    if (auto* s = as<P::Assert_Context>(context)) {
      return Assert{expr(s->expression(0)), expr(s->expression(1))};
    }
    if (auto* s = as<P::Import_Context>(context)) return importOf(s);
    if (auto* s = as<P::FunctionContext>(context)) {
      return Definition{binding(s->NAME()), function(text(s->NAME()), s)};
    }
    if (auto* s = as<P::BrickContext>(context)) return Definition{binding(s->NAME()), brick(s)};
    if (auto* s = as<P::TestContext>(context)) {
      return Test{std::make_unique<Function>(Function{.kind = Function::Kind::Test,
                                                      .name = stringAt(span(s->STRING())),
                                                      .span = span(s),
                                                      .body = block(s->block())})};
    }
    return networkStatement(context);
  }

  StatementNode networkStatement(P::StatementContext* context) {
    if (auto* s = as<P::PopulationContext>(context)) {
      return Population{binding(s->NAME()), exprs(s->expression()), fields(s->fields())};
    }
    if (auto* s = as<P::ConnectContext>(context)) {
      return Connect{s->ALL() != nullptr, expr(s->expression(0)), expr(s->expression(1)),
                     fields(s->fields())};
    }
    if (auto* s = as<P::PortContext>(context)) {
      if (s->INPUT()) return Input{binding(s->NAME()), expr(s->expression())};
      return Output{text(s->NAME()), expr(s->expression())};
    }
    if (auto* s = as<P::StopContext>(context)) {
      return Stop{s->AFTER() != nullptr, expr(s->expression())};
    }
    if (auto* s = as<P::RunsContext>(context)) return Runs{expr(s->expression())};
    auto* s = static_cast<P::ParamContext*>(context);
    return Param{binding(s->name), paramTypeAt(span(s->type)), expr(s->expression())};
  }

  StatementNode assignment(P::AssignmentContext* context) {
    ExprPtr left = expr(context->expression(0));
    if (context->op) {
      std::optional<Operator> op;
      const std::string_view spelling = span(context->op).text();
      if (context->UPDATE()) op = operatorSpelled(spelling.substr(0, spelling.size() - 1));
      return Assignment{std::move(left), op, expr(context->expression(1))};
    }
    auto* call = std::get_if<Call>(&left->node);
    auto* method = call ? std::get_if<Member>(&call->callee->node) : nullptr;
    if (!method || method->name != "append" || call->arguments.size() != 1) {
      if (call) call->isStatement = true;
      return Evaluation{std::move(left)};
    }
    ListOf list;
    list.items.push_back(std::move(call->arguments[0].value));
    return Assignment{std::move(method->object), Operator::Add,
                      makeExpr(left->span, std::move(list)), true};
  }

  Import importOf(P::Import_Context* context) {
    Import result{.isPath = context->path.empty()};
    if (result.isPath) {
      result.module = stringAt(span(context->STRING()));
      result.binding = {std::filesystem::path(result.module).stem(), span(context->STRING())};
    }
    for (const antlr4::Token* part : context->path) {
      result.module += (result.module.empty() ? "" : ".") + text(part);
      result.binding = binding(part);
    }
    if (context->alias) result.binding = binding(context->alias);
    return result;
  }

  If branch(P::BranchContext* context) {
    If result{expr(context->expression()), block(context->block(0))};
    if (P::BranchContext* next = context->branch()) {
      result.otherwise.statements.push_back({span(next), branch(next)});
    } else if (context->ELSE()) {
      result.otherwise = block(context->block(1));
    }
    return result;
  }

  /// `x` and `(x)` are a name, but `[x]` takes apart a sequence of one.
  Pattern pattern(P::PatternContext* context, bool inBrackets = false) {
    Pattern whole{{.span = span(context)}};
    for (P::PartContext* part : context->part()) {
      whole.parts.push_back(part->NAME() ? Pattern{binding(part->NAME())}
                                         : pattern(part->pattern(), part->bracket != nullptr));
    }
    return whole.parts.size() == 1 && !inBrackets ? std::move(whole.parts.front())
                                                  : std::move(whole);
  }

  std::vector<Parameter> parameters(P::ParametersContext* context) {
    std::vector<Parameter> result;
    for (P::ParameterContext* parameter : context->parameter()) {
      result.push_back({binding(parameter->name), {}, expr(parameter->expression())});
      for (const antlr4::Token* coding : parameter->codings) {
        result.back().codings.push_back(codingAt(span(coding)));
      }
    }
    return result;
  }

  std::unique_ptr<Function> function(const std::string& name, auto* context) {
    P::BodyContext* body = context->body();
    const Span definition{&file_, span(context->parameters()).begin, span(context).end};
    return std::make_unique<Function>(
        Function{.name = name,
                 .span = span(context),
                 .parameters = parameters(context->parameters()),
                 .body = body->block() ? block(body->block()) : returning(expr(body->expression())),
                 .storedText = fmt::format("fn{}", definition.text())});
  }

  std::unique_ptr<Function> brick(P::BrickContext* context) {
    return std::make_unique<Function>(
        Function{.kind = context->CAST() ? Function::Kind::Cast : Function::Kind::Brick,
                 .name = text(context->NAME()),
                 .span = span(context),
                 .parameters = parameters(context->parameters()),
                 .guard = expr(context->expression()),
                 .body = block(context->block())});
  }

  std::vector<Field> fields(P::FieldsContext* context) {
    std::vector<Field> result;
    if (!context) return result;
    for (P::FieldContext* field : context->field()) {
      const Span key = span(field->key);
      std::string name = field->STRING() ? stringAt(key) : text(field->key);
      ExprPtr value = field->expression() ? expr(field->expression()) : makeExpr(key, Name{name});
      result.push_back({std::move(name), key, std::move(value)});
    }
    return result;
  }

  std::vector<ExprPtr> exprs(const std::vector<P::ExpressionContext*>& contexts) {
    std::vector<ExprPtr> result;
    result.reserve(contexts.size());
    for (P::ExpressionContext* context : contexts) result.push_back(expr(context));
    return result;
  }

  ExprPtr expr(P::ExpressionContext* context) {
    if (!context) return nullptr;
    if (auto* e = as<P::ReadoutContext>(context))
      return makeReadout(span(e), expr(e->expression()));
    if (auto* e = as<P::LambdaContext>(context))
      return makeExpr(span(e), Lambda{function("fn", e)});
    auto* e = static_cast<P::ConditionalContext*>(context);
    if (!e->expression()) return expr(e->operation(0));
    return makeExpr(
        span(e), Conditional{expr(e->operation(1)), expr(e->operation(0)), expr(e->expression())});
  }

  ExprPtr expr(P::OperationContext* context) {
    return context ? makeExpr(span(context), operation(context)) : nullptr;
  }

  ExprNode operation(P::OperationContext* context) {
    if (auto* e = as<P::PrimaryContext>(context)) return atom(e->atom());
    if (auto* e = as<P::BinaryContext>(context)) {
      return Binary{operatorSpelled(span(e->op).text()), expr(e->operation(0)),
                    expr(e->operation(1))};
    }
    if (auto* e = as<P::CallContext>(context)) return call(e);
    if (auto* e = as<P::IndexContext>(context)) return index(e);
    if (auto* e = as<P::MemberContext>(context)) {
      return Member{expr(e->operation()), text(e->NAME()), span(e->NAME())};
    }
    if (auto* e = as<P::UnaryContext>(context)) {
      return Unary{operatorSpelled(span(e->op).text()), expr(e->operation())};
    }
    if (auto* e = as<P::ComparisonContext>(context)) return comparison(e);
    auto* e = static_cast<P::RecodeContext*>(context);
    return Recode{expr(e->operation()), codingAt(span(e->NAME()))};
  }

  Comparison comparison(P::ComparisonContext* context) {
    Comparison chain;
    if (auto* earlier = as<P::ComparisonContext>(context->operation(0))) {
      chain = comparison(earlier);
    } else {
      chain.operands.push_back(expr(context->operation(0)));
    }
    chain.operators.push_back(context->NOT() ? Operator::NotIn
                                             : operatorSpelled(span(context->op).text()));
    chain.operands.push_back(expr(context->operation(1)));
    return chain;
  }

  Call call(P::CallContext* context) {
    Call result{expr(context->operation())};
    for (P::ArgumentContext* argument : context->argument()) {
      ExprPtr value = expr(argument->expression());
      if (argument->clause(0))
        value = makeExpr(span(argument), comprehension(std::move(value), argument->clause()));
      result.arguments.push_back(
          {argument->NAME() ? text(argument->NAME()) : "", span(argument), std::move(value)});
    }
    return result;
  }

  Index index(P::IndexContext* context) {
    Index result{expr(context->operation())};
    for (P::SubscriptContext* subscript : context->subscript()) {
      ExprPtr start = expr(subscript->expression());
      if (P::SliceContext* slice = subscript->slice()) {
        result.subscripts.push_back(
            {Subscript::Kind::Slice, std::move(start), expr(slice->end), expr(slice->stride)});
      } else {
        const auto kind = start ? Subscript::Kind::Index : Subscript::Kind::Ellipsis;
        result.subscripts.push_back({kind, std::move(start)});
      }
    }
    return result;
  }

  ExprNode atom(P::AtomContext* context) {
    if (auto* e = as<P::NameContext>(context)) return Name{text(e)};
    if (auto* e = as<P::LiteralContext>(context)) return literal(e->value);
    if (auto* e = as<P::ListContext>(context)) return list(e);
    if (auto* e = as<P::GroupContext>(context)) {
      const bool onlyGroups = e->expression(0) && e->commas.empty() && !e->clause(0);
      return onlyGroups ? std::move(expr(e->expression(0))->node) : list(e);
    }
    if (auto* e = as<P::RecordContext>(context)) return RecordOf{fields(e->fields())};
    auto* e = static_cast<P::NetworkContext*>(context);
    return NetworkBlock{e->RUN() != nullptr, block(e->block())};
  }

  ExprNode list(auto* context) {
    if (!context->clause(0)) return ListOf{exprs(context->expression())};
    return comprehension(expr(context->expression(0)), context->clause());
  }

  Comprehension comprehension(ExprPtr item, const std::vector<P::ClauseContext*>& clauses) {
    Comprehension result{std::move(item)};
    for (P::ClauseContext* clause : clauses) {
      result.clauses.push_back(
          {pattern(clause->pattern()), expr(clause->operation(0)), expr(clause->operation(1))});
    }
    return result;
  }

  Literal literal(const antlr4::Token* token) const {
    switch (token->getType()) {
      case P::INTEGER: return {integerAt(span(token))};
      case P::FLOAT: return {floatAt(span(token))};
      case P::STRING: return {stringAt(span(token))};
      case P::NULL_: return {};
      default: return {token->getType() == P::TRUE};
    }
  }

  const SourceFile& file_;
};

}  // namespace

std::unique_ptr<Function> buildTree(const SourceFile& file, P::ProgramContext& program) {
  return std::make_unique<Function>(
      Function{.kind = Function::Kind::File,
               .name = file.path,
               .span = {&file, 0, 0},
               .body = TreeBuilder(file).statements(program.statements())});
}

}  // namespace spk
