// Standard error, Ctrl-C and the exit status.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>
#include <set>

#include "runtime/support/console.h"

namespace spk {

class Terminal : public Console {
 public:
  Terminal();

  /// Each warning is shown once, however many runs repeat it.
  void warn(const Note& warning) override;
  void print(std::string_view line) override;
  void progress(std::string_view activity, double done, double total) override;

  void report(const Error& error);
  /// Takes the progress bar away.
  void clear();
  /// Makes the next Ctrl-C a first one again.
  void forgetInterrupt();

 private:
  using Clock = std::chrono::steady_clock;

  bool interactive_;
  bool colored_;
  bool barShown_ = false;
  Clock::time_point nextDrawing_;
  std::set<std::string> warned_;
};

/// Runs a program's body, and turns what it throws into a message and an exit status.
int runProgram(llvm::function_ref<int(Terminal&)> body);

}  // namespace spk
