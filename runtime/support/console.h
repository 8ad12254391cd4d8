// How long work talks to whoever started it.
#pragma once

#include <atomic>
#include <exception>
#include <string_view>

#include "runtime/support/error.h"

namespace spk {

/// Thrown by work that has nothing to keep when it is interrupted.
struct Interrupted : std::exception {};

/// Receives warnings and progress, and can ask for a stop. The base class ignores everything.
class Console {
 public:
  virtual ~Console() = default;

  virtual void warn(const Note& /*warning*/) {}
  /// A line from the program's own `print`.
  virtual void print(std::string_view /*line*/) {}
  /// `total` is 0 if unknown. Cheap enough to call every millisecond.
  virtual void progress(std::string_view /*activity*/, double /*done*/, double /*total*/) {}

  /// Safe to call from a signal handler.
  void interrupt(bool wanted = true) { interrupted_.store(wanted, std::memory_order_relaxed); }
  bool interrupted() const { return interrupted_.load(std::memory_order_relaxed); }
  void throwIfInterrupted() const {
    if (interrupted()) throw Interrupted();
  }

 private:
  std::atomic<bool> interrupted_ = false;
};

}  // namespace spk
