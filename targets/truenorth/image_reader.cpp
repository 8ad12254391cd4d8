// Reads the folder back, and holds the manifest's every index against the model.
#include <algorithm>

#include "targets/truenorth/compiled.h"
#include "targets/truenorth/model/json_text.h"
#include "targets/truenorth/model/model_file.h"
#include "targets/truenorth/model/spike_files.h"

namespace spk::truenorth {
namespace {

/// Far beyond any number that the compiler writes, and far from overflow.
constexpr int64_t kLargeNumber = int64_t{1} << 40;

class PortReader {
 public:
  PortReader(const Json& root, Compiled& compiled)
      : root_(root), model_(compiled.model), map_(compiled.map), ports_(compiled.ports) {}

  void read() {
    readNeurons();
    readOwners();
    for (const Json& row : root_["input_pins"].items()) readInputPin(row.items(4));
    for (const Json& row : root_["output_pins"].items()) readOutputPin(row.items(4));
    for (const Json& row : root_["settings"].items()) readSetting(row.items(9));
    for (const Json& row : root_["voltage_parts"].items()) readVoltagePart(row.items(5));
    std::ranges::stable_sort(ports_.inputs, {}, &InputPin::input);
    std::ranges::stable_sort(ports_.settings, {}, &Setting::source);
    std::ranges::stable_sort(ports_.voltageParts, {}, &VoltagePart::whole);
  }

 private:
  static uint32_t indexBelow(const Json& index, size_t count) {
    return index.integer(0, static_cast<int64_t>(count) - 1);
  }
  uint32_t placeOf(const Json& core, const Json& index) const {
    return neuronAt(indexBelow(core, model_.cores.size()), indexBelow(index, kCoreSize));
  }
  NeuronId usedNeuron(const Json& core, const Json& index) const {
    const NeuronId neuron{placeOf(core, index)};
    if (!model_[neuron].used()) core.reject("names a neuron that the model does not use");
    return neuron;
  }
  bool isInput(size_t id) const { return map_.models[map_.modelOf[id]].neuron.isInput; }
  NeuronId sourceNeuron(const Json& index, bool input) const {
    const uint32_t id = indexBelow(index, map_.modelOf.size());
    if (isInput(id) != input) index.reject("mistakes an input for a neuron, or the reverse");
    return NeuronId{id};
  }

  void readNeurons() {
    const Json list = root_["neurons"];
    for (const Json& row : list.items()) {
      const size_t id = ports_.neuronOf.size();
      const bool absent = row.items().empty() && (id >= map_.modelOf.size() || isInput(id));
      ports_.neuronOf.push_back(absent ? kNoNeuron : usedNeuron(row.items(2)[0], row.items(2)[1]));
    }
    if (ports_.neuronOf.size() < map_.chipNeurons) list.reject("has too few items");
  }

  void readOwners() {
    ports_.ownerOf.assign(model_.neuronSlots(), kNoNeuron);
    const std::vector<Json> rows = root_["owners"].items(model_.cores.size());
    for (size_t core = 0; core < rows.size(); ++core) {
      const std::vector<Json> owners = rows[core].items(model_.cores[core].neuronCount());
      auto owner = owners.begin();
      for (int n = 0; n < kCoreSize; ++n) {
        if (!model_.cores[core].neurons[n].used()) continue;
        ports_.ownerOf[neuronAt(core, n)] = NeuronId{indexBelow(*owner++, map_.modelOf.size())};
      }
    }
  }

  void readInputPin(const std::vector<Json>& row) {
    ports_.inputs.push_back({sourceNeuron(row[0], true), AxonId{placeOf(row[1], row[2])},
                             row[3].integer(1, kNever / 2)});
  }

  void readOutputPin(const std::vector<Json>& row) {
    const NeuronId neuron = usedNeuron(row[1], row[2]);
    if (!model_[neuron].isOutput() || model_[neuron].pin() != std::ssize(ports_.outputs)) {
      row[0].reject("does not match the model's outputs");
    }
    ports_.outputs.push_back({sourceNeuron(row[0], false), neuron, row[3].integer(0, kMaxDelay)});
  }

  void readSetting(const std::vector<Json>& row) {
    const Setting setting{
        static_cast<Setting::Kind>(row[4].integer(0, static_cast<int>(Setting::Kind::Chance))),
        mapping::RegisterId{indexBelow(row[0], map_.registers.size())},
        {row[5].integer(-kLargeNumber, kLargeNumber), row[6].integer(1, kLargeNumber),
         row[7].integer(0, kLargeNumber)},
        row[8].integer(0, kNever / 2),
        usedNeuron(row[1], row[2]),
        static_cast<uint8_t>(indexBelow(row[3], kCoreSize))};
    ports_.settings.push_back(setting);
  }

  void readVoltagePart(const std::vector<Json>& row) {
    const uint32_t part = indexBelow(row[1], ports_.neuronOf.size());
    if (ports_.neuronOf[part] == kNoNeuron) row[1].reject("names a neuron that the model lacks");
    ports_.voltageParts.push_back({sourceNeuron(row[0], false), part,
                                   row[2].integer(1, kLargeNumber), row[3].integer(0, kLargeNumber),
                                   row[4].integer(0, kLargeNumber)});
  }

  Json root_;
  const Model& model_;
  const mapping::SourceMap& map_;
  Ports& ports_;
};

void readManifest(const std::filesystem::path& path, Compiled& compiled) {
  JsonText text(TextFile(path), Fault::Image);
  const Json root = text.whole();
  if (root["format"].text() != "spk-truenorth") root["format"].reject("must be \"spk-truenorth\"");
  if (const int64_t version = root["version"].integer(0, INT32_MAX); version != kImageVersion) {
    root["version"].reject(fmt::format("is {}; this spk reads version {}", version, kImageVersion));
  }
  try {
    compiled.chip = Chip::parse(root["chip"].dump());
    compiled.manifest = Manifest::parse(root["program"].dump());
    compiled.map = mapping::SourceMap::parse(root["source_map"].dump(),
                                             compiled.manifest.origins.neuronCount());
  } catch (Error& error) {
    throw error.at({path.string()});
  }
  const int64_t side = compiled.chip.meshSide * kMaxChips;
  for (const Json& site : root["sites"].items(compiled.model.cores.size())) {
    const std::vector<Json> xy = site.items(2);
    compiled.sites.push_back(
        {static_cast<int>(xy[0].integer(0, side)), static_cast<int>(xy[1].integer(0, side))});
  }
  PortReader(root, compiled).read();
}

}  // namespace

Compiled readImage(const std::filesystem::path& folder) {
  Compiled compiled{.model = readModel(folder / kModelFile, Fault::Image)};
  readManifest(folder / kManifestFile, compiled);
  // Outputs are decoded for the inputs that the manifest names, so the two must agree.
  if (readStimulus(folder / kStimulusFile, compiled.model) != compiled.ownStimulus()) {
    throw Error(Fault::Image, "these are not the spikes of the program's inputs")
        .at({(folder / kStimulusFile).string()})
        .help("give new values with --input, or run model.json with --stimulus");
  }
  return compiled;
}

}  // namespace spk::truenorth
