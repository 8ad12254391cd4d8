// Choosing bodies and codings. linker.h has the method.
#include <algorithm>

#include "compiler/scaffold/deferred.h"
#include "compiler/scaffold/linker.h"
#include "runtime/support/stack.h"

namespace spk {
namespace {

/// A call at the end of a longer chain of pending ones is placed at once, to bound recursion.
constexpr int kLongestPendingChain = 1000;

/// Once one variant is known, another is given up when it is this many times as large.
constexpr int64_t kGrowthAllowed = 16;

int depthOf(const Signal& signal) {
  if (const auto* part = std::get_if<Signal::FromSelection>(&signal.source))
    return depthOf(*part->whole);
  const auto* from = std::get_if<Signal::FromCall>(&signal.source);
  return from && !from->call->choices.empty() ? from->call->depth : 0;
}

bool givesOnlySignals(const Circuit& circuit) {
  bool only = true;
  forEachLeaf(resultOf(circuit),
              [&](const Value& leaf) { only &= leaf.as<Signal>() && !leaf.as<Signal>()->excess; });
  return only;
}

/// How far the arguments' windows outlast the result's. Their other consumers wait that long, so
/// a body that answers early must not make a long window look cheap.
int64_t overhangOf(const Variant& variant, const Wiring& result) {
  int64_t longest = 0;
  for (const Port& port : variant.ports) {
    if (port.kind == Port::Kind::Signal && !hasFreeLength(port.type.coding))
      longest = std::max(longest, port.type.steps());
  }
  if (result.isOpen()) return 0;
  return std::max<int64_t>(0, longest - result.start.offset - result.type.steps());
}

void checkAgreement(const PendingCall::Choice& a, const PendingCall::Choice& b) {
  const auto agree = [](const Signal* x, const Signal* y) {
    return x->type.shape == y->type.shape && x->type.max == y->type.max &&
           x->type.min == y->type.min;
  };
  const auto& outputs = a.variant.circuit->outputs;
  if (std::ranges::equal(a.outputs, b.outputs, agree) &&
      (outputs.size() == 1 ||
       std::ranges::equal(outputs, b.variant.circuit->outputs, {}, &Output::name, &Output::name))) {
    return;
  }
  Error error(Fault::Type, "the bodies of '{}' disagree on the names, shapes or max of its outputs",
              a.variant.body->function.name);
  for (const auto* choice : {&a, &b}) {
    std::string types;
    for (const Signal* output : choice->outputs) types += " " + output->type.describe();
    error.note(choice->variant.body->function.span.location(), "this one gives" + types);
  }
  throw Error(error);
}

}  // namespace

bool rulesOutBody(const Error& error) {
  return error.fault() == Fault::Assertion || error.fault() == Fault::Coding ||
         error.fault() == Fault::Limit;
}

/// If no variant is left, the objection that got furthest is the one to report.
struct Linker::Objections {
  enum Stage { Arguments, Link, Guard, Body, None };
  void note(Stage reached, std::function<void()> throwIt) {
    if (stage != None && stage >= reached) return;
    stage = reached;
    raise = std::move(throwIt);
  }
  void noteCurrentException(Stage reached) {
    note(reached, [thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  }

  Stage stage = None;
  std::function<void()> raise;
};

Value Linker::call(const Brick& brick, const Arguments& arguments) {
  const auto call = std::make_shared<PendingCall>();
  call->name = circuit().nextCallName(brick.bodies.front()->function.name);
  call->span = evaluator_.blame();
  call->choices.reserve(brick.bodies.size());
  Objections objections;
  for (const Ref<Closure>& body : brick.bodies) {
    Variant variant;
    try {
      variant = templates_.prepare(body, bindArguments(body->function, arguments));
    } catch (const Error&) {
      objections.noteCurrentException(Objections::Arguments);
      continue;
    }
    addChoices(*call, std::move(variant), 0, objections);
  }
  evaluator_.blame() = call->span;
  if (call->choices.empty()) objections.raise();

  for (const auto& choice : llvm::drop_begin(call->choices))
    checkAgreement(call->choices.front(), choice);
  const bool canWait = call->choices.size() > 1 && call->depth < kLongestPendingChain &&
                       givesOnlySignals(*call->choices.front().variant.circuit);
  return canWait ? pendingResult(call) : commit(*call, 0, std::nullopt);
}

/// Tries each combination of the codings that the parameters from `parameter` on accept.
void Linker::addChoices(PendingCall& call, Variant variant, size_t parameter,
                        Objections& objections) {
  const auto& parameters = variant.body->function.parameters;
  if (parameter == parameters.size()) return addChoice(call, std::move(variant), objections);
  const std::vector<Coding>& codings = parameters[parameter].codings;
  const auto isHere = [&](const Port& port) {
    return port.parameter == parameter && !port.isExcess;
  };

  if (codings.empty() || std::ranges::none_of(variant.ports, isHere)) {
    for (Port& port : variant.ports) {
      auto* signal = port.argument.as<Signal>();
      if (signal && isHere(port)) port.type = settle(*signal).type;
    }
    return addChoices(call, std::move(variant), parameter + 1, objections);
  }
  for (const Coding coding : codings) {
    Variant coded = variant;
    bool possible = true;
    for (Port& port : llvm::make_filter_range(coded.ports, isHere)) {
      const Port given = port;
      port.type = port.type.as(coding);
      if (costOf(port).possible()) continue;
      objections.note(Objections::Link, [=, this, expected = &parameters[parameter]] {
        throw impossibleLink(given, expected, coding);
      });
      possible = false;
    }
    if (possible) addChoices(call, std::move(coded), parameter + 1, objections);
  }
}

void Linker::addChoice(PendingCall& call, Variant variant, Objections& objections) {
  int64_t budget = circuit().neuronBudget;
  const int64_t floor = objective_ == Objective::Neurons ? 1 << 10 : 1 << 16;
  for (const PendingCall::Choice& known : call.choices) {
    budget = std::min(budget, std::max(kGrowthAllowed * known.variant.circuit->neurons, floor));
  }
  for (Port& port : variant.ports) {
    // It will be stored and replayed, in a window of known length.
    if (port.type.coding == Coding::Rate && port.type.freeSteps == kOpenWindow)
      port.type.freeSteps = port.type.max;
  }
  try {
    variant.circuit = templates_.circuitFor(variant, budget);
  } catch (const OverBudget&) {
    return objections.noteCurrentException(Objections::Body);
  } catch (const Error& error) {
    if (!rulesOutBody(error)) throw;
    return objections.noteCurrentException(Objections::Body);
  }
  if (!variant.circuit) {
    return objections.note(Objections::Guard, [body = &variant.body->function] {
      throw Error(Fault::Coding, "no body of '{}' takes these arguments", body->name)
          .note(body->guard->span.location(), "this is false");
    });
  }
  for (const Port& port : variant.ports) {
    const auto* signal = port.argument.as<Signal>();
    if (signal) call.depth = std::max(call.depth, depthOf(*signal) + 1);
  }
  const Cost cost = costOfArguments(variant) + Cost{static_cast<double>(variant.circuit->neurons)};
  std::vector<const Signal*> outputs = signalsOf(*variant.circuit);
  call.choices.push_back({std::move(variant), std::move(outputs), cost});
}

Value Linker::pendingResult(const std::shared_ptr<PendingCall>& call) {
  // Only differences matter downstream, and totals would double at each shared signal.
  const auto neuronsOf = [](const PendingCall::Choice& choice) { return choice.cost.neurons; };
  const double fewest = neuronsOf(*std::ranges::min_element(call->choices, {}, neuronsOf));
  for (PendingCall::Choice& choice : call->choices) choice.cost.neurons -= fewest;

  size_t output = 0;
  return mapLeaves(resultOf(*call->choices.front().variant.circuit),
                   [&](const Value& leaf) -> Value {
                     SignalType type = leaf.as<Signal>()->type;
                     for (const auto& choice : call->choices)
                       type.nullable |= choice.outputs[output]->type.nullable;
                     return unsettled(type, Signal::FromCall{call, output++}, call->span);
                   });
}

Cost Linker::costOf(Signal& signal, Coding coding) {
  const SignalType& type = signal.type;
  if (type.nullable && !carriesNull(coding)) return Cost::impossible();
  if (const auto* part = std::get_if<Signal::FromSelection>(&signal.source)) {
    return costOf(*part->whole, coding);
  }
  if (std::holds_alternative<Signal::FromInput>(signal.source)) {
    if (!isNumeric(coding)) return Cost::impossible();
    const int64_t lanes = type.as(coding == Coding::Current ? Coding::Word : coding).lanes();
    return {static_cast<double>(sizeOf(type.shape)) * static_cast<double>(lanes)};
  }

  Cost best = Cost::impossible();
  const auto consider = [&](Cost cost) { best = cheaper(cost, best) ? cost : best; };
  const auto* from = std::get_if<Signal::FromCall>(&signal.source);
  if (from && !from->call->choices.empty()) {
    for (const auto& choice : from->call->choices)
      consider(costOfResult(choice, from->output, coding));
    return best;
  }
  settle(signal);
  for (const Wiring& wiring : signal.wirings) {
    consider(Cost{0, static_cast<double>(wiring.start.offset)} +
             casts_.route(wiring.type, coding).cost);
  }
  return best;
}

Cost Linker::costOf(const Port& port) {
  const SignalType& type = port.type;
  if (port.kind == Port::Kind::Signal) return costOf(*port.argument.as<Signal>(), type.coding);
  const bool holdsConstant = isNumeric(type.coding) &&
                             (!type.nullable || carriesNull(type.coding)) &&
                             (type.min == 0 || type.coding == Coding::Current);
  const bool fits =
      port.kind == Port::Kind::Constant ? holdsConstant : type.coding == Coding::Undefined;
  return fits ? Cost() : Cost::impossible();
}

Cost Linker::costOfArguments(const Variant& variant) {
  Cost total;
  for (const Port& port : variant.ports) {
    const Cost cost = costOf(port);
    total = {total.neurons + cost.neurons, std::max(total.steps, cost.steps)};
  }
  return total;
}

Cost Linker::costOfResult(const PendingCall::Choice& choice, size_t output,
                          std::optional<Coding> wanted) {
  if (output >= choice.outputs.size()) return choice.cost;
  const Wiring& result = choice.outputs[output]->wirings.front();
  const int64_t wait = result.start.offset + overhangOf(choice.variant, result);
  const Cost started = choice.cost + Cost{0, static_cast<double>(wait)};
  if (wanted) return started + casts_.route(result.type, *wanted).cost;
  return started + Cost{0, result.isOpen() ? 0 : static_cast<double>(result.type.steps())};
}

Value Linker::commit(PendingCall& call, size_t output, std::optional<Coding> wanted) {
  std::vector<PendingCall::Choice> choices = std::exchange(call.choices, {});
  PendingCall::Choice* best = &choices.front();
  Cost bestCost = Cost::impossible();
  for (PendingCall::Choice& choice : choices) {
    if (choices.size() == 1) break;
    // Other consumers may have settled the arguments since the call was priced.
    choice.cost = costOfArguments(choice.variant);
    choice.cost.neurons += static_cast<double>(choice.variant.circuit->neurons);
    const Cost cost = costOfResult(choice, output, wanted);
    if (!cheaper(cost, bestCost)) continue;
    best = &choice;
    bestCost = cost;
  }
  Value result = place(std::move(best->variant), call.name, call.span);
  forEachLeaf(result, [&](const Value& leaf) {
    if (const auto* signal = leaf.as<Signal>()) call.results.push_back(signal->wirings.front());
  });
  return result;
}

const Wiring& Linker::settle(Signal& signal, std::optional<Coding> wanted) {
  if (signal.owner != circuit().id) {
    throw Error(Fault::Value, "this signal belongs to another brick or network")
        .help("pass it to the brick as an argument");
  }
  if (!signal.wirings.empty()) return signal.wirings.front();
  checkStack();
  Wiring wiring;
  const auto source = signal.source;
  if (const auto* input = std::get_if<Signal::FromInput>(&source)) {
    wiring = addInput(signal, *input, wanted);
  } else if (const auto* part = std::get_if<Signal::FromSelection>(&source)) {
    wiring = selectedFrom(settle(*part->whole, wanted), *part->positions);
  } else {
    const auto& [call, output] = std::get<Signal::FromCall>(source);
    if (!call->choices.empty()) commit(*call, output, wanted);
    wiring = call->results[output];
  }
  signal.source = {};
  if (signal.excess) settle(*signal.excess);
  signal.type = wiring.type;
  return signal.wirings.emplace_back(std::move(wiring));
}

void Linker::finish() {
  Circuit& current = circuit();
  for (const Output& output : current.outputs) {
    evaluator_.blame() = output.span;
    Rewriter([&](const Value& leaf) -> std::optional<Value> {
      auto* signal = leaf.as<Signal>();
      if (signal && signal->owner == current.id) settle(*signal);
      return std::nullopt;
    }).rewrite(output.value);
  }
  // Latest first, so that consumers still choose for their producers.
  while (!current.unsettled.empty()) {
    const Value signal = std::move(current.unsettled.back());
    current.unsettled.pop_back();
    evaluator_.blame() = signal.as<Signal>()->span;
    settle(*signal.as<Signal>());
  }
}

}  // namespace spk
