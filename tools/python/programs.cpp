// A Job for Python: compiled and run as spkrun would, or loaded.
#include <llvm/ADT/ScopeExit.h>

#include "compiler/values/convert.h"
#include "runtime/support/limits.h"
#include "tools/common/destinations.h"
#include "tools/python/caller.h"
#include "tools/python/networkx.h"
#include "tools/report/report.h"

namespace spk::python {
namespace {

Job::Content contentOf(py::handle content, const py::dict& options) {
  Loans loans;
  const Value dt = loans.valueOf(options["dt"]);
  nir::Request request{.dt = dt.isNull() ? std::nullopt : std::optional(toReal(dt)),
                       .subtracts = py::bool_(options["subtracts"]),
                       .stimulus = loans.valueOf(options["stimulus"])};
  if (content.is_none()) return request;
  if (!request.empty())
    throw Error(Fault::File, "only a NIR file takes a dt, a reset or a stimulus");
  if (py::isinstance<py::str>(content)) return content.cast<std::string>();
  return programOfGraph(content);
}

/// What the two kinds of program share. `content` is a text, a NetworkX graph or None.
class Opened {
 public:
  Opened(const std::string& path, py::handle content, const py::dict& options)
      : job_(path, optionsFrom(options), caller_, contentOf(content, options)),
        targetGiven_(!options["target"].is_none()) {}

 protected:
  void build(const py::dict& params, llvm::function_ref<const Image&()> work) {
    if (job_.form() != Job::Form::Source && !params.empty())
      throw Error(Fault::Name, "only a source file has params").at({job_.file()});
    Interpreter& interpreter = job_.interpreter();
    Loans loans;
    // A program that runs networks is evaluated again for `runs`, and no other is.
    const auto forget = llvm::make_scope_exit([&] {
      if (interpreter.activity().blocks == 0) interpreter.givenParams().fields.clear();
    });
    interpreter.givenParams().fields = loans.fieldsOf(params);
    caller_.perform([&] {
      const Image& image = work();
      if (targetGiven_) job_.requireTarget(image);
      summary_ = image.summary();
    });
  }

  Caller caller_;
  Job job_;
  bool targetGiven_;
  ImageSummary summary_;
};

/// Keeps every recorded spike, as columns.
class SpikeColumns : public Writer {
 public:
  void spikes(Tick tick, std::span<const uint32_t> positions) override {
    neurons.insert(neurons.end(), positions.begin(), positions.end());
    ticks.resize(neurons.size(), tick);
  }
  void endRun(Tick /*end*/) override { runEnds.push_back(std::ssize(neurons)); }

  Buffer<int64_t> ticks;
  Buffer<int64_t> neurons;
  Buffer<int64_t> runEnds;
};

/// What a run leaves behind, beside its outputs.
struct Trace {
  py::list names() const {
    py::list names;
    for (const NeuronId neuron : recording->subject().neurons)
      names.append(textOf(recording->subject().origins.nameOf(neuron)));
    return names;
  }

  RunStats stats;
  std::optional<Recording> recording;
  std::optional<RunSketch> sketch;
  SpikeColumns spikes;
};

class Compiled : public Opened {
 public:
  Compiled(const std::string& path, py::handle content, const py::dict& params,
           const py::dict& options, bool stored)
      : Opened(path, content, options), keepsSpikes_(py::bool_(options["record"])) {
    for (const py::handle pattern : options["patterns"]) patterns_.push_back(py::str(pattern));
    build(params, [&]() -> const Image& {
      if (job_.form() == Job::Form::Image) return job_.image();
      Program program = job_.lower();
      const Options& settings = job_.interpreter().options();
      return job_.compile(std::move(program), *settings.target, settings.targetOptions,
                          stored && !ranNetworks());
    });
  }

  py::dict summary() const { return dictOf(summary_); }

  /// Gives the outputs, the stats, the trace and the spikes.
  py::tuple run(const py::dict& inputs, py::handle steps, py::handle runs, py::handle stimulus) {
    const auto turn = caller_.turn();
    Loans loans;
    RunRequest request{.inputs = loans.fieldsOf(inputs), .stimulus = loans.valueOf(stimulus)};
    if (!steps.is_none()) request.steps = numberFrom(steps, "steps", 0, kNever - 1);
    if (!runs.is_none()) request.runs = numberFrom(runs, "runs", 1, kMaxRuns);
    auto trace = std::make_unique<Trace>();
    RunResult result;
    caller_.perform([&] {
      record(*trace, request);
      result = job_.run(request);
      if (trace->recording) trace->recording->commit();
    });
    trace->stats = result.stats;
    py::object spikes = py::none();
    if (keepsSpikes_) {
      SpikeColumns& columns = trace->spikes;
      spikes = py::make_tuple(
          objectOf(std::move(columns.ticks)), objectOf(std::move(columns.neurons)),
          objectOf(std::move(columns.runEnds)), trace->recording->subject().ticksPerStep);
    }
    return py::make_tuple(objectOf(std::move(result.outputs)), dictOf(result.stats),
                          std::move(trace), spikes);
  }

  void save(const std::string& path) {
    const auto turn = caller_.turn();
    if (ranNetworks()) {
      throw Error(Fault::Target,
                  "this program runs networks while it is evaluated, so it cannot be one image")
          .at({job_.file()});
    }
    checkDestinations({{"saving", path}}, {{"the program", job_.file()}});
    caller_.perform([&] { job_.image().write(path); });
  }

  /// Without a trace, of the program alone.
  py::str report(py::handle outputs, const Trace* trace) {
    const auto turn = caller_.turn();
    Loans loans;
    const RunResult result{loans.valueOf(outputs), trace ? trace->stats : RunStats()};
    std::string page;
    caller_.perform([&] {
      page = reportOf(job_, trace ? &result : nullptr,
                      trace && trace->sketch ? &*trace->sketch : nullptr);
    });
    return textOf(page);
  }

 private:
  bool ranNetworks() { return job_.interpreter().activity().blocks > 0; }

  void record(Trace& trace, RunRequest& request) {
    const bool sketched = job_.interpreter().options().keepsSource;
    if (!keepsSpikes_ && !sketched) return;
    Recording& recording = trace.recording.emplace(
        RecordingRequest{.patterns = patterns_, .sketched = true}, job_, request);
    if (keepsSpikes_) recording.addSpikeWriter(trace.spikes);
    if (sketched) trace.sketch.emplace(job_, recording, job_.form() != Job::Form::Image);
  }

  bool keepsSpikes_;
  std::vector<std::string> patterns_;
};

class Loaded : public Opened {
 public:
  Loaded(const std::string& path, py::handle content, const py::dict& params,
         const py::dict& options)
      : Opened(path, content, options) {
    build(params, [&]() -> const Image& {
      handle_ = job_.load();
      return handle_->image();
    });
  }

  py::dict summary() const { return dictOf(summary_); }

  py::dict stats() {
    const auto turn = caller_.turn();
    return dictOf(handle_->stats());
  }

  /// As `net.method(positional…, named…)` in a program.
  py::object call(std::string_view method, const py::tuple& positional, const py::dict& named) {
    const auto turn = caller_.turn();
    Loans loans;
    Arguments arguments;
    for (const py::handle argument : positional) {
      arguments.values.push_back(loans.valueOf(argument));
      arguments.names.emplace_back();
    }
    const Record::Fields fields = loans.fieldsOf(named);
    for (const auto& [name, value] : fields) {
      arguments.values.push_back(value);
      arguments.names.push_back(name);
    }
    Value result;
    caller_.perform([&] { result = handle_->call(method, std::move(arguments)); });
    return objectOf(std::move(result));
  }

 private:
  Ref<Handle> handle_;
};

}  // namespace

void bindPrograms(py::module_& module) {
  py::class_<Trace>(module, "Trace").def("names", &Trace::names);
  py::class_<Compiled>(module, "Compiled")
      .def(py::init<const std::string&, py::handle, const py::dict&, const py::dict&, bool>())
      .def("summary", &Compiled::summary)
      .def("run", &Compiled::run)
      .def("save", &Compiled::save)
      .def("report", &Compiled::report);
  py::class_<Loaded>(module, "Loaded")
      .def(py::init<const std::string&, py::handle, const py::dict&, const py::dict&>())
      .def("summary", &Loaded::summary)
      .def("stats", &Loaded::stats)
      .def("call", &Loaded::call);
}

}  // namespace spk::python
