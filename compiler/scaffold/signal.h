// Signals. A signal's shape and range are known at once; its coding, its neurons and its start are
// settled only when something needs them, so that its consumers have a say.
#pragma once

#include "compiler/scaffold/circuit.h"

namespace spk {

class Linker;
struct PendingCall;

/// The length of a window that only its `done` neuron ends.
constexpr int64_t kOpenWindow = kNever - 1;

/// A signal in one coding.
struct Wiring {
  SignalType type;
  Ref<Array> nodes;
  Time start;
  std::optional<Time> done;
  std::string producer;  ///< The input, call or port that it comes from.

  bool isOpen() const { return type.freeSteps == kOpenWindow; }
};

class Signal : public ObjectOf<Object::Kind::Signal> {
 public:
  struct FromInput {
    std::string name;
    Ref<Stimulus> stimulus;
  };
  struct FromCall {
    std::shared_ptr<PendingCall> call;
    size_t output;
  };
  struct FromSelection {
    Ref<Signal> whole;
    Ref<Array> positions;
  };

  Signal(Linker& linker, CircuitId owner, SignalType type, Span span)
      : linker(linker), owner(owner), type(std::move(type)), span(span) {}

  Ref<Array> neurons() override;

  Linker& linker;
  CircuitId owner;
  SignalType type;  ///< Its coding means nothing until it is settled.
  Span span;
  /// Empty until it is settled. Then its own wiring, followed by the casts made of it so far.
  std::vector<Wiring> wirings;
  std::variant<std::monostate, FromInput, FromCall, FromSelection> source;
  Ref<Signal> excess;  ///< For a signed current, if it is known: the word of each value less `min`.
};

/// A step that depends on the data, such as the start of a signal behind a `done` neuron.
struct MomentValue : ObjectOf<Object::Kind::Moment> {
  MomentValue(Linker& linker, CircuitId owner, Time time)
      : linker(linker), owner(owner), time(time) {}
  Ref<Array> neurons() override;

  Linker& linker;
  CircuitId owner;
  Time time;
};

}  // namespace spk
