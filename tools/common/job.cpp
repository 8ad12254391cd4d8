#include "tools/common/job.h"

#include <algorithm>

#include "compiler/nir/import.h"
#include "compiler/nir/stimulus.h"
#include "compiler/passes/inputs.h"
#include "compiler/readers/node_link.h"
#include "compiler/readers/table.h"
#include "compiler/results/results.h"
#include "compiler/results/storage.h"
#include "runtime/session/lags.h"
#include "runtime/support/files.h"
#include "targets/registry.h"

namespace spk {
namespace {

Job::Form formOf(const std::filesystem::path& path, const Job::Content& content) {
  if (std::holds_alternative<std::string>(content)) return Job::Form::Source;
  if (std::holds_alternative<Program>(content)) return Job::Form::Imported;
  if (nir::isNirFile(path)) return Job::Form::Imported;
  std::error_code ignored;
  // Looking into a pipe would take bytes out of it.
  if (hasExtension(path, ".spk") || std::filesystem::is_other(path, ignored))
    return Job::Form::Source;
  if (hasExtension(path, ".spkb") || targetOfImage(path)) return Job::Form::Image;
  return hasExtension(path, ".json") ? Job::Form::Imported : Job::Form::Source;
}

bool steersCompiling(const Options& options) {
  const TargetOptions& target = options.targetOptions;
  return options.optimize || options.objective != Objective::Neurons || target.approximate ||
         target.chip || target.chips;
}

/// From a record for each run to a record of lists.
Value byOutput(const std::vector<Value>& runs) {
  Record::Fields outputs = runs.front().as<Record>()->fields;
  for (size_t i = 0; i < outputs.size(); ++i) {
    auto& [name, values] = outputs[i];
    std::vector<Value> each;
    each.reserve(runs.size());
    for (const Value& run : runs) {
      // Only a program that is evaluated afresh for each run can have other outputs.
      Record& record = *run.as<Record>();
      const bool inPlace = i < record.fields.size() && record.fields[i].first == name;
      const Value* value = inPlace ? &record.fields[i].second : record.find(name);
      each.push_back(value ? *value : Value());
    }
    values = std::move(each);
  }
  return recordOf(std::move(outputs));
}

}  // namespace

Job::Job(std::filesystem::path file, Options options, Console& console, Content content)
    : file_(std::move(file)),
      content_(std::move(content)),
      form_(formOf(file_, content_)),
      interpreter_(std::move(options), console) {
  if (const auto* request = std::get_if<nir::Request>(&content_);
      request && !request->empty() && !nir::isNirFile(file_)) {
    throw Error(Fault::File, "this is not a NIR file, so it takes no dt, reset or stimulus")
        .at({file_})
        .help(form_ == Form::Image ? "give them when the image is compiled" : "");
  }
  if (form_ == Form::Image && steersCompiling(interpreter_.options())) {
    throw Error(Fault::File, "this is compiled already, so it takes no options for the compiler")
        .at({file_})
        .help("give -O, --optimize, --approximate, --chip and --chips when the image is compiled");
  }
  const auto& defines = interpreter_.options().defines;
  if (form_ == Form::Source || defines.empty()) return;
  throw Error(Fault::Name, "only a source file has params, so '{}' cannot be set",
              defines.begin()->first)
      .at({file_})
      .help("an input takes a new value with --input");
}

std::unique_ptr<Circuit> Job::evaluate() {
  if (form_ != Form::Source) throw Error(Fault::File, "this needs a .spk source file").at({file_});
  const auto* text = std::get_if<std::string>(&content_);
  return interpreter_.evaluateFile(file_, text ? std::optional(*text) : std::nullopt);
}

Lowered Job::lowered() {
  if (form_ == Form::Image) throw Error(Fault::File, "this is compiled already").at({file_});
  if (auto* program = std::get_if<Program>(&content_)) return lowerImported(std::move(*program));
  if (form_ == Form::Imported && nir::isNirFile(file_)) {
    const auto* request = std::get_if<nir::Request>(&content_);
    return nir::importGraph(file_, request ? *request : nir::Request(), interpreter_);
  }
  if (form_ == Form::Imported) return lowerImported(readNodeLink(file_));
  scaffold_ = evaluate();
  return spk::lower(*scaffold_, interpreter_.options(), &interpreter_.console());
}

Program Job::lower() {
  Lowered lowered = this->lowered();
  if (interpreter_.options().inspects || interpreter_.options().keepsSource) {
    source_ = lowered.program;
    removeLags(source_);
  } else {
    scaffold_.reset();
  }
  signals_ = std::move(lowered.signals);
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
  return openImage([&] {
    const Target* target = targetOfImage(file_);
    return (target ? target : allTargets().front())->open(file_);
  });
}

const Image& Job::openImage(llvm::function_ref<std::unique_ptr<Image>()> open) {
  try {
    image_ = open();
    outputs_ = restoreOutputs(interpreter_, image_->manifest());
  } catch (Error& error) {
    error.at({file_});
    throw;
  }
  return *image_;
}

Ref<Handle> Job::load() {
  if (form_ == Form::Image) image();
  Lowered loaded = form_ == Form::Image ? Lowered{.outputs = outputs_} : lowered();
  scaffold_.reset();
  return make<Handle>(interpreter_, std::move(loaded), interpreter_.tunables(), std::move(image_));
}

void Job::requireTarget(const Image& image) {
  const std::string target = image.summary().target;
  if (target != interpreter_.options().target->name())
    throw Error(Fault::Target, "this image was compiled for {}", target).at({file_});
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

const Program& Job::source() {
  if (form_ == Form::Image) {
    throw Error(Fault::File, "an image does not say how its neurons were connected in the source")
        .at({file_})
        .help("give the source, with --target for a chip: its spikes are the same");
  }
  image();
  return source_;
}

Replay Job::replay(const RunRequest& request) {
  const Program& program = source();
  return {program, image(), planFor(request), interpreter_.console()};
}

SignalMonitor Job::monitor(SignalMonitor::Mode mode) {
  const Manifest& manifest = source().manifest;
  return {manifest, signals_, mode};
}

BatchPlan Job::planFor(const RunRequest& request) {
  const Manifest& manifest = image().manifest();
  const Options& options = interpreter_.options();
  BatchPlan plan{options.seed,   interpreter_.activity().nextRunNumber, 1, request.steps, {},
                 options.threads};
  if (!request.stimulus.isNull()) {
    nir::EncodedStimulus stimulus = nir::encodeStimulus(manifest, request.stimulus);
    plan.inputs = std::move(stimulus.trains);
    plan.steps = request.steps.value_or(stimulus.steps);
  }
  for (auto& [input, spikes] : encodeInputs(manifest, request.inputs))
    plan.inputs[input] = std::move(spikes);
  return plan;
}

std::vector<Value> Job::runRepeats(const RunRequest& request, int64_t repeats, RunStats& stats) {
  BatchPlan plan = planFor(request);
  plan.repeats = repeats;
  plan.checkpoint = request.checkpoint;
  Listeners listeners = request.listeners;
  std::optional<SignalMonitor> checker;
  if (interpreter_.options().checks)
    listeners.add(checker.emplace(source().manifest, signals_, SignalMonitor::Mode::Checks));
  if (!listeners.empty()) plan.listener = &listeners;

  const Manifest& manifest = image_->manifest();
  Batch batch = request.runner(*image_, plan, interpreter_.console());
  interpreter_.activity().nextRunNumber += batch.runs.size();
  stats += batch.stats;

  std::vector<Value> results;
  for (llvm::MutableArrayRef<std::vector<Reading>> rest = batch.runs; !rest.empty();) {
    const size_t count = std::min<size_t>(manifest.runs, rest.size());
    try {
      results.push_back(resultsOf(interpreter_, outputs_, manifest, rest.take_front(count)));
    } catch (Error& error) {
      error.at({file_});
      throw;
    }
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
