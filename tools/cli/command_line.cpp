#include "tools/cli/command_line.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Threading.h>

#include <CLI/CLI.hpp>

#include "compiler/readers/cells.h"
#include "runtime/support/limits.h"
#include "targets/registry.h"
#include "tools/cli/manual.h"
#include "tools/common/job.h"

namespace spk {
namespace {

namespace fs = std::filesystem;

constexpr int kWrongUsage = 2;

fs::path installedStdlib(const char* program) {
  const fs::path executable = llvm::sys::fs::getMainExecutable(program, nullptr);
  return fs::weakly_canonical(executable.parent_path() / "../share/spk/stdlib");
}

CLI::Option* addAssignments(CLI::App& app, const std::string& flag, const std::string& help,
                            const std::function<void(std::string, std::string)>& assign) {
  const auto split = [=](const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments) {
      const size_t sign = assignment.find('=');
      if (sign == 0 || sign == std::string::npos)
        throw CLI::ValidationError(flag, "expected name=value, found '" + assignment + "'");
      assign(assignment.substr(0, sign), assignment.substr(sign + 1));
    }
  };
  return app.add_option_function<std::vector<std::string>>(flag, split, help)
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
}

/// Left to itself, CLI11 would read 010 as octal, and clip a number that is too large.
template <typename Whole>
CLI::Option* addNumber(CLI::App& app, const std::string& flag, Whole& into, int64_t low,
                       int64_t high, const std::string& help) {
  const auto take = [=, &into](const std::string& text) {
    std::string digits = text;
    std::erase(digits, '_');
    const auto number = llvm::is_contained(text, ',') ? std::nullopt : parseInteger(digits);
    if (!number || *number < low || *number > high) {
      throw CLI::ValidationError(
          flag, fmt::format("expected a whole number from {} to {}, found '{}'", low, high, text));
    }
    into = *number;
  };
  return app.add_option_function<std::string>(flag, take, help)->type_name("N");
}

/// Unlike CLI11's `excludes`, this adds nothing to the help.
void refuseTogether(const CLI::App& app, std::initializer_list<const char*> flags,
                    std::initializer_list<const char*> others) {
  for (const char* flag : flags) {
    for (const char* other : others) {
      if (app.count(flag) > 0 && app.count(other) > 0) throw CLI::ExcludesError(flag, other);
    }
  }
}

void addCommonFlags(CLI::App& app, CommonFlags& flags, const char* program) {
  Options& options = flags.options;
  options.stdlib = installedStdlib(program);
  options.target = allTargets().front();
  options.threads = static_cast<int>(llvm::hardware_concurrency().compute_thread_count());
  std::vector<std::string> targets;
  for (const Target* target : allTargets()) targets.emplace_back(target->name());

  app.set_version_flag("--version", app.get_name() + " " SPK_VERSION);
  app.add_option_function<std::string>(
         "--target",
         [&](const std::string& name) {
           flags.options.target = &targetNamed(name);
           flags.targetGiven = true;
         },
         "What to compile for (default: sim)")
      ->check(CLI::IsMember(targets))
      ->type_name("");
  addAssignments(app, "-D", "Set a param", [&](std::string name, std::string text) {
    flags.options.defines[std::move(name)] = std::move(text);
  });
  app.add_option("-I", options.libraryFolders, "Also look for modules in this folder")
      ->allow_extra_args(false)
      ->type_name("DIR");
  addNumber(app, "--steps", flags.steps, 0, kNever - 1,
            "Run steps 0 to N-1, in place of 'stop after'");
  app.add_flag("-O", options.optimize, "Drop neurons that nothing observes, and fold relays");
  app.add_option_function<std::string>(
         "--optimize",
         [&](const std::string& goal) {
           flags.options.objective = goal == "steps" ? Objective::Steps : Objective::Neurons;
         },
         "What coding inference saves first (default: neurons)")
      ->check(CLI::IsMember({"neurons", "steps"}))
      ->type_name("");
  app.add_flag("--approximate", options.targetOptions.approximate,
               "Round what a chip cannot keep exactly");
  app.add_option_function<std::string>(
         "--chip", [&](const std::string& path) { flags.options.targetOptions.chip = path; },
         "Replace the chip's description")
      ->type_name("FILE");
  addNumber(app, "--chips", options.targetOptions.chips, 1, kMaxChips,
            "The number of chips on the board");
  addNumber(app, "--seed", options.seed, 0, kMaxSeed,
            "The seed of the neurons' draws (default: 0)");
  addNumber(app, "--threads", options.threads, 1, kMaxThreads,
            "Use at most N threads (default: all)");
  app.add_option("--report", flags.report, "Write a page that shows the program and its run")
      ->type_name("FILE");
  const auto setDt = [&](double dt) {
    if (!nir::isStepLength(dt)) throw CLI::ValidationError("--dt", "expected a positive number");
    flags.nir.dt = dt;
  };
  app.add_option_function<double>("--dt", setDt, "The length of a step of a NIR graph")
      ->type_name("SECONDS");
  app.add_option_function<std::string>(
         "--reset", [&](const std::string& rule) { flags.nir.subtracts = rule == "subtract"; },
         "How a NIR graph's neurons reset (default: value)")
      ->check(CLI::IsMember({"value", "subtract"}))
      ->type_name("");
  app.add_option("--stimulus", flags.stimulus,
                 "The input of a NIR graph, with a row for each step, or of a TrueNorth model")
      ->type_name("FILE");
  app.add_flag("--json", flags.json, "Print one JSON object");
}

void requireOneFile(const CommonFlags& flags, bool takesSeveral) {
  if (flags.files.size() > 1 && !takesSeveral)
    throw CLI::ValidationError("FILE", "expected one file");
}

void addRecordingFlags(CLI::App& app, RunFlags& flags) {
  RecordingRequest& recording = flags.recording;
  app.add_option("--record", recording.patterns, "Record only these populations, bricks or neurons")
      ->allow_extra_args(false)
      ->type_name("PATTERN");
  app.add_option("--spikes", recording.spikes, "Write the spikes to a .csv, .npy or .vcd file")
      ->type_name("FILE");
  app.add_option("--trace", recording.trace, "Write the voltages to a .csv, .npy or .vcd file")
      ->type_name("FILE");
  const auto addPlots = [&](const std::vector<std::string>& plots) {
    for (const std::string& plot : plots) {
      const size_t sign = plot.find('=');
      flags.plots.push_back(sign == std::string::npos
                                ? OutputTo{.path = plot}
                                : OutputTo{plot.substr(0, sign), plot.substr(sign + 1)});
    }
  };
  app.add_option_function<std::vector<std::string>>("--plot", addPlots,
                                                    "Draw an output, or 'raster', as SVG")
      ->allow_extra_args(false)
      ->type_name("[NAME=]FILE");
  app.add_flag("--raster", recording.textRaster, "Print the spikes of a small run as text");
  addAssignments(app, "--save", "Write an output to a .csv, .npy or .json file",
                 [&](std::string name, std::string path) {
                   flags.saves.push_back({std::move(name), std::move(path)});
                 })
      ->type_name("NAME=FILE");
}

void addDebuggingFlags(CLI::App& app, RunFlags& flags) {
  CLI::Option* why =
      app.add_option("--why", flags.why, "Explain a spike or its absence, as in 'cell[3]@17'")
          ->allow_extra_args(false)
          ->type_name("NEURON@STEP");
  addNumber(app, "--depth", flags.depth, 1, 1000, "Follow the causes back this far (default: 1)")
      ->needs(why);
  app.add_flag("--debug", flags.debug, "Step through the run at a prompt");
  app.add_flag("--check", flags.options.checks, "Report a signal that breaks its coding");
}

void addScaleFlags(CLI::App& app, RunFlags& flags) {
  CheckpointOptions& checkpoint = flags.checkpoint;
  app.add_option("--checkpoint", checkpoint.path, "Save the run at intervals and on SIGTERM")
      ->type_name("FILE");
  app.add_option("--resume", "Go on from the checkpoint, if there is one")
      ->expected(0, 1)
      ->type_name("[FILE]");
  app.add_option_function<double>(
         "--checkpoint-every",
         [&](double seconds) { checkpoint.interval = std::chrono::duration<double>(seconds); },
         "The time between checkpoints (default: 60)")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS");

  using enum cluster::Spread;
  static const std::map<std::string, cluster::Spread> spreads = {
      {"network", Network}, {"runs", Runs}, {"none", None}};
  app.add_option_function<std::string>(
         "--spread", [&](const std::string& name) { flags.spread = spreads.at(name); },
         "What MPI ranks share out (default: runs if there are enough)")
      ->check(CLI::IsMember(spreads))
      ->type_name("");
}

/// `--resume FILE` is short for `--checkpoint FILE --resume`.
void settleCheckpoint(const CLI::App& app, CheckpointOptions& checkpoint) {
  for (const std::string& path : app["--resume"]->results()) {
    checkpoint.resumes = true;
    if (path.empty()) continue;
    if (!checkpoint.path.empty() && checkpoint.path != path)
      throw CLI::ValidationError("--resume", "names another file than --checkpoint");
    checkpoint.path = path;
  }
  for (const char* name : {"--resume", "--checkpoint-every"}) {
    if (checkpoint.path.empty() && app.count(name) > 0)
      throw CLI::RequiresError(name, "--checkpoint FILE");
  }
}

/// A flag that would have no effect is a mistake.
void refuseClashes(const CLI::App& app) {
  // What these gather as the run goes is not saved.
  refuseTogether(app, {"--checkpoint", "--resume"},
                 {"--trace", "--plot", "--report", "--why", "--debug", "--check", "--test"});
  refuseTogether(app, {"--why", "--debug", "--test"},
                 {"--record", "--spikes", "--trace", "--plot", "--raster", "--save", "--report"});
  refuseTogether(app, {"--why", "--debug"}, {"--json", "--check", "--test"});
  refuseTogether(app, {"--why"}, {"--debug"});
  refuseTogether(app, {"--test"}, {"--steps", "--runs", "--input", "--stimulus"});
}

void parse(CLI::App& app, int argc, char** argv) {
  addGenerateFlag(app, SPK_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& outcome) {
    std::ostringstream help;
    const int status = app.exit(outcome, help);
    llvm::outs() << help.str();
    throw Exit{status == 0 ? 0 : kWrongUsage};
  }
}

}  // namespace

CompileFlags parseCompileFlags(int argc, char** argv) {
  CLI::App app("Compiles a spiking program for the simulator, Loihi or TrueNorth.", "spkc");
  CompileFlags flags;
  app.add_option("FILE", flags.files, "A .spk source or an imported network")
      ->required()
      ->type_name("");
  app.add_option("-o", flags.output, "Where to write the image, or what --emit prints")
      ->type_name("PATH");
  addCommonFlags(app, flags, argv[0]);
  app.add_option("--emit", flags.emit, "Print this form of the program, in place of an image")
      ->check(CLI::IsMember(
          {"scaffold", "dot", "network", "networkx", "nir", "mapped", "sanafe", "docs"}))
      ->type_name("");
  app.add_option("--profile", flags.profile,
                 "Partition by the spikes in this file, from spkrun --spikes")
      ->type_name("FILE");
  app.add_flag("--verify", flags.verify, "Check the chip's emulator against the simulator");
  CLI::Option* format =
      app.add_flag("--format", flags.format, "Print one or more source files, laid out");
  app.add_flag("--in-place", flags.inPlace, "Rewrite the files instead")->needs(format);
  app.add_flag("--check", flags.check, "Only fail if a file is not laid out")->needs(format);
  app.callback([&] {
    requireOneFile(flags, flags.format && flags.output.empty());
    refuseTogether(app, {"--emit", "--format"}, {"--report", "--json"});
    refuseTogether(app, {"--format"}, {"--emit", "--verify"});
    refuseTogether(app, {"--in-place", "--check"}, {"-o"});
  });
  parse(app, argc, argv);
  return flags;
}

RunFlags parseRunFlags(int argc, char** argv) {
  CLI::App app("Runs a spiking program, or an image that spkc wrote.", "spkrun");
  RunFlags flags;
  app.add_option("FILE", flags.files, "A .spk source, an imported network or an image")
      ->required()
      ->type_name("");
  addCommonFlags(app, flags, argv[0]);
  addAssignments(app, "--input", "Give an input a number, a list or a file of numbers",
                 [&](std::string name, std::string text) {
                   flags.inputs.emplace_back(std::move(name), std::move(text));
                 });
  addNumber(app, "--runs", flags.runs, 1, kMaxRuns, "Run N times, with other draws each time");
  addRecordingFlags(app, flags);
  addDebuggingFlags(app, flags);
  CLI::Option* test =
      app.add_flag("--test", flags.test, "Run the test blocks of one or more files");
  app.add_option("--only", flags.only, "Run only the tests whose names contain this")->needs(test);
  addScaleFlags(app, flags);
  app.callback([&] {
    requireOneFile(flags, flags.test);
    refuseClashes(app);
    settleCheckpoint(app, flags.checkpoint);
  });
  parse(app, argc, argv);
  return flags;
}

}  // namespace spk
