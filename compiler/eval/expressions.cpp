// Each function sets `blame_` after it has evaluated its parts, and before it can fail.
#include "compiler/eval/handle.h"
#include "compiler/eval/interpreter.h"
#include "compiler/eval/members.h"
#include "compiler/scaffold/deferred.h"
#include "compiler/values/operators.h"

namespace spk {

using ast::Operator;

Value Interpreter::evaluate(const ast::Expr& expr, Frame& frame) {
  return std::visit([&](const auto& node) { return evaluate(node, expr.span, frame); }, expr.node);
}

bool Interpreter::holds(const ast::Expr& condition, Frame& frame) {
  const Value value = evaluate(condition, frame);
  blame_ = condition.span;
  return toTruth(value);
}

Value Interpreter::evaluate(const ast::Literal& node, Span /*span*/, Frame& /*frame*/) {
  return std::visit(
      []<typename T>(const T& literal) {
        if constexpr (std::same_as<T, std::monostate>) {
          return Value();
        } else {
          return Value(literal);
        }
      },
      node.value);
}

Value Interpreter::evaluate(const ast::Name& node, Span span, Frame& frame) {
  blame_ = span;
  if (node.builtin < 0) return placeOf(node.reference, frame);
  const Ref<Builtin>& builtin = builtins_[node.builtin];
  return builtin->isConstant() ? builtin->call(*this, {}) : Value(builtin);
}

Value Interpreter::evaluate(const ast::ListOf& node, Span /*span*/, Frame& frame) {
  llvm::SmallVector<Value, 4> items;
  for (const ast::ExprPtr& item : node.items) items.push_back(evaluate(*item, frame));
  return forEachRun(items, [](llvm::ArrayRef<Value> inRun) { return Value(inRun.vec()); });
}

Value Interpreter::evaluate(const ast::RecordOf& node, Span /*span*/, Frame& frame) {
  Record::Fields fields;
  for (const ast::Field& field : node.fields)
    fields.emplace_back(field.name, evaluate(*field.value, frame));
  return recordOf(std::move(fields));
}

std::vector<Value> Interpreter::itemsOf(const Value& sequence) {
  const auto* signal = sequence.as<Signal>();
  if (!signal) return spk::itemsOf(sequence);
  if (signal->type.shape.empty()) throw Error(Fault::Shape, "a signal of one value has no items");
  std::vector<Value> rows;
  for (const Value& positions : spk::itemsOf(countingArray(signal->type.shape))) {
    rows.emplace_back(linker_.selection(sequence.as<Signal>(), toArray(positions)));
  }
  return rows;
}

void Interpreter::forEachItem(const ast::Expr& sequence, Frame& frame,
                              llvm::function_ref<bool(Value)> visit) {
  const Value evaluated = evaluate(sequence, frame);
  blame_ = sequence.span;
  const auto* array = evaluated.as<Array>();
  std::vector<Value> items = array ? std::vector<Value>() : itemsOf(evaluated);
  const int64_t count = array ? lengthOf(evaluated) : std::ssize(items);
  for (int64_t i = 0; i < count && visit(array ? rowOf(*array, i) : std::move(items[i])); ++i)
    pace();
}

void Interpreter::collect(const ast::Comprehension& node, size_t clause, std::vector<Value>& items,
                          Frame& frame) {
  if (clause == node.clauses.size()) return items.push_back(evaluate(*node.item, frame));
  const ast::Comprehension::Clause& current = node.clauses[clause];
  forEachItem(*current.sequence, frame, [&](Value item) {
    unpack(current.pattern, std::move(item), frame, bindFresh);
    if (!current.condition || holds(*current.condition, frame))
      collect(node, clause + 1, items, frame);
    return true;
  });
}

Value Interpreter::evaluate(const ast::Comprehension& node, Span /*span*/, Frame& frame) {
  std::vector<Value> items;
  collect(node, 0, items, frame);
  return forEachRun(items, [](llvm::ArrayRef<Value> inRun) { return Value(inRun.vec()); });
}

Value Interpreter::evaluate(const ast::Unary& node, Span span, Frame& frame) {
  const Value operand = evaluate(*node.operand, frame);
  blame_ = span;
  return forEachRun(operand,
                    [&](llvm::ArrayRef<Value> inRun) { return applyUnary(node.op, inRun[0]); });
}

Value Interpreter::binary(Operator op, const Value& left, const Value& right) {
  if (!left.object() && !right.object()) return applyBinary(op, left, right);
  if (left.as<MomentValue>() && (op == Operator::Add || op == Operator::Subtract)) {
    return linker_.valueOf(linker_.timeOf(left).after(toInteger(applyUnary(op, right))));
  }
  if (right.as<MomentValue>() && op == Operator::Add) return binary(op, right, toInteger(left));
  return forEachRun({left, right}, [&](llvm::ArrayRef<Value> inRun) {
    return applyBinary(op, inRun[0], inRun[1]);
  });
}

Value Interpreter::evaluate(const ast::Binary& node, Span span, Frame& frame) {
  Value left = evaluate(*node.left, frame);
  if (node.op == Operator::And || node.op == Operator::Or) {
    blame_ = node.left->span;
    return toTruth(left) == (node.op == Operator::Or) ? left : evaluate(*node.right, frame);
  }
  const Value right = evaluate(*node.right, frame);
  blame_ = span;
  return binary(node.op, left, right);
}

Value Interpreter::evaluate(const ast::Comparison& node, Span span, Frame& frame) {
  Value left = evaluate(*node.operands.front(), frame);
  Value result;
  for (size_t i = 0; i < node.operators.size(); ++i) {
    Value right = evaluate(*node.operands[i + 1], frame);
    blame_ = span;
    const Value link = binary(node.operators[i], left, right);
    result = i == 0 ? link : binary(Operator::BitAnd, result, link);
    if (result.boolean() && !*result.boolean()) break;
    left = std::move(right);
  }
  return result;
}

Value Interpreter::evaluate(const ast::Conditional& node, Span /*span*/, Frame& frame) {
  return evaluate(holds(*node.condition, frame) ? *node.then : *node.otherwise, frame);
}

Value Interpreter::evaluate(const ast::Call& node, Span span, Frame& frame) {
  const auto* method = std::get_if<ast::Member>(&node.callee->node);
  Value callee = evaluate(method ? *method->object : *node.callee, frame);
  Arguments arguments;
  if (method && !callee.as<Handle>()) {
    // `x.f(…)` is `f(x, …)` for a built-in `f`, unless `x` has members of its own.
    blame_ = method->nameSpan;
    const Ref<Builtin> builtin = callee.as<Record>() ? nullptr : builtinNamed(method->name);
    if (builtin && node.isStatement && builtin->effect() != Effect::Host) {
      throw Error(Fault::Type, "'{}' changes nothing, and its result is never used", method->name)
          .help(fmt::format("write 'x = x.{}(…)'", method->name));
    }
    if (builtin) arguments = Arguments(callee);
    callee = builtin ? Value(builtin) : memberOf(*this, callee, method->name);
  }
  for (const ast::Field& argument : node.arguments) {
    arguments.values.push_back(evaluate(*argument.value, frame));
    arguments.names.push_back(argument.name);
  }
  blame_ = span;
  if (method && callee.as<Handle>())
    return callee.as<Handle>()->call(method->name, std::move(arguments));
  return call(callee, std::move(arguments));
}

llvm::SmallVector<Subscript, 3> Interpreter::subscriptsOf(const ast::Index& node, Frame& frame) {
  const auto bound = [&](const ast::ExprPtr& expr) -> std::optional<int64_t> {
    const Value value = expr ? evaluate(*expr, frame) : Value();
    if (value.isNull()) return std::nullopt;
    blame_ = expr->span;
    return toInteger(value);
  };
  llvm::SmallVector<Subscript, 3> subscripts;
  for (const auto& [kind, start, end, stride] : node.subscripts) {
    if (kind == ast::Subscript::Kind::Slice) {
      subscripts.emplace_back(Slice{bound(start), bound(end), bound(stride).value_or(1)});
    } else if (kind == ast::Subscript::Kind::Ellipsis) {
      subscripts.emplace_back(Ellipsis());
    } else {
      subscripts.emplace_back(evaluate(*start, frame));
      // Only a written null adds an axis. A computed one is a value that was missing.
      if (!std::get<Value>(subscripts.back()).isNull() ||
          std::holds_alternative<ast::Literal>(start->node))
        continue;
      blame_ = start->span;
      throw typeError("an index", {});
    }
  }
  return subscripts;
}

Value Interpreter::index(const Value& container, llvm::ArrayRef<Subscript> subscripts) {
  if (auto* signal = container.as<Signal>()) {
    Selection picked = select(signal->type.shape, subscripts);
    return linker_.selection(signal,
                             make<Array>(Dtype::Int, picked.shape, std::move(picked.positions)));
  }
  const auto dependsOnRun = [](const Subscript& subscript) {
    return std::holds_alternative<Value>(subscript) && std::get<Value>(subscript).as<PerRun>();
  };
  if (!container.as<PerRun>() && llvm::none_of(subscripts, dependsOnRun))
    return indexed(container, subscripts);

  llvm::SmallVector<Value, 4> operands = {container};
  for (const Subscript& subscript : subscripts) {
    operands.push_back(std::holds_alternative<Value>(subscript) ? std::get<Value>(subscript)
                                                                : Value());
  }
  return forEachRun(operands, [&](llvm::ArrayRef<Value> inRun) {
    llvm::SmallVector<Subscript, 3> own(subscripts.begin(), subscripts.end());
    for (auto [subscript, value] : llvm::zip(own, inRun.drop_front())) {
      if (!value.isNull()) subscript = value;
    }
    return indexed(inRun.front(), own);
  });
}

Value Interpreter::evaluate(const ast::Index& node, Span span, Frame& frame) {
  const Value container = evaluate(*node.object, frame);
  const auto subscripts = subscriptsOf(node, frame);
  blame_ = span;
  return index(container, subscripts);
}

Value Interpreter::evaluate(const ast::Member& node, Span /*span*/, Frame& frame) {
  const Value object = evaluate(*node.object, frame);
  blame_ = node.nameSpan;
  // A shape is the same in every run, or else the input or population will say so.
  const auto* inRuns = object.as<PerRun>();
  if (inRuns && (node.name == "shape" || node.name == "size" || node.name == "ndim")) {
    return memberOf(*this, inRuns->values.front(), node.name);
  }
  return forEachRun(
      object, [&](llvm::ArrayRef<Value> inRun) { return memberOf(*this, inRun[0], node.name); });
}

Value Interpreter::evaluate(const ast::Recode& node, Span span, Frame& frame) {
  const Value operand = evaluate(*node.operand, frame);
  blame_ = span;
  return linker_.recode(operand, node.coding);
}

Value Interpreter::evaluate(const ast::Lambda& node, Span /*span*/, Frame& frame) {
  return close(*node.function, frame);
}

Value Interpreter::evaluate(const ast::Readout& node, Span span, Frame& frame) {
  std::vector<Value> observed;
  observed.reserve(node.observers.size());
  for (const ast::ExprPtr& observer : node.observers)
    observed.push_back(evaluate(*observer, frame));
  blame_ = span;
  refuseInReadout("readout");
  // The copy fixes the captured values as they are now.
  const Value function =
      Rewriter([](const Value&) { return std::nullopt; }).rewrite(close(*node.function, frame));
  return make<Deferred>(Deferred::Computation{function, std::move(observed)});
}

Value Interpreter::evaluate(const ast::NetworkBlock& node, Span span, Frame& frame) {
  blame_ = span;
  refuseInReadout(node.runsAtOnce ? "run" : "load");
  if (!options_.target) {
    throw Error(Fault::Target,
                "this program runs networks while it is evaluated, so it cannot be one image")
        .help("run it with spkrun, which takes --target too");
  }
  Circuit circuit;
  {
    const Linker::Inside inside(linker_, &circuit);
    execute(node.body, frame);
    linker_.finish();
  }
  blame_ = span;
  ++activity_.blocks;
  if (node.runsAtOnce) return runOnce(*this, circuit);

  Record tunables;
  for (const ast::Variable* variable : node.body.variables) {
    const Value& value = placeOf({variable}, frame);
    if (value.as<TunableValue>()) tunables.set(variable->name, value);
  }
  return make<Handle>(*this, circuit, std::move(tunables));
}

}  // namespace spk
