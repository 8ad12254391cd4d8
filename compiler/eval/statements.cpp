#include "compiler/eval/interpreter.h"
#include "compiler/values/operators.h"
#include "compiler/values/printing.h"

namespace spk {
namespace {

constexpr int64_t kItemsShown = 16;

bool isSequence(const Value& value) { return value.as<List>() || value.as<Array>(); }

/// An array must hold throughout.
bool passes(const Value& condition) {
  const auto* array = condition.as<Array>();
  if (!array || array->holdsNeurons()) return toTruth(condition);
  return !llvm::is_contained(array->converted(Dtype::Bool)->words, 0);
}

/// To an array, `+=` would add the item to each element.
void checkAppendsTo(const Value& target) {
  const Value& first = target.as<PerRun>() ? target.as<PerRun>()->values.front() : target;
  if (first.as<List>()) return;
  Error error = typeError("a list to append to", first);
  throw first.as<Array>() ? error.help("make one with list(…), or use concatenate(…)") : error;
}

}  // namespace

Interpreter::Flow Interpreter::execute(const ast::Block& block, Frame& frame) {
  for (const ast::Variable* variable : block.variables) {
    frame.slots[variable->slot] = variable->captured ? Value(make<Cell>()) : Value();
  }
  if (block.definesFunctions) {
    for (const ast::Statement& statement : block.statements) {
      if (const auto* definition = std::get_if<ast::Definition>(&statement.node))
        define(*definition, frame);
    }
  }
  for (const ast::Statement& statement : block.statements) {
    if (const Flow flow = execute(statement, frame); flow != Flow::Next) return flow;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::execute(const ast::Statement& statement, Frame& frame) {
  blame_ = statement.span;
  return std::visit(
      [&](const auto& node) {
        if constexpr (std::is_void_v<decltype(execute(node, statement.span, frame))>) {
          execute(node, statement.span, frame);
          return Flow::Next;
        } else {
          return execute(node, statement.span, frame);
        }
      },
      statement.node);
}

Interpreter::Flow Interpreter::execute(const ast::If& node, Span /*span*/, Frame& frame) {
  return execute(holds(*node.condition, frame) ? node.then : node.otherwise, frame);
}

Interpreter::Flow Interpreter::execute(const ast::For& node, Span /*span*/, Frame& frame) {
  Flow flow = Flow::Next;
  forEachItem(*node.sequence, frame, [&](Value item) {
    unpack(node.pattern, std::move(item), frame, bindFresh);
    flow = execute(node.body, frame);
    return flow == Flow::Next || flow == Flow::Continue;
  });
  return flow == Flow::Return ? flow : Flow::Next;
}

Interpreter::Flow Interpreter::execute(const ast::While& node, Span /*span*/, Frame& frame) {
  while (holds(*node.condition, frame)) {
    pace();
    const Flow flow = execute(node.body, frame);
    if (flow == Flow::Return) return flow;
    if (flow == Flow::Break) break;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::execute(const ast::Return& node, Span /*span*/, Frame& frame) {
  if (node.value) frame.result = evaluate(*node.value, frame);
  return Flow::Return;
}

Interpreter::Flow Interpreter::execute(const ast::Jump& node, Span /*span*/, Frame& /*frame*/) {
  return node.breaks ? Flow::Break : Flow::Continue;
}

void Interpreter::execute(const ast::Definition& /*node*/, Span /*span*/, Frame& /*frame*/) {}

void Interpreter::execute(const ast::Declaration& node, Span /*span*/, Frame& frame) {
  unpack(node.pattern, evaluate(*node.value, frame), frame, initialize);
}

void Interpreter::execute(const ast::Evaluation& node, Span /*span*/, Frame& frame) {
  evaluate(*node.value, frame);
}

void Interpreter::execute(const ast::Test& node, Span /*span*/, Frame& frame) {
  tests_.push_back(close(*node.function, frame));
}

void Interpreter::execute(const ast::Assert& node, Span /*span*/, Frame& frame) {
  const auto* comparison = std::get_if<ast::Comparison>(&node.condition->node);
  std::string evidence;
  if (comparison && comparison->operators.size() == 1) {
    const ast::Operator op = comparison->operators.front();
    const Value left = evaluate(*comparison->operands[0], frame);
    const Value right = evaluate(*comparison->operands[1], frame);
    blame_ = node.condition->span;
    // Two sequences must match in shape too, and differ if any element does.
    const bool whole = isSequence(left) && isSequence(right) &&
                       (op == ast::Operator::Equal || op == ast::Operator::NotEqual);
    if (whole ? equal(left, right) == (op == ast::Operator::Equal)
              : passes(binary(op, left, right)))
      return;
    evidence = fmt::format(": {} {} {} is false", toText(left, kItemsShown), spellingOf(op),
                           toText(right, kItemsShown));
  } else {
    const Value condition = evaluate(*node.condition, frame);
    blame_ = node.condition->span;
    if (passes(condition)) return;
  }
  if (!node.message) throw Error(Fault::Assertion, "the assertion fails{}", evidence);
  const Value message = evaluate(*node.message, frame);
  blame_ = node.condition->span;
  throw Error(Fault::Assertion, "{}", message.as<String>() ? toString(message) : toText(message));
}

/// A subscript is evaluated before the place that holds it is found, as it could move that place.
Value& Interpreter::placeOf(const ast::Expr& target, Frame& frame) {
  if (const auto* name = std::get_if<ast::Name>(&target.node)) {
    if (name->reference.variable->captured) linker_.templates().forget();
    return placeOf(name->reference, frame);
  }
  if (const auto* member = std::get_if<ast::Member>(&target.node)) {
    Value& record = placeOf(*member->object, frame);
    blame_ = member->nameSpan;
    if (!record.as<Record>()) throw typeError("a record", record);
    return record.own<Record>().at(member->name);
  }
  const auto& node = std::get<ast::Index>(target.node);
  const auto subscripts = subscriptsOf(node, frame);
  Value& container = placeOf(*node.object, frame);
  blame_ = target.span;
  if (Value* place = placeIn(container, subscripts)) return *place;
  throw Error(Fault::Type, "cannot assign inside this")
      .help("index an array once, as in a[i, j] = …");
}

void Interpreter::update(Value& place, std::optional<ast::Operator> op, Value value) {
  if (op == ast::Operator::Add && place.as<List>() && value.as<List>()) {
    llvm::append_range(place.own<List>().items, value.as<List>()->items);
  } else if (op == ast::Operator::Add && place.as<String>() && value.as<String>()) {
    String& string = place.own<String>();
    string.text += toString(value);
    string.isAscii &= value.as<String>()->isAscii;
  } else {
    place = op ? binary(*op, place, value) : std::move(value);
  }
}

void Interpreter::execute(const ast::Assignment& node, Span span, Frame& frame) {
  Value value = evaluate(*node.value, frame);
  const auto* element = std::get_if<ast::Index>(&node.target->node);
  const auto subscripts =
      element ? subscriptsOf(*element, frame) : llvm::SmallVector<Subscript, 3>();
  Value& place = placeOf(element ? *element->object : *node.target, frame);
  blame_ = span;
  Value* whole = element ? placeIn(place, subscripts) : &place;
  if (node.appends) checkAppendsTo(whole ? *whole : indexed(place, subscripts));
  if (whole) return update(*whole, node.op, std::move(value));
  assignIndexed(place, subscripts,
                node.op ? binary(*node.op, indexed(place, subscripts), value) : value);
}

}  // namespace spk
