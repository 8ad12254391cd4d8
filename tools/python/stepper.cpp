// What the Fugu back end runs on. Python names each neuron by its node's position in the graph.
#include <algorithm>

#include "compiler/values/convert.h"
#include "tools/python/caller.h"
#include "tools/python/networkx.h"

namespace spk::python {
namespace {

Probe probeOf(Probe::Kind kind, const std::vector<NeuronId>& neurons) {
  Probe probe{.kind = kind};
  probe.type.shape = {std::ssize(neurons)};
  for (uint32_t i = 0; i < neurons.size(); ++i) probe.taps.push_back({neurons[i], i});
  return probe;
}

class Stepper : private SpikeListener {
 public:
  /// `inputs` is a set of nodes. `labels` has what `run` calls each node, or -1 to leave it out.
  Stepper(py::handle graph, py::handle inputs, py::handle labels, bool keepsVoltages,
          const py::dict& given)
      : neurons_(py::len(graph)) {
    const Options options = optionsFrom(given);
    Program program = programOfFuguGraph(graph, inputs);
    Loans loans;
    const Ref<Array> labelOfNode = toIntegers(loans.valueOf(labels));
    if (labelOfNode->words.size() != neurons_.size()) throw std::logic_error("a label is missing");
    std::vector<NeuronId> recorded;
    for (const Neuron& neuron : program.network.neurons) {
      const auto id = static_cast<NeuronId>(labels_.size());
      neurons_[neuron.identity] = id;
      labels_.push_back(labelOfNode->words[neuron.identity]);
      if (labels_.back() >= 0) recorded.push_back(id);
      if (keepsVoltages && !neuron.isInput) charged_.push_back(id);
    }
    inputCount_ = program.manifest.inputs.size();
    // A chip reports only what a probe watches.
    program.manifest.probes.push_back(probeOf(Probe::Kind::Count, recorded));
    if (keepsVoltages) program.manifest.probes.push_back(probeOf(Probe::Kind::Voltage, charged_));
    caller_.perform([&] {
      image_ = options.target->compile(std::move(program), options.targetOptions, caller_);
      session_ = std::make_unique<Session>(*image_, options.threads, caller_);
      session_->listen(this);
      session_->start({options.seed}, {});
    });
  }

  /// Makes the inputs `nodes` fire at `times`, and runs on. Gives the times and the labels of the
  /// recorded spikes. All times count from this call.
  py::tuple run(py::handle steps, py::handle times, py::handle nodes) {
    const auto turn = caller_.turn();
    start_ = session_->now();
    const Tick end = start_ + numberFrom(steps, "n_steps", 0, kNever - 1 - start_);
    Loans loans;
    const Ref<Array> ticks = toIntegers(loans.valueOf(times));
    const Ref<Array> positions = toIntegers(loans.valueOf(nodes));
    std::vector<Spike> spikes;
    for (const auto& [tick, position] : llvm::zip(ticks->words, positions->words)) {
      spikes.push_back({tick, neurons_.at(position)});
      if (tick < 0 || spikes.back().neuron >= inputCount_) throw std::logic_error("a stray input");
    }
    times_.clear();
    fired_.clear();
    caller_.perform([&] {
      session_->feed(std::move(spikes));
      session_->resume(end, {});
    });
    return py::make_tuple(objectOf(std::move(times_)), objectOf(std::move(fired_)));
  }

  /// Of each node. An input's is 0.
  py::object voltages() {
    const auto turn = caller_.turn();
    const std::vector<Reading> readings = session_->read();
    std::vector<double> ofNeuron(neurons_.size());
    for (const auto& [neuron, voltage] : llvm::zip(charged_, readings.back().reals))
      ofNeuron[neuron] = voltage;
    std::vector<double> ofNode;
    ofNode.reserve(neurons_.size());
    for (const NeuronId neuron : neurons_) ofNode.push_back(ofNeuron[neuron]);
    return objectOf(arrayOf(ofNode));
  }

  py::dict summary() const { return dictOf(image_->summary()); }
  py::dict stats() {
    const auto turn = caller_.turn();
    return dictOf(session_->stats());
  }

 private:
  void onRun(const Manifest& /*manifest*/, const RunKey& /*key*/) override {}

  /// Fugu lists a step's inputs first, and then the others, as their ids here do.
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    const auto first = std::ssize(fired_);
    for (const NeuronId neuron : neurons) {
      if (labels_[neuron] >= 0) fired_.push_back(neuron);
    }
    const std::span now = std::span(fired_).subspan(first);
    if (!std::ranges::is_sorted(now)) std::ranges::sort(now);
    for (int64_t& neuron : now) neuron = labels_[neuron];
    times_.resize(fired_.size(), tick - start_);
  }

  Caller caller_;
  std::vector<NeuronId> neurons_;  ///< Of each node.
  std::vector<int64_t> labels_;    ///< Of each neuron.
  std::vector<NeuronId> charged_;  ///< Those whose voltages are probed.
  size_t inputCount_ = 0;
  std::unique_ptr<Image> image_;
  std::unique_ptr<Session> session_;
  // Of the present call to `run`:
  Tick start_ = 0;
  Buffer<int64_t> times_;
  Buffer<int64_t> fired_;
};

}  // namespace

void bindStepper(py::module_& module) {
  py::class_<Stepper>(module, "Stepper")
      .def(py::init<py::handle, py::handle, py::handle, bool, const py::dict&>())
      .def("run", &Stepper::run)
      .def("voltages", &Stepper::voltages)
      .def("summary", &Stepper::summary)
      .def("stats", &Stepper::stats);
}

}  // namespace spk::python
