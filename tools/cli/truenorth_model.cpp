#include "tools/cli/truenorth_model.h"

#include "runtime/support/files.h"
#include "targets/registry.h"
#include "targets/truenorth/run_model.h"
#include "tools/cli/printing.h"

namespace spk {
namespace {

void checkFlags(const RunFlags& flags) {
  const Location model{flags.files.front()};
  if (!hasExtension(model.file, ".json")) {
    throw Error(Fault::Run, "this stimulus is for a TrueNorth model file, and this is none")
        .at(model)
        .help("run the folder's model.json, or give a program's inputs with --input");
  }
  const std::initializer_list<std::pair<std::string_view, bool>> needSource = {
      {"--input", !flags.inputs.empty()},
      {"--runs", flags.runs.has_value()},
      {"--record", !flags.recording.patterns.empty()},
      {"--trace", !flags.recording.trace.empty()},
      {"--raster", flags.recording.textRaster},
      {"--plot", !flags.plots.empty()},
      {"--save", !flags.saves.empty()},
      {"--report", !flags.report.empty()},
      {"--why", !flags.why.empty()},
      {"--debug", flags.debug},
      {"--checkpoint", !flags.checkpoint.path.empty()},
      {"this --target", flags.targetGiven && flags.options.target->name() != "truenorth"}};
  for (const auto& [flag, given] : needSource) {
    if (!given) continue;
    throw Error(Fault::Run, "{} does not work on a TrueNorth model file", flag)
        .at(model)
        .help("it takes --stimulus, --steps, --spikes, --seed, --chip, --threads and --json");
  }
  if (!flags.steps) {
    throw Error(Fault::Run, "a TrueNorth model does not say how long to run")
        .at(model)
        .help("give --steps N");
  }
}

truenorth::SpikeFormat formatFor(const std::filesystem::path& path) {
  if (hasExtension(path, ".sfto")) return truenorth::SpikeFormat::Sfto;
  if (hasExtension(path, ".csv") || !path.has_extension()) return truenorth::SpikeFormat::Csv;
  throw Error(Fault::File, "a TrueNorth model's spikes are written as .sfto or .csv").at({path});
}

}  // namespace

bool runsTrueNorthModel(const RunFlags& flags) {
  const std::filesystem::path& file = flags.files.front();
  if (hasExtension(file, ".conf") ||
      (file.filename() == "manifest.json" && targetOfImage(absolute(file).parent_path()))) {
    throw Error(Fault::File, "this is only a part of a TrueNorth model")
        .at({file})
        .help("give the folder that spkc wrote, or a model's model.json");
  }
  if (hasExtension(flags.stimulus, ".sfti") || hasExtension(flags.stimulus, ".sfci")) return true;
  if (!hasExtension(file, ".json")) return false;
  return truenorth::isModelFile(file) || (!flags.stimulus.empty() && !targetOfImage(file));
}

void runTrueNorthModel(const RunFlags& flags, Terminal& terminal) {
  checkFlags(flags);
  const std::filesystem::path& path = flags.recording.spikes;
  truenorth::ModelRun model{.model = flags.files.front(),
                            .ticks = *flags.steps,
                            .format = formatFor(path),
                            .chip = flags.options.targetOptions.chip,
                            .seed = flags.options.seed,
                            .threads = flags.options.threads};
  if (!flags.stimulus.empty()) model.stimulus = flags.stimulus;
  truenorth::ModelRunStats done;
  const auto run = [&](llvm::raw_ostream& out) {
    done = truenorth::runModel(model, out, terminal);
  };
  path.empty() ? run(flags.json ? llvm::nulls() : llvm::outs()) : writeFile(path, run);

  const RunResult result{recordOf({{"output_spikes", done.outputSpikes}}),
                         {done.neurons, done.synapses, *flags.steps, done.spikes,
                          done.synapticEvents, done.runSeconds, done.cost}};
  terminal.clear();
  llvm::outs().flush();
  flags.json ? printJson(result, done.buildSeconds, llvm::outs())
             : terminal.print(describe(result.stats));
}

}  // namespace spk
