// A file, from source to results. Every front end goes through this.
#pragma once

#include "compiler/debug/replay.h"
#include "compiler/debug/signal_monitor.h"
#include "compiler/eval/handle.h"
#include "compiler/eval/interpreter.h"
#include "compiler/nir/request.h"
#include "compiler/passes/lower.h"
#include "runtime/session/batch.h"

namespace spk {

constexpr int kMaxThreads = 1024;
constexpr int kMaxChips = 1 << 16;
constexpr int64_t kMaxSeed = std::numeric_limits<int64_t>::max();

using BatchRunner = std::function<Batch(const Image&, const BatchPlan&, Console&)>;

struct RunRequest {
  std::vector<std::pair<std::string, Value>> inputs;
  std::optional<int64_t> steps;
  /// With a number, each output becomes a list that has an entry for each run.
  std::optional<int64_t> runs;
  Listeners listeners;
  Checkpoint* checkpoint = nullptr;
  BatchRunner runner = runBatch;
  /// For a NIR graph: a row for each step, in place of the stimulus that it was compiled with.
  Value stimulus;
};

struct RunResult {
  Value outputs;  ///< A record.
  RunStats stats;
};

/// Its functions must run inside `runOnLargeStack`.
class Job {
 public:
  enum class Form : uint8_t { Source, Imported, Image };

  /// What a host holds in place of the file: a source's text, or an imported network. Or, beside a
  /// NIR file, what that leaves open.
  using Content = std::variant<std::monostate, std::string, Program, nir::Request>;

  Job(std::filesystem::path file, Options options, Console& console, Content content = {});

  const std::filesystem::path& file() const { return file_; }
  Form form() const { return form_; }
  Interpreter& interpreter() { return interpreter_; }

  /// Evaluates a source file.
  std::unique_ptr<Circuit> evaluate();
  /// The flat network of a source file or an imported one.
  Program lower();
  /// Compiles a program that `lower` gave. A `stored` image carries its readouts.
  const Image& compile(Program program, const Target& target, const TargetOptions& options,
                       bool stored);
  /// Opens the image, or compiles the file for the options' target, unless that has been done.
  const Image& image();
  /// Opens the image in the caller's way.
  const Image& openImage(llvm::function_ref<std::unique_ptr<Image>()> open);
  /// The whole file as if it stood in `load { … }`. The handle must not outlive the job.
  Ref<Handle> load();

  /// Throws unless the image is for the options' target.
  void requireTarget(const Image& image);
  /// Throws unless the program has such an output.
  void requireOutput(std::string_view name) { outputs_.as<Record>()->at(name); }
  RunResult run(const RunRequest& request);
  /// For one repeat, with no listener.
  BatchPlan planFor(const RunRequest& request);

  // These need `Options::inspects` or `keepsSource`, and a file that is not an image.
  const Program& source();
  /// Null for an imported network.
  const Circuit* scaffold() const { return scaffold_.get(); }
  Replay replay(const RunRequest& request);
  SignalMonitor monitor(SignalMonitor::Mode mode);

 private:
  Lowered lowered();
  std::vector<Value> runRepeats(const RunRequest& request, int64_t repeats, RunStats& stats);

  std::filesystem::path file_;
  Content content_;
  Form form_;
  Interpreter interpreter_;
  Value outputs_;
  std::unique_ptr<Circuit> scaffold_;
  Program source_;
  std::vector<InnerSignal> signals_;
  std::unique_ptr<Image> image_;
};

/// How often each neuron fired in a file that `--spikes` wrote.
std::vector<double> readSpikeCounts(const std::filesystem::path& path, const Origins& origins);

}  // namespace spk
