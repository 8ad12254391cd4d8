#include <chrono>

#include "compiler/debug/patterns.h"
#include "compiler/debug/why.h"
#include "compiler/eval/params.h"
#include "compiler/nir/import.h"
#include "compiler/nir/stimulus.h"
#include "compiler/values/printing.h"
#include "tools/cli/command_line.h"
#include "tools/cli/debugger.h"
#include "tools/cli/long_runs.h"
#include "tools/cli/printing.h"
#include "tools/cli/terminal.h"
#include "tools/cli/truenorth_model.h"
#include "tools/common/destinations.h"
#include "tools/recording/saved_outputs.h"
#include "tools/report/report.h"

namespace spk {
namespace {

int runTests(const RunFlags& flags, Terminal& terminal) {
  std::vector<Value> outcomes;
  int failed = 0;
  for (const std::filesystem::path& file : flags.files) {
    Job job(file, flags.options, terminal);
    job.evaluate();
    for (const Ref<Closure>& test : std::vector(job.interpreter().tests())) {
      const std::string& name = test->function.name;
      if (name.find(flags.only) == std::string::npos) continue;
      bool passed = true;
      try {
        job.interpreter().runTest(*test);
      } catch (const Error& error) {
        terminal.report(error);
        passed = false;
        ++failed;
      }
      outcomes.push_back(recordOf({{"file", file.string()}, {"name", name}, {"passed", passed}}));
      terminal.clear();
      if (!flags.json) (llvm::outs() << (passed ? "ok    " : "FAIL  ") << name << '\n').flush();
    }
  }
  if (outcomes.empty() && !flags.only.empty())
    throw Error(Fault::Name, "no test has '{}' in its name", flags.only);
  const int64_t passed = std::ssize(outcomes) - failed;
  if (flags.json) {
    writeJson(recordOf({{"passed", passed}, {"failed", failed}, {"tests", outcomes}}),
              llvm::outs());
  } else {
    llvm::outs() << passed << " passed, " << failed << " failed";
  }
  llvm::outs() << '\n';
  return failed == 0 ? 0 : 1;
}

void explain(Job& job, const RunFlags& flags, const RunRequest& request) {
  Replay replay = job.replay(request);
  for (const std::string& question : flags.why) {
    explainSpike(replay, spikeNamed(replay.origins(), replay.ticksPerStep(), question), flags.depth,
                 llvm::outs());
  }
}

void draw(Job& job, const RunFlags& flags, const RunResult& result, const RunSketch& sketch) {
  for (const auto& [name, path] : flags.plots) {
    const std::string svg = plotOf(name, result.outputs, sketch.raster);
    writeFile(path, [&](llvm::raw_ostream& out) { out << svg; });
  }
  if (!flags.report.empty())
    writeFile(flags.report,
              [&](llvm::raw_ostream& out) { out << reportOf(job, &result, &sketch); });
}

void runAndPrint(Job& job, const RunFlags& flags, RunRequest request, double buildSeconds,
                 Terminal& terminal) {
  for (const auto& [name, path] : flags.saves) job.requireOutput(name);
  const std::unique_ptr<Checkpoint> checkpoint = openCheckpoint(flags, job, request);
  Recording recording(flags.recording, job, request);
  if (checkpoint) checkpoint->attach([&](Archive& archive) { recording.transfer(archive); });
  std::optional<RunSketch> sketch;
  if (flags.recording.sketched)
    sketch.emplace(job, recording, !flags.report.empty() && job.form() != Job::Form::Image);
  const RunResult result = job.run(request);
  recording.commit();
  terminal.clear();
  if (flags.json) {
    printJson(result, buildSeconds, llvm::outs());
  } else {
    printOutputs(result.outputs, llvm::outs());
  }
  recording.printRaster(flags.json ? llvm::errs() : llvm::outs());
  llvm::outs().flush();
  for (const auto& [name, path] : flags.saves)
    saveOutput(name, result.outputs.as<Record>()->at(name), path);
  if (sketch) draw(job, flags, result, *sketch);
  if (!flags.json && result.stats.neurons > 0) terminal.print(describe(result.stats));
  if (checkpoint && terminal.interrupted())
    terminal.print(fmt::format("saved in '{}': --resume goes on", flags.checkpoint.path.string()));
}

bool debugs(const RunFlags& flags) { return flags.debug || !flags.why.empty(); }

/// Sets what follows from the flags.
RunFlags completed(RunFlags flags) {
  Options& options = flags.options;
  flags.recording.sketched = !flags.report.empty() || !flags.plots.empty();
  flags.recording.resumable = !flags.checkpoint.path.empty();
  options.inspects = debugs(flags) || options.checks || !flags.recording.trace.empty();
  options.keepsSource = !flags.report.empty();
  options.targetOptions.recordAll = options.inspects || flags.recording.wanted();
  return flags;
}

void checkFiles(const RunFlags& flags) {
  std::vector<NamedFile> written = {{"--spikes", flags.recording.spikes},
                                    {"--trace", flags.recording.trace},
                                    {"--report", flags.report},
                                    {"--checkpoint", flags.checkpoint.path}};
  for (const OutputTo& save : flags.saves) written.push_back({"--save", save.path});
  for (const OutputTo& plot : flags.plots) written.push_back({"--plot", plot.path});
  checkDestinations(written,
                    {{"the program", flags.files.front()},
                     {"the stimulus", flags.stimulus},
                     {"the chip's description", flags.options.targetOptions.chip.value_or("")}});
}

PreparedJob prepare(RunFlags flags, Console& console) {
  RunRequest request{.steps = flags.steps, .runs = flags.runs};
  for (const auto& [name, text] : flags.inputs)
    request.inputs.emplace_back(name, dataFromText(text));
  const std::filesystem::path& file = flags.files.front();
  if (!flags.stimulus.empty()) {
    // A graph's inputs are built to suit its stimulus. Those of an image have been.
    (nir::isNirFile(file) ? flags.nir.stimulus : request.stimulus) =
        nir::readStimulus(flags.stimulus);
  } else if (nir::isNirFile(file) && flags.inputs.empty()) {
    console.warn({{file}, "there is no --stimulus, so every input is 0"});
  }
  return {std::make_unique<Job>(file, std::move(flags.options), console, flags.nir),
          std::move(request)};
}

int run(const RunFlags& flags, cluster::Team* team, Terminal& terminal) {
  if (flags.test) return runTests(flags, terminal);
  checkFiles(flags);
  if (runsTrueNorthModel(flags)) {
    runTrueNorthModel(flags, terminal);
    return 0;
  }

  const auto started = std::chrono::steady_clock::now();
  PreparedJob prepared = prepare(flags, terminal);
  if (team) spreadOver(*team, flags, prepared);
  Job& job = *prepared.job;
  const RunRequest& request = prepared.request;
  const Image& image = job.image();
  if (flags.targetGiven) job.requireTarget(image);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;

  if (flags.debug) return runDebugger(job, request, terminal);
  if (debugs(flags)) {
    explain(job, flags, request);
  } else {
    runAndPrint(job, flags, request, elapsed.count() - job.interpreter().activity().stats.seconds,
                terminal);
  }
  return 0;
}

}  // namespace
}  // namespace spk

int main(int argc, char** argv) {
  using namespace spk;
  return runProgram([&](Terminal& terminal) {
    const RunFlags flags = completed(parseRunFlags(argc, argv));
    return runOnRanks(
        flags, [&](cluster::Team* team) { return run(flags, team, terminal); },
        [&](Console& console) { return prepare(flags, console); });
  });
}
