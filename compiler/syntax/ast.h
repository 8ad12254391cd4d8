// The syntax tree. Fields under "Resolved:" are filled in by the resolver.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/syntax/source_file.h"
#include "runtime/network/coding.h"

namespace spk::ast {

struct Expr;
struct Statement;
struct Function;
using ExprPtr = std::unique_ptr<Expr>;

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  MatrixMultiply,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
  And,
  Or,
  Not,
  Invert,
};

std::string_view spellingOf(Operator op);
Operator operatorSpelled(std::string_view spelling);

struct Variable {
  std::string name;
  Span span;
  bool assignable = false;
  int slot = 0;
  bool captured = false;  ///< Then it lives in a cell, which its slot points to.
};

/// Where a running function finds a variable.
struct Reference {
  const Variable* variable = nullptr;
  int capture = -1;  ///< Among the function's captures; -1 for a variable of its own.
};

/// A name that is being declared.
struct Binding {
  std::string name;
  Span span;
  // Resolved:
  const Variable* variable = nullptr;
};

/// One name, or parts that take a sequence apart.
struct Pattern {
  Binding binding;  ///< With parts, only its span is set.
  std::vector<Pattern> parts;
};

struct Block {
  std::vector<Statement> statements;
  // Resolved:
  std::vector<const Variable*> variables;
  bool definesFunctions = false;
};

/// A record's field or a call's argument. A positional argument has no name.
struct Field {
  std::string name;
  Span span;
  ExprPtr value;
};

// Expressions

struct Literal {
  std::variant<std::monostate, bool, int64_t, double, std::string> value;
};
struct Name {
  std::string name;
  // Resolved: a variable, or else a built-in.
  Reference reference;
  int builtin = -1;
};
struct ListOf {
  std::vector<ExprPtr> items;
};
struct RecordOf {
  std::vector<Field> fields;
};
struct Comprehension {
  struct Clause {
    Pattern pattern;
    ExprPtr sequence;
    ExprPtr condition;
  };
  ExprPtr item;
  std::vector<Clause> clauses;
};
struct Unary {
  Operator op;
  ExprPtr operand;
};
struct Binary {
  Operator op;
  ExprPtr left;
  ExprPtr right;
};
/// `a < b <= c` is one comparison with three operands.
struct Comparison {
  std::vector<Operator> operators;
  std::vector<ExprPtr> operands;
};
struct Conditional {
  ExprPtr condition;
  ExprPtr then;
  ExprPtr otherwise;
};
struct Call {
  ExprPtr callee;
  std::vector<Field> arguments;
  bool isStatement = false;  ///< Its result is dropped.
};
struct Subscript {
  enum class Kind : uint8_t { Index, Slice, Ellipsis };
  Kind kind = Kind::Index;
  ExprPtr start;  ///< Or the index.
  ExprPtr end;
  ExprPtr stride;
};
struct Index {
  ExprPtr object;
  std::vector<Subscript> subscripts;
};
struct Member {
  ExprPtr object;
  std::string name;
  Span nameSpan;
};
struct Recode {
  ExprPtr operand;
  Coding coding;
};
struct Lambda {
  std::unique_ptr<Function> function;
};
/// The expression, as a function to call after the run.
struct Readout {
  std::unique_ptr<Function> function;
  // Resolved: the observers in it, which must run now. Their results are the function's arguments.
  std::vector<ExprPtr> observers;
};
/// `run { … }` or `load { … }`
struct NetworkBlock {
  bool runsAtOnce;
  Block body;
};

struct Expr {
  Span span;
  std::variant<Literal, Name, ListOf, RecordOf, Comprehension, Unary, Binary, Comparison,
               Conditional, Call, Index, Member, Recode, Lambda, Readout, NetworkBlock>
      node;
};

// Functions

struct Parameter {
  Binding binding;
  std::vector<Coding> codings;
  ExprPtr fallback;
};

struct Capture {
  Reference outer;  ///< As the enclosing function sees it.
  /// If it is only ever used as `x.member`, those members. A readout stores nothing else.
  std::vector<std::string> members;
  bool whole = false;
};

/// A function, a brick's body, a readout, a test or a whole file.
struct Function {
  enum class Kind : uint8_t { Function, Brick, Cast, Readout, Test, File };
  Kind kind = Kind::Function;
  std::string name;
  Span span;
  std::vector<Parameter> parameters;
  ExprPtr guard;
  Block body;
  std::string storedText;  ///< An expression that makes this function again.
  // Resolved:
  std::vector<std::unique_ptr<Variable>> variables;  ///< By slot.
  std::vector<Capture> captures;

  bool isBrick() const { return kind == Kind::Brick || kind == Kind::Cast; }
};

// Statements

struct Import {
  std::string module;  ///< "std.graph", or a path.
  bool isPath;
  Binding binding;
};
struct Declaration {
  Pattern pattern;
  bool assignable;
  ExprPtr value;
};
/// `fn` or `brick`. It holds from the start of its block.
struct Definition {
  Binding binding;
  std::unique_ptr<Function> function;
};
struct If {
  ExprPtr condition;
  Block then;
  Block otherwise;
};
struct For {
  Pattern pattern;
  ExprPtr sequence;
  Block body;
};
struct While {
  ExprPtr condition;
  Block body;
};
struct Return {
  ExprPtr value;
};
struct Jump {
  bool breaks;
};
struct Assert {
  ExprPtr condition;
  ExprPtr message;
};
struct Assignment {
  ExprPtr target;
  std::optional<Operator> op;
  ExprPtr value;
  bool appends = false;  ///< `list.append(item)`, which stands here as `list += [item]`.
};
struct Evaluation {
  ExprPtr value;
};
struct Param {
  enum class Type : uint8_t { Int, Float, Bool, String, File, List, Array };
  Binding binding;
  Type type;
  ExprPtr fallback;
};
struct Population {
  Binding binding;
  std::vector<ExprPtr> extents;
  std::vector<Field> fields;
};
struct Connect {
  bool allToAll;
  ExprPtr from;
  ExprPtr to;
  std::vector<Field> fields;
};
struct Input {
  Binding binding;
  ExprPtr value;
};
struct Output {
  std::string name;
  ExprPtr value;
};
struct Stop {
  bool afterSteps;
  ExprPtr value;
};
struct Runs {
  ExprPtr count;
};
struct Test {
  std::unique_ptr<Function> function;
};

struct Statement {
  Span span;
  std::variant<Import, Declaration, Definition, If, For, While, Return, Jump, Assert, Assignment,
               Evaluation, Param, Population, Connect, Input, Output, Stop, Runs, Test>
      node;
};

template <typename Node>
ExprPtr makeExpr(Span span, Node node) {
  return std::make_unique<Expr>(Expr{span, std::move(node)});
}

/// A block that returns the expression.
Block returning(ExprPtr value);
/// `readout value`
ExprPtr makeReadout(Span span, ExprPtr value);

}  // namespace spk::ast
