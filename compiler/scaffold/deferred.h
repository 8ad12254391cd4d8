// Values that are known only after the run.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>

#include "compiler/values/functions.h"
#include "runtime/network/manifest.h"

namespace spk {

struct Deferred : ObjectOf<Object::Kind::Deferred> {
  /// `count(x)` and its kin, while the network is being built.
  struct Observation {
    Probe::Kind kind;
    Value subject;
    Value clock;
    Span span;
    Value keeps;  ///< As Probe::keeps, with a last axis of two. The subject is then a signal.
  };
  /// An observation or a signal, once the network is flat.
  struct Probed {
    size_t probe;
  };
  /// `readout …`
  struct Computation {
    Value function;
    Value arguments;
  };
  struct Across {
    Value inner;
  };
  using Node = std::variant<Observation, Probed, Computation, Across>;

  explicit Deferred(Node node) : node(std::move(node)) {}
  Node node;
};

template <typename Node>
const Node* deferredAs(const Value& value) {
  const auto* deferred = value.as<Deferred>();
  return deferred ? std::get_if<Node>(&deferred->node) : nullptr;
}

/// Copies a value through its lists, records, deferred values and the captures of its functions,
/// replacing objects on the way. Each object is visited once. A function keeps only those members
/// of a captured record that it uses.
class Rewriter {
 public:
  /// Gives the replacement, or nothing to have the object's parts rewritten.
  using Replace = std::function<std::optional<Value>(const Value&)>;
  explicit Rewriter(Replace replace) : replace_(std::move(replace)) {}

  Value rewrite(const Value& value);

 private:
  Value rewriteParts(const Value& value);
  Value rewriteClosure(const Value& value);

  Replace replace_;
  llvm::SmallDenseMap<const Object*, Value> done_;
  llvm::SmallVector<Value, 2> seen_;  ///< Keeps the addresses in `done_` from being used again.
  std::vector<const Object*> open_;   ///< The closures that are being rewritten.
  size_t closuresMetAgain_ = 0;       ///< While open. Each closes a ring.
};

}  // namespace spk
