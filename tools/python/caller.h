// How the library's work runs under Python: its threads, Ctrl-C, prints and warnings.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>

#include <mutex>
#include <set>

#include "compiler/options.h"
#include "runtime/session/session.h"
#include "tools/python/values.h"

namespace spk::python {

/// Each object that Python holds has one.
class Caller : public Console {
 public:
  /// Waits until no other thread uses the object.
  std::unique_lock<std::mutex> turn();
  /// Runs `work` without the GIL, on a large stack. Ctrl-C stops it and raises KeyboardInterrupt.
  void perform(llvm::function_ref<void()> work);

  void warn(const Note& warning) override;
  void print(std::string_view line) override;

 private:
  std::mutex inUse_;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> warnings_;
};

/// From the dictionary that `spk._options.settled` makes.
Options optionsFrom(const py::dict& options);
/// A whole number that the user gave.
int64_t numberFrom(py::handle number, std::string_view name, int64_t low, int64_t high);

py::dict dictOf(const RunStats& stats);
py::dict dictOf(const ImageSummary& summary);

// What the module holds.
void bindPrograms(py::module_& module);
void bindStepper(py::module_& module);

}  // namespace spk::python
