// Calls, variables, and the chain of calls that an error shows.
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "compiler/eval/interpreter.h"
#include "runtime/support/parallel.h"
#include "runtime/support/stack.h"

namespace spk {
namespace {

constexpr size_t kMaxCallDepth = 20'000;
constexpr size_t kCallsShown = 8;
/// Passes through loops and calls. An image may come from a stranger.
constexpr uint64_t kMaxReadoutWork = 100'000'000;

/// An error that has its place and its chain of calls.
struct TracedError : Error {
  explicit TracedError(Error error) : Error(std::move(error)) {}
};

bool isUsers(Span span) { return span.file && !span.file->inStdlib; }

}  // namespace

Interpreter::Interpreter(Options options, Console& console)
    : options_(std::move(options)),
      console_(console),
      builtins_(allBuiltins()),
      linker_(*this, options_.objective) {
  limitBulkThreads(options_.threads);
  for (const Ref<Builtin>& builtin : builtins_) builtinNames_.emplace_back(builtin->name());
}

Interpreter::~Interpreter() {
  for (const Ref<Cell>& cell : functionCells_) cell->value.reset();
}

Ref<Builtin> Interpreter::builtinNamed(std::string_view name) const {
  const auto found = std::ranges::find(builtinNames_, name);
  return found == builtinNames_.end() ? nullptr : builtins_[found - builtinNames_.begin()];
}

// Nothing unwinds `blame_` or `calls_`, so here they still say where the error was thrown.
void Interpreter::tracing(llvm::function_ref<void()> work) {
  const llvm::SaveAndRestore blame(blame_);
  const auto unwind = llvm::make_scope_exit([&, depth = calls_.size()] { calls_.resize(depth); });
  try {
    work();
  } catch (const TracedError&) {
    throw;
  } catch (const Error& error) {
    throw TracedError(traced(error));
  } catch (const std::bad_alloc&) {
    throw TracedError(traced(Error(Fault::Run, "out of memory")));
  }
}

Error Interpreter::traced(Error error) const {
  std::vector<CallSite> chain;
  std::ranges::copy_if(llvm::reverse(calls_), std::back_inserter(chain),
                       [](auto& site) { return site.span.file != nullptr; });
  // What the user can mend is their own call, and not the library's insides.
  const auto own = std::ranges::find_if(chain, isUsers, &CallSite::span);
  if (!isUsers(blame_) && own != chain.end()) {
    if (error.located()) {
      chain.erase(chain.begin(), own);
    } else {
      error.at(own->span.location());
      error.note(blame_.location(), fmt::format("inside '{}'", chain.front().callee->name));
      chain.erase(chain.begin(), own + 1);
    }
  } else if (error.located() && error.fault() == Fault::Data) {
    error.note(blame_.location(), "the file is read here");
  }
  error.at(blame_.location());

  for (size_t i = 0; i < chain.size(); ++i) {
    if (i == kCallsShown - 2 && chain.size() > kCallsShown) {
      error.note({}, fmt::format("{} more calls are not shown", chain.size() - kCallsShown));
      i = chain.size() - 2;
    }
    const ast::Function& callee = *chain[i].callee;
    error.note(chain[i].span.location(), callee.kind == ast::Function::Kind::File
                                             ? "imported here"
                                             : fmt::format("in this call of '{}'", callee.name));
  }
  return error;
}

void Interpreter::checkProgress() {
  if (!readoutDeadline_) {
    console_.throwIfInterrupted();
    console_.progress("evaluating", static_cast<double>(work_), 0);
  } else if (work_ > *readoutDeadline_) {
    throw Error(Fault::Limit, "a readout may loop or call at most {} times", kMaxReadoutWork);
  }
}

void Interpreter::refuseInReadout(std::string_view what) const {
  if (readoutDeadline_)
    throw Error(Fault::Type, "a readout cannot use '{}'", what).help("do this before the run");
}

void Interpreter::enter(Frame& frame, BoundArguments arguments) {
  if (calls_.size() == kMaxCallDepth) {
    throw Error(Fault::Run, "calls nest more than {} deep", kMaxCallDepth)
        .help("does this recursion end?");
  }
  checkStack();
  pace();
  const ast::Function& function = frame.closure.function;
  calls_.push_back({&function, blame_});
  for (auto [parameter, argument] : llvm::zip(function.parameters, arguments)) {
    bindFresh(parameter.binding, argument ? std::move(*argument) : defaultOf(parameter, frame),
              frame);
  }
}

/// With a coding, numbers become a constant signal, as those of an argument do.
Value Interpreter::defaultOf(const ast::Parameter& parameter, Frame& frame) {
  Value value = evaluate(*parameter.fallback, frame);
  if (parameter.codings.empty() || !isConstant(value)) return value;
  blame_ = parameter.fallback->span;
  return linker_.recode(value, parameter.codings.front());
}

void Interpreter::leave() {
  blame_ = calls_.back().span;
  calls_.pop_back();
}

Value Interpreter::call(const Value& callee, Arguments arguments) {
  if (const auto* closure = callee.as<Closure>())
    return callClosure(*closure, std::move(arguments));
  if (const auto* builtin = callee.as<Builtin>()) return builtin->call(*this, std::move(arguments));
  if (const auto* brick = callee.as<Brick>()) return linker_.call(*brick, arguments);
  throw typeError("a function or a brick", callee);
}

Value Interpreter::callClosure(const Closure& closure, Arguments arguments) {
  Frame frame(closure);
  enter(frame, bindArguments(closure.function, std::move(arguments)));
  execute(closure.function.body, frame);
  leave();
  return std::move(frame.result);
}

bool Interpreter::runBody(const Closure& body, BoundArguments arguments) {
  bool applies = true;
  tracing([&] {
    Frame frame(body);
    enter(frame, std::move(arguments));
    applies = !body.function.guard || holds(*body.function.guard, frame);
    if (applies) execute(body.function.body, frame);
    linker_.finish();
  });
  return applies;
}

bool Interpreter::admits(const Closure& body, BoundArguments arguments) {
  Frame frame(body);
  enter(frame, std::move(arguments));
  const bool applies = !body.function.guard || holds(*body.function.guard, frame);
  leave();
  return applies;
}

void Interpreter::runTest(const Closure& test) {
  const Linker::Inside nothing(linker_, nullptr);
  tracing([&] { callClosure(test, {}); });
}

Value Interpreter::runReadout(const Value& function, const Value& arguments) {
  const Linker::Inside nothing(linker_, nullptr);
  const llvm::SaveAndRestore<std::optional<uint64_t>> bounded(readoutDeadline_,
                                                              work_ + kMaxReadoutWork);
  Value result;
  tracing([&] { result = call(function, {itemsOf(arguments)}); });
  return result;
}

Ref<Closure> Interpreter::close(const ast::Function& function, Frame& frame) {
  auto closure = make<Closure>(function, functionCells_);
  for (const auto& [outer, members, whole] : function.captures) {
    closure->captures.push_back(outer.capture >= 0 ? frame.closure.captures[outer.capture]
                                                   : frame.slots[outer.variable->slot].as<Cell>());
  }
  return closure;
}

void Interpreter::define(const ast::Definition& definition, Frame& frame) {
  const ast::Variable& variable = *definition.binding.variable;
  const Ref<Closure> closure = close(*definition.function, frame);
  auto* cell = frame.slots[variable.slot].as<Cell>();
  if (cell) functionCells_.emplace_back(cell);
  if (!definition.function->isBrick()) return initialize(definition.binding, closure, frame);

  if (cell ? !cell->value : frame.slots[variable.slot].isNull())
    initialize(definition.binding, make<Brick>(), frame);
  placeOf({&variable}, frame).as<Brick>()->bodies.push_back(closure);
  if (definition.function->kind == ast::Function::Kind::Cast) linker_.casts().declare(closure);
}

Value& Interpreter::placeOf(const ast::Reference& reference, Frame& frame) {
  const ast::Variable& variable = *reference.variable;
  if (!variable.captured) return frame.slots[variable.slot];
  Cell& cell = reference.capture >= 0 ? *frame.closure.captures[reference.capture]
                                      : *frame.slots[variable.slot].as<Cell>();
  if (cell.value) return *cell.value;
  throw Error(Fault::Name, "'{}' is used before it is defined", variable.name)
      .note(variable.span.location(), "it is defined here");
}

void Interpreter::initialize(const ast::Binding& binding, Value value, Frame& frame) {
  Value& slot = frame.slots[binding.variable->slot];
  if (binding.variable->captured) {
    slot.as<Cell>()->value = std::move(value);
  } else {
    slot = std::move(value);
  }
}

void Interpreter::bindFresh(const ast::Binding& binding, Value value, Frame& frame) {
  frame.slots[binding.variable->slot] =
      binding.variable->captured ? Value(make<Cell>(std::move(value))) : std::move(value);
}

void Interpreter::unpack(const ast::Pattern& pattern, Value value, Frame& frame,
                         void (*bind)(const ast::Binding&, Value, Frame&)) {
  if (pattern.parts.empty()) return bind(pattern.binding, std::move(value), frame);
  blame_ = pattern.binding.span;
  std::vector<Value> items = itemsOf(value);
  if (items.size() != pattern.parts.size()) {
    throw Error(Fault::Shape, "there are {} names for {} values", pattern.parts.size(),
                items.size());
  }
  for (auto [part, item] : llvm::zip(pattern.parts, items))
    unpack(part, std::move(item), frame, bind);
}

}  // namespace spk
