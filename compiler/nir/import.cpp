#include "compiler/nir/import.h"

#include <algorithm>

#include "compiler/nir/placement.h"
#include "compiler/nir/stimulus.h"
#include "compiler/scaffold/deferred.h"
#include "runtime/support/files.h"

namespace spk::nir {
namespace {

int64_t inputLinesOf(const Model& model) {
  int64_t lines = 0;
  for (const Layer& layer : model.layers) lines += layer.isInput() ? sizeOf(layer.shape) : 0;
  return lines;
}

Value observed(Probe::Kind kind, Value neurons) {
  return make<Deferred>(Deferred::Observation{kind, std::move(neurons)});
}

/// A model as a whole network.
class Importer {
 public:
  Importer(Model model, const Value& stimulus, Linker& linker)
      : model_(std::move(model)), linker_(linker), inside_(linker, &circuit_) {
    if (!stimulus.isNull()) rows_.emplace(stimulus, inputLinesOf(model_));
  }

  Lowered lower(const Location& where) {
    for (const Layer& layer : model_.layers) {
      if (layer.isInput()) addInput(layer);
    }
    Placement placement(model_, linker_, lines_, kOpenWindow, {});
    addOutputs(placement);
    for (Layer& layer : model_.layers) layer.drive = {};

    Lowered lowered = spk::lower(circuit_, {});
    Manifest& manifest = lowered.program.manifest;
    std::ranges::fill(manifest.origins.locations, where);
    lowered.program.network.synapseSpans = {{}};
    // Each layer became one group, in order.
    for (auto [layer, group] : llvm::zip(model_.layers, manifest.origins.groups))
      group.lag = layer.lag;
    if (!placement.clockName().empty()) {
      manifest.selfDriven =
          std::ranges::find(manifest.origins.groups, placement.clockName(), &Group::name)->first;
    }
    addStimulus(manifest);
    return lowered;
  }

 private:
  void addInput(const Layer& layer) {
    const int64_t lines = sizeOf(layer.shape);
    Input input{.name = circuit_.uniqueName(layer.name),
                .type = {.shape = layer.shape},
                .windowed = false,
                .levels = rows_ ? rows_->levelsFor(std::ssize(lines_), lines) : std::vector{1.0}};
    const int64_t lanes = std::ssize(input.levels);
    if (lanes > 1) input.type.shape.push_back(lanes);
    const Ref<Array> neurons = circuit_.add(Population{.kind = Population::Kind::Inputs,
                                                       .name = input.name,
                                                       .shape = input.type.shape,
                                                       .common = {.isInput = true}});
    const Ref<Array> sums = circuit_.addJunctions(layer.shape, {});
    for (int64_t i = 0; i < neurons->size(); ++i) {
      circuit_.addWire(
          {NodeId(neurons->words[i]), NodeId(sums->words[i / lanes]), input.levels[i % lanes], 0},
          {});
    }
    llvm::append_range(lines_, sums->words);
    inputs_.push_back(std::move(input));
  }

  /// A wire straight from an Input carries the stimulus, which need not be spikes.
  bool holdsSpikes(const Drive& drive) const {
    return drive.holdsSpikes() && std::ranges::all_of(drive.terms, [&](Term term) {
             const uint32_t layer = model_.layerOf[term.sender];
             return layer >= inputs_.size() || inputs_[layer].levels == std::vector{1.0};
           });
  }

  void addOutputs(Placement& placement) {
    Record::Fields times;
    Record::Fields counts;
    Record::Fields values;
    for (const OutputPort& output : model_.outputs) {
      if (holdsSpikes(output.drive)) {
        const Value spikes = placement.junctionsFor(output, {});
        times.emplace_back(output.name, observed(Probe::Kind::Times, spikes));
        counts.emplace_back(output.name, observed(Probe::Kind::Count, spikes));
      } else {
        values.emplace_back(output.name, placement.seriesOf(output, {}));
      }
    }
    Record::Fields totals;
    for (const Layer& layer : model_.layers) {
      if (layer.isInput()) continue;
      const Ref<Array> total = circuit_.addJunctions({}, {});
      const Ref<Array> neurons = placement.nodesOf(layer);
      for (const int64_t neuron : neurons->words)
        circuit_.addWire({NodeId(neuron), NodeId(total->words[0]), 1, 0}, {});
      totals.emplace_back(layer.name, observed(Probe::Kind::Count, total));
    }
    for (auto [name, fields] : {std::pair{"times", &times},
                                {"counts", &counts},
                                {"values", &values},
                                {"totals", &totals}}) {
      if (!fields->empty()) circuit_.addOutput({name, recordOf(std::move(*fields))});
    }
  }

  void addStimulus(Manifest& manifest) {
    int64_t column = 0;
    for (auto [input, layer, group] : llvm::zip(inputs_, model_.layers, manifest.origins.groups)) {
      input.first = group.first;
      input.trains.push_back(rows_ ? rows_->encode(input, column) : std::vector<Spike>());
      column += sizeOf(layer.shape);
      manifest.inputs.push_back(std::move(input));
    }
    if (rows_) manifest.stopAfter = rows_->steps();
  }

  Model model_;
  Linker& linker_;
  Circuit circuit_;
  Linker::Inside inside_;
  std::optional<StimulusRows> rows_;
  std::vector<Input> inputs_;
  std::vector<int64_t> lines_;  ///< For each line of the Inputs, the junction that sums its digits.
};

}  // namespace

bool isNirFile(const std::filesystem::path& path) {
  return hasExtension(path, ".nir") || hasExtension(path, ".h5") || hasExtension(path, ".hdf5");
}

Lowered importGraph(const std::filesystem::path& path, const Request& request,
                    Interpreter& interpreter) {
  return importGraph(readHdf5(path), path, request, interpreter);
}

Lowered importGraph(Tree file, const std::filesystem::path& path, const Request& request,
                    Interpreter& interpreter) {
  Model model = modelOf(file, {path}, request, interpreter.console());
  file = {};
  try {
    return Importer(std::move(model), request.stimulus, interpreter.linker()).lower({path});
  } catch (Error& error) {
    error.at({path});
    throw;
  }
}

Value addGraph(const std::filesystem::path& path, const Request& request, const Array& inputs,
               int64_t steps, Interpreter& interpreter) {
  const Model model = modelOf(readHdf5(path), {path}, request, interpreter.console());
  if (inputs.size() != inputLinesOf(model)) {
    throw Error(Fault::Shape, "'{}' has {} inputs, but is given the shape {}", path.string(),
                inputLinesOf(model), formatShape(inputs.shape));
  }
  Placement placement(model, interpreter.linker(), inputs.words, steps, interpreter.blame());
  Tick start = 1;
  for (const Layer& layer : model.layers) start = std::max(start, layer.lag);
  Record::Fields outputs;
  for (const OutputPort& output : model.outputs) {
    outputs.emplace_back(output.name, output.drive.holdsSpikes()
                                          ? Value(placement.junctionsFor(output, start))
                                          : placement.seriesOf(output, start));
  }
  return recordOf({{"start", start}, {"outputs", recordOf(std::move(outputs))}});
}

}  // namespace spk::nir
