// A brick's body is pure, so the circuit that it builds depends only on its compile-time arguments
// and on the types of its signals. Each such circuit is built once, and placed as often as needed.
#pragma once

#include "compiler/scaffold/signal.h"
#include "compiler/values/functions.h"

namespace spk {

/// A place where spikes enter a brick.
struct Port {
  /// Plain neurons have no window, so they are never delayed.
  enum class Kind : uint8_t { Signal, Constant, Neurons };
  Kind kind;
  size_t parameter;
  Value argument;
  SignalType type;        ///< As the body sees it.
  bool isExcess = false;  ///< It goes with the port before it, which is signed.
};

/// One body of a brick, with a coding chosen for each port.
struct Variant {
  Ref<Closure> body;
  BoundArguments skeleton;  ///< The arguments, with a hole where each port was.
  std::vector<Port> ports;
  std::shared_ptr<const Circuit> circuit;
};

class Templates {
 public:
  explicit Templates(Linker& linker) : linker_(linker) {}

  /// Finds the ports in the arguments. Their types are still those of the arguments.
  Variant prepare(Ref<Closure> body, BoundArguments arguments) const;
  /// Null if the body's `when` is false. Throws OverBudget, or whatever the body does.
  std::shared_ptr<const Circuit> circuitFor(const Variant& variant, int64_t neuronBudget);
  /// To be called when something that a body might read has changed, or when a body has made
  /// something that its callers must not share.
  void forget();

 private:
  struct Entry {
    Variant key;  ///< Keeps alive the objects whose addresses are in the key.
    std::shared_ptr<const Circuit> circuit;
  };

  std::shared_ptr<const Circuit> build(const Variant& variant, int64_t neuronBudget);
  Value addPort(Circuit& circuit, const Port& port, const ast::Parameter& parameter);

  Linker& linker_;
  Value hole_ = make<Cell>();
  llvm::StringMap<Entry> known_;
  uint64_t generation_ = 0;
  int depth_ = 0;  ///< The bodies that are being built.
};

/// What a call of the brick gives: its one output, or a record of them.
Value resultOf(const Circuit& circuit);
/// The signals in that, in order.
std::vector<const Signal*> signalsOf(const Circuit& circuit);

/// Whether it is numbers, which become a constant where a signal is expected.
bool isConstant(const Value& value);
SignalType typeOfConstant(const Array& values);

}  // namespace spk
