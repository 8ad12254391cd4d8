#include "tools/python/caller.h"

#include <unistd.h>

#include <csignal>

#include "compiler/results/stats.h"
#include "runtime/support/stack.h"
#include "targets/registry.h"
#include "tools/common/job.h"

namespace spk::python {
namespace {

/// Python only notes a signal, for when its own code next runs. While this lasts, SIGINT interrupts
/// the console as well. As in Python, it concerns the main thread alone.
class InterruptWatch {
 public:
  explicit InterruptWatch(Console& console) : active_(gettid() == getpid() && !watched) {
    if (!active_) return;
    sigaction(SIGINT, nullptr, &pythons);
    active_ = pythons.sa_handler != SIG_IGN && pythons.sa_handler != SIG_DFL;
    if (!active_) return;
    watched = &console;
    struct sigaction ours = pythons;
    ours.sa_flags |= SA_SIGINFO;
    ours.sa_sigaction = onSignal;
    sigaction(SIGINT, &ours, nullptr);
  }
  ~InterruptWatch() {
    if (!active_) return;
    sigaction(SIGINT, &pythons, nullptr);
    watched = nullptr;
  }

 private:
  static void onSignal(int signal, siginfo_t* details, void* context) {
    pythons.sa_flags& SA_SIGINFO ? pythons.sa_sigaction(signal, details, context)
                                 : pythons.sa_handler(signal);
    if (Console* console = watched) console->interrupt();
  }

  static inline std::atomic<Console*> watched;
  static inline struct sigaction pythons;
  bool active_;
};

std::filesystem::path pathFrom(py::handle bytes) { return bytes.cast<std::string>(); }

}  // namespace

std::unique_lock<std::mutex> Caller::turn() {
  std::unique_lock lock(inUse_, std::try_to_lock);
  if (!lock) {
    const py::gil_scoped_release released;
    lock.lock();
  }
  return lock;
}

void Caller::perform(llvm::function_ref<void()> work) {
  interrupt(false);
  warnings_.clear();
  try {
    const InterruptWatch watch(*this);
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    const py::gil_scoped_release released;
    runOnLargeStack(work);
    throwIfInterrupted();
  } catch (const Interrupted&) {
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw py::error_already_set();
  }
  for (const std::string& warning : warnings_)
    py::module_::import("spk._errors").attr("warn")(textOf(warning));
}

void Caller::warn(const Note& warning) { warnings_.insert(renderWarning(warning, false)); }

void Caller::print(std::string_view line) {
  const py::gil_scoped_acquire acquired;
  py::print(textOf(line));
}

int64_t numberFrom(py::handle number, std::string_view name, int64_t low, int64_t high) {
  const int64_t value = PyNumber_AsSsize_t(number.ptr(), PyExc_OverflowError);
  if (value == -1 && PyErr_Occurred()) {
    PyErr_Clear();
  } else if (value >= low && value <= high) {
    return value;
  }
  throw Error(Fault::Value, "'{}' is a whole number from {} to {}, not {}", name, low, high,
              std::string(py::repr(number)));
}

Options optionsFrom(const py::dict& given) {
  const auto flag = [&](const char* name) -> bool { return py::bool_(given[name]); };
  const py::object target = given["target"];
  Options options{
      .stdlib = pathFrom(given["stdlib"]),
      .objective = flag("fewest_steps") ? Objective::Steps : Objective::Neurons,
      .optimize = flag("optimize"),
      .keepsSource = flag("report"),
      .inspects = flag("check"),
      .checks = flag("check"),
      .target =
          target.is_none() ? allTargets().front() : &targetNamed(std::string(py::str(target))),
      .targetOptions = {.approximate = flag("approximate"),
                        .recordAll = flag("check") || flag("report") || flag("record")},
      .seed = static_cast<uint64_t>(numberFrom(given["seed"], "seed", 0, kMaxSeed)),
      .threads = static_cast<int>(numberFrom(given["threads"], "threads", 1, kMaxThreads))};
  for (const py::handle folder : given["include"])
    options.libraryFolders.push_back(pathFrom(folder));
  if (flag("chip")) options.targetOptions.chip = pathFrom(given["chip"]);
  if (!given["chips"].is_none())
    options.targetOptions.chips = numberFrom(given["chips"], "chips", 1, kMaxChips);
  return options;
}

py::dict dictOf(const RunStats& stats) { return objectOf(statsOf(stats)); }

py::dict dictOf(const ImageSummary& summary) { return objectOf(statsOf(summary)); }

}  // namespace spk::python
