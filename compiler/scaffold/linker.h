// Links bricks: chooses their bodies and the codings of inputs, inserts casts, and aligns windows.
//
// Inference is dynamic programming from the inputs. A call prices each of its variants as soon as
// it is made, and then waits. When a consumer needs its result, the variant that is cheapest for
// that consumer is placed, which settles its arguments in turn. That is optimal on trees. A shared
// signal is settled by the first consumer to ask, and the others cast it.
#pragma once

#include "compiler/scaffold/casts.h"

namespace spk {

/// What linking needs of the interpreter.
class Evaluator {
 public:
  virtual ~Evaluator() = default;
  /// Runs a brick's body in the current circuit, and finishes it. False if its `when` is.
  virtual bool runBody(const Closure& body, BoundArguments arguments) = 0;
  /// Evaluates only its `when`.
  virtual bool admits(const Closure& body, BoundArguments arguments) = 0;
  virtual Value call(const Value& callee, Arguments arguments) = 0;
  /// The module std.casts.
  virtual Record& standardCasts() = 0;
  /// The source that an error would point at.
  virtual Span& blame() = 0;
};

/// A call whose body is still to be chosen.
struct PendingCall {
  struct Choice {
    Variant variant;
    std::vector<const Signal*> outputs;
    Cost cost;  ///< Of the body and its arguments. Its steps are those before the call starts.
  };
  std::string name;
  Span span;
  std::vector<Choice> choices;
  int depth = 0;                ///< The longest chain of pending calls that ends here.
  std::vector<Wiring> results;  ///< Set, and `choices` emptied, once it is placed.
};

/// Whether an error in a body means only that another body must serve.
bool rulesOutBody(const Error& error);

class Linker {
 public:
  Linker(Evaluator& evaluator, Objective objective)
      : evaluator_(evaluator), objective_(objective), templates_(*this), casts_(*this) {}

  /// Makes a circuit the current one while it lives. With null, nothing can be built.
  class Inside {
   public:
    Inside(Linker& linker, Circuit* circuit)
        : linker_(linker), outer_(std::exchange(linker.circuit_, circuit)) {}
    Inside(const Inside&) = delete;
    ~Inside() { linker_.circuit_ = outer_; }

   private:
    Linker& linker_;
    Circuit* outer_;
  };

  Circuit& circuit() const;
  Evaluator& evaluator() const { return evaluator_; }
  Templates& templates() { return templates_; }
  Casts& casts() { return casts_; }
  bool cheaper(Cost a, Cost b) const { return scoreOf(a, objective_) < scoreOf(b, objective_); }

  // Making signals: signals.cpp

  Ref<Signal> signalOf(Wiring wiring, Span span);
  Ref<Signal> input(std::string name, Ref<Stimulus> stimulus, Span span);
  /// A current of each value plus `least`, which is negative.
  Ref<Signal> signedSignal(const Ref<Signal>& excess, int64_t least);
  /// The values of `whole` at the given positions, in their shape.
  Ref<Signal> selection(const Ref<Signal>& whole, Ref<Array> positions);
  /// `value as coding`
  Value recode(const Value& value, Coding coding);
  /// A plain number if the time is fixed, and a moment otherwise.
  Value valueOf(Time time);
  /// A number of steps, a moment, or a neuron.
  Time timeOf(const Value& value);

  // Choosing: inference.cpp

  Value call(const Brick& brick, const Arguments& arguments);
  /// Fixes the signal's own coding, as suits a consumer that wants `wanted`.
  const Wiring& settle(Signal& signal, std::optional<Coding> wanted = std::nullopt);
  /// Settles whatever in the current circuit is still open.
  void finish();

  // Placing: placement.cpp

  /// The signal in the given coding, cast if need be.
  Wiring deliver(Signal& signal, Coding coding);

 private:
  Ref<Signal> unsettled(SignalType type, decltype(Signal::source) source, Span span);
  Wiring addInput(const Signal& signal, const Signal::FromInput& input,
                  std::optional<Coding> wanted);
  Wiring addConstant(const Array& values, const SignalType& type, Time start);
  static Wiring selectedFrom(const Wiring& whole, const Array& positions);

  /// The reasons why variants were ruled out.
  struct Objections;
  void addChoices(PendingCall& call, Variant variant, size_t parameter, Objections& objections);
  void addChoice(PendingCall& call, Variant variant, Objections& objections);
  Value pendingResult(const std::shared_ptr<PendingCall>& call);
  Cost costOf(Signal& signal, Coding coding);
  Cost costOf(const Port& port);
  Cost costOfArguments(const Variant& variant);
  Cost costOfResult(const PendingCall::Choice& choice, size_t output, std::optional<Coding> wanted);
  Value commit(PendingCall& call, size_t output, std::optional<Coding> wanted);

  Value place(Variant variant, const std::string& name, Span span);
  void bringTogether(std::vector<Port>& ports);
  void connectPorts(Instance& instance, const Variant& variant, llvm::ArrayRef<Wiring> arguments);
  Value relocate(const Instance& instance);
  Error impossibleLink(const Port& port, const ast::Parameter* parameter, Coding coding);

  Evaluator& evaluator_;
  Objective objective_;
  Templates templates_;
  Casts casts_;
  Circuit* circuit_ = nullptr;
};

}  // namespace spk
