#include "tools/common/job.h"

#include <algorithm>

#include "compiler/passes/inputs.h"
#include "compiler/readers/node_link.h"
#include "compiler/readers/table.h"
#include "compiler/results/results.h"
#include "compiler/results/storage.h"
#include "targets/registry.h"

namespace spk {
namespace {

bool hasExtension(const std::filesystem::path& path, llvm::StringRef extension) {
  return extension.equals_insensitive(path.extension().string());
}

Job::Form formOf(const std::filesystem::path& path) {
  std::error_code ignored;
  // Looking into a pipe would take bytes out of it.
  if (hasExtension(path, ".spk") || std::filesystem::is_other(path, ignored))
    return Job::Form::Source;
  if (hasExtension(path, ".spkb") || targetOfImage(path)) return Job::Form::Image;
  return hasExtension(path, ".json") ? Job::Form::Imported : Job::Form::Source;
}

/// From a record for each run to a record of lists.
Value byOutput(const std::vector<Value>& runs) {
  Record::Fields outputs = runs.front().as<Record>()->fields;
  for (auto& [name, values] : outputs) {
    std::vector<Value> each;
    each.reserve(runs.size());
    for (const Value& run : runs) {
      const Value* value = run.as<Record>()->find(name);
      each.push_back(value ? *value : Value());
    }
    values = std::move(each);
  }
  return recordOf(std::move(outputs));
}

}  // namespace

Job::Job(std::filesystem::path file, Options options, Console& console)
    : file_(std::move(file)), form_(formOf(file_)), interpreter_(std::move(options), console) {
  const auto& defines = interpreter_.options().defines;
  if (form_ == Form::Source || defines.empty()) return;
  throw Error(Fault::Name, "only a source file has params, so '{}' cannot be set",
              defines.begin()->first)
      .at({file_})
      .help("an input takes a new value with --input");
}

std::unique_ptr<Circuit> Job::evaluate() {
  if (form_ != Form::Source) throw Error(Fault::File, "this needs a .spk source file").at({file_});
  return interpreter_.evaluateFile(file_);
}

Program Job::lower() {
  if (form_ == Form::Image) throw Error(Fault::File, "this is compiled already").at({file_});
  Lowered lowered = form_ == Form::Imported
                        ? lowerImported(readNodeLink(file_))
                        : spk::lower(*evaluate(), interpreter_.options().optimize);
  outputs_ = lowered.outputs;
  return std::move(lowered.program);
}

const Image& Job::compile(Program program, const Target& target, const TargetOptions& options,
                          bool stored) {
  if (stored) program.manifest.readouts = storeOutputs(outputs_);
  interpreter_.console().throwIfInterrupted();
  image_ = target.compile(std::move(program), options, interpreter_.console());
  return *image_;
}

const Image& Job::image() {
  if (image_) return *image_;
  const Options& options = interpreter_.options();
  if (form_ != Form::Image) return compile(lower(), *options.target, options.targetOptions, false);
  try {
    const Target* target = targetOfImage(file_);
    image_ = (target ? target : allTargets().front())->open(file_);
    outputs_ = restoreOutputs(interpreter_, image_->manifest());
  } catch (Error& error) {
    error.at({file_});
    throw;
  }
  return *image_;
}

RunResult Job::run(const RunRequest& request) {
  image();
  Activity& activity = interpreter_.activity();
  RunResult result;
  const int64_t wanted = request.runs.value_or(1);
  // A program that ran networks while it was evaluated can only be repeated as a whole.
  const int64_t atOnce = activity.blocks > 0 ? 1 : wanted;
  std::vector<Value> runs = runRepeats(request, atOnce, result.stats);
  while (std::ssize(runs) < wanted && !interpreter_.console().interrupted()) {
    image_.reset();
    llvm::append_range(runs, runRepeats(request, atOnce, result.stats));
  }
  result.stats += std::exchange(activity.stats, {});
  result.outputs = request.runs ? byOutput(runs) : runs.front();
  return result;
}

std::vector<Value> Job::runRepeats(const RunRequest& request, int64_t repeats, RunStats& stats) {
  const Manifest& manifest = image().manifest();
  const Options& options = interpreter_.options();
  uint64_t& nextNumber = interpreter_.activity().nextRunNumber;
  BatchPlan plan{options.seed, nextNumber,      repeats,         request.steps,
                 {},           options.threads, request.listener};
  for (const auto& [name, data] : request.inputs) {
    auto [input, spikes] = encodeInput(manifest, name, data);
    plan.inputs[input] = std::move(spikes);
  }
  Batch batch = runBatch(*image_, plan, interpreter_.console());
  nextNumber += batch.runs.size();
  stats += batch.stats;

  std::vector<Value> results;
  for (llvm::MutableArrayRef<std::vector<Reading>> rest = batch.runs; !rest.empty();) {
    const size_t count = std::min<size_t>(manifest.runs, rest.size());
    results.push_back(resultsOf(interpreter_, outputs_, manifest, rest.take_front(count)));
    rest = rest.drop_front(count);
  }
  return results;
}

std::vector<double> readSpikeCounts(const std::filesystem::path& path, const Origins& origins) {
  llvm::StringMap<uint32_t> neurons;
  for (uint32_t id = 0; id < origins.neuronCount(); ++id)
    neurons[origins.nameOf(NeuronId{id})] = id;
  const Table table = readTable(path, {{{.name = "neuron", .numeric = false}}});
  std::vector<double> counts(origins.neuronCount());
  for (size_t row = 0; row < table.rows; ++row) {
    const std::string name =
        std::visit([&](const auto& column) { return fmt::format("{}", column[row]); },
                   table.columns.front().values);
    const auto neuron = neurons.find(name);
    if (neuron == neurons.end())
      throw Error(Fault::Data, "the program has no neuron '{}'", name).at(table.locate(row, 0));
    ++counts[neuron->second];
  }
  return counts;
}

}  // namespace spk
