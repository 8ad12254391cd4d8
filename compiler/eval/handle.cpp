#include "compiler/eval/handle.h"

#include "compiler/eval/interpreter.h"
#include "compiler/passes/inputs.h"
#include "compiler/results/results.h"
#include "compiler/results/stats.h"
#include "compiler/scaffold/deferred.h"
#include "compiler/values/broadcast.h"
#include "runtime/session/batch.h"

namespace spk {
namespace {

std::unique_ptr<Image> compile(Interpreter& interpreter, Lowered& lowered) {
  const Options& options = interpreter.options();
  return options.target->compile(std::move(lowered.program), options.targetOptions,
                                 interpreter.console());
}

std::unique_ptr<SignalMonitor> checkerFor(const Options& options, const Image& image,
                                          Lowered& lowered) {
  if (!options.checks) return nullptr;
  return std::make_unique<SignalMonitor>(image.manifest(), std::move(lowered.signals),
                                         SignalMonitor::Mode::Checks);
}

}  // namespace

Value runOnce(Interpreter& interpreter, const Circuit& circuit) {
  const Options& options = interpreter.options();
  Activity& activity = interpreter.activity();
  Lowered lowered = lower(circuit, options);
  const std::unique_ptr<Image> image = compile(interpreter, lowered);
  const std::unique_ptr<SignalMonitor> checker = checkerFor(options, *image, lowered);
  Batch batch = runBatch(*image,
                         {.seed = options.seed,
                          .firstNumber = activity.nextRunNumber,
                          .threads = options.threads,
                          .listener = checker.get()},
                         interpreter.console());
  interpreter.console().throwIfInterrupted();
  activity.nextRunNumber += batch.runs.size();
  activity.stats += batch.stats;
  return resultsOf(interpreter, lowered.outputs, image->manifest(), batch.runs);
}

Handle::Handle(Interpreter& interpreter, const Circuit& circuit, Record tunables)
    : Handle(interpreter, lower(circuit, interpreter.options()), std::move(tunables)) {}

Handle::Handle(Interpreter& interpreter, Lowered lowered, Record tunables,
               std::unique_ptr<Image> image)
    : interpreter_(interpreter),
      lowered_(std::move(lowered)),
      image_(image ? std::move(image) : compile(interpreter, lowered_)),
      session_(*image_, interpreter.options().threads, interpreter.console()),
      checker_(checkerFor(interpreter.options(), *image_, lowered_)),
      tunables_(std::move(tunables)) {
  session_.listen(checker_.get());
  if (image_->manifest().runs > 1) {
    throw Error(Fault::Value, "a loaded network has one run at a time")
        .help("call reset() for another");
  }
  reset();
  interpreter.activity().stats += counted_;
}

Value Handle::call(std::string_view method, Arguments arguments) {
  interpreter_.refuseInReadout(method);
  if (method == "run") return run(std::move(arguments));
  if (method == "feed") {
    feed(arguments);
  } else if (method == "set") {
    set(std::move(arguments));
  } else if (method == "read" || method == "reset") {
    bindArguments(method, {}, std::move(arguments));
    if (method == "read") return read();
    reset();
  } else {
    throw Error(Fault::Name, "a loaded network cannot '{}'", method)
        .help("it can run, read, feed, set and reset");
  }
  return {};
}

Value Handle::member(std::string_view name) const {
  Record members({{"chip_seconds", {}}, {"chip_joules", {}}});  // Null on the simulator.
  // Both count neurons and synapses, and the run does so in the source's terms.
  for (const Value& stats : {statsOf(image_->summary()), statsOf(session_.stats())}) {
    for (const auto& [field, value] : stats.as<Record>()->fields) members.set(field, value);
  }
  return members.at(name);
}

void Handle::reset() {
  key_ = {interpreter_.options().seed, interpreter_.activity().nextRunNumber++};
  session_.start(key_, inputs_);
  counted_ = session_.stats();
}

Value Handle::run(Arguments arguments) {
  const BoundArguments bound =
      bindArguments("run", {{"steps", false}, {"until", false}}, std::move(arguments));
  const Value steps = bound[0].value_or(Value());
  const Value until = bound[1].value_or(Value());
  const Manifest& manifest = image_->manifest();
  if (steps.isNull() && until.isNull()) {
    session_.finish(manifest.stopAfter);
  } else if (steps.isNull()) {
    session_.resume(manifest.stopAfter, neuronsOf(until));
  } else {
    if (toReal(steps) < 0) throw Error(Fault::Value, "cannot run {} steps", toReal(steps));
    const Tick ticks = TimeGrid(manifest.ticksPerStep).ticksIn(toReal(steps));
    session_.resume(std::min(session_.now() + ticks, kNever - 1), neuronsOf(until));
  }
  interpreter_.console().throwIfInterrupted();
  const RunStats stats = session_.stats();
  interpreter_.activity().stats += stats.since(counted_);
  counted_ = stats;
  return read();
}

Value Handle::read() {
  std::vector<Reading> readings = session_.read();
  return resultsOf(interpreter_, lowered_.outputs, image_->manifest(), readings,
                   Unfinished::Expected);
}

std::vector<NeuronId> Handle::neuronsOf(const Value& outputName) {
  std::vector<NeuronId> neurons;
  if (outputName.isNull()) return neurons;
  const auto* probed =
      deferredAs<Deferred::Probed>(lowered_.outputs.as<Record>()->at(toString(outputName)));
  if (!probed)
    throw Error(Fault::Value, "'until' names an output that is a signal, neurons or an observer");
  for (const Tap& tap : image_->manifest().probes[probed->probe].taps)
    neurons.push_back(tap.neuron);
  return neurons;
}

/// Before the first step, the data replace the input's own, in this run and the later ones.
void Handle::feed(const Arguments& arguments) {
  Record::Fields given;
  for (const auto& [name, data] : llvm::zip(arguments.names, arguments.values)) {
    if (name.empty()) throw Error(Fault::Type, "name the input, as in feed(x: 3)");
    given.emplace_back(name, data);
  }
  for (auto& [input, spikes] : encodeInputs(image_->manifest(), given)) {
    if (session_.now() > 0) {
      session_.feed(std::move(spikes));
    } else {
      inputs_[input] = std::move(spikes);
    }
  }
  if (session_.now() == 0) session_.start(key_, inputs_);
}

void Handle::set(Arguments arguments) {
  if (!arguments.names.empty() && !arguments.names.front().empty()) {
    for (const auto& [name, values] : llvm::zip(arguments.names, arguments.values))
      set(tunables_.at(name), values, {});
    return;
  }
  const BoundArguments bound = bindArguments(
      "set", {{"tunable", true}, {"values", true}, {"at", false}}, std::move(arguments));
  const Value which = bound[0].value_or(Value());
  set(which.as<String>() ? tunables_.at(toString(which)) : which, bound[1].value_or(Value()),
      bound[2].value_or(Value()));
}

void Handle::set(const Value& tunable, const Value& values, const Value& at) {
  const auto* declared = tunable.as<TunableValue>();
  if (!declared) throw typeError("a tunable", tunable);
  const auto sites = lowered_.tunables.find(declared);
  if (sites == lowered_.tunables.end())
    throw Error(Fault::Value, "this network does not use that tunable");

  const Ref<Array> numbers = toNumbers(values);
  declared->check(*numbers);
  const Selection elements = at.isNull() ? select(declared->values->shape, {})
                                         : select({declared->values->size()}, {Subscript(at)});
  const Broadcast spread(numbers, elements.shape);
  for (int64_t i = 0; i < std::ssize(elements.positions); ++i) {
    for (const TunableId site : sites->second.ofElement[elements.positions[i]])
      session_.set(site, spread.real(i));
  }
}

}  // namespace spk
