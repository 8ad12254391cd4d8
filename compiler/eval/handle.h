// `run { … }` and `load { … }`: networks that run while the program is being evaluated.
#pragma once

#include "compiler/debug/signal_monitor.h"
#include "compiler/values/functions.h"
#include "runtime/session/session.h"

namespace spk {

class Interpreter;

/// Runs the circuit to its end, and returns a record of its outputs.
Value runOnce(Interpreter& interpreter, const Circuit& circuit);

/// A loaded network. Nothing here compiles again.
class Handle : public ObjectOf<Object::Kind::Handle> {
 public:
  /// `tunables` are those that can be set by name.
  Handle(Interpreter& interpreter, const Circuit& circuit, Record tunables);
  /// With an image, `lowered` needs no program.
  Handle(Interpreter& interpreter, Lowered lowered, Record tunables,
         std::unique_ptr<Image> image = nullptr);

  /// Since the last reset.
  RunStats stats() const { return session_.stats(); }
  const Image& image() const { return *image_; }
  Value call(std::string_view method, Arguments arguments);
  Value member(std::string_view name) const;

 private:
  Value run(Arguments arguments);
  Value read();
  void feed(const Arguments& arguments);
  void set(Arguments arguments);
  void set(const Value& tunable, const Value& values, const Value& at);
  void reset();
  std::vector<NeuronId> neuronsOf(const Value& outputName);

  Interpreter& interpreter_;
  Lowered lowered_;
  std::unique_ptr<Image> image_;
  Session session_;
  std::unique_ptr<SignalMonitor> checker_;
  Record tunables_;
  RunKey key_;
  InputTrains inputs_;
  RunStats counted_;  ///< What of this run is in the interpreter's totals already.
};

}  // namespace spk
