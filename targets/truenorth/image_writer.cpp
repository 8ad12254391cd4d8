// Writes the folder that `spkc --target=truenorth` makes. docs/truenorth.md describes each file.
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/EndianStream.h>

#include "runtime/support/files.h"
#include "targets/truenorth/compiled.h"
#include "targets/truenorth/model/model_file.h"
#include "targets/truenorth/model/spike_files.h"

namespace spk::truenorth {
namespace {

/// How long IBM's simulator goes on after the last input, if the program names no last step.
constexpr Tick kStepsAfterInput = 1000;

enum class Direction : uint32_t { In, Out };

/// `pins` are axons for the input connector, and neurons for the output connector.
void writeConnectorMap(Direction direction, std::span<const uint32_t> pins,
                       llvm::raw_ostream& out) {
  const std::string_view name = direction == Direction::In ? "in" : "out";
  const auto side = static_cast<uint32_t>(direction);
  const auto count = static_cast<uint32_t>(pins.size());
  llvm::support::endian::Writer bytes(out, llvm::support::little);
  bytes.write<uint32_t>({side + 1, side, count, count, 1, 1, static_cast<uint32_t>(name.size())});
  for (const char letter : name) bytes.write<uint16_t>(letter);
  for (const uint32_t pin : pins) bytes.write<int32_t>(pin / kCoreSize);
  for (const uint32_t pin : pins) bytes.write<uint16_t>(pin % kCoreSize);
}

Tick ticksToRun(const Compiled& compiled, std::span<const Stimulus> stimulus) {
  const auto& [scale, leadIn] = compiled.map.time;
  Tick last = stimulus.empty() ? 0 : stimulus.back().tick / scale;
  for (const Probe& probe : compiled.manifest.probes) {
    if (probe.kind == Probe::Kind::Signal)
      last = std::max(last, probe.start.offset + probe.type.steps());
  }
  Tick late = 0;
  for (const OutputPin& pin : compiled.ports.outputs) late = std::max(late, pin.late);
  return compiled.map.time.startOf(compiled.manifest.stopAfter.value_or(last + kStepsAfterInput)) +
         late;
}

void writeConfiguration(Tick ticks, llvm::raw_ostream& out) {
  out << "{\n  \"tickCount\": " << ticks << R"(,
  "modelFileName": "model.json",
  "inputFileName": "input.sfti",
  "sfcpInputMapName": "model_inpMap.bin",
  "sfcpOutputMapName": "model_outMap.bin",
  "networkClass": "NetworkBus",
  "monitorStack": "MonitorTnk",
  "MonitorTnk.startingCoreId": -32,
  "MonitorTnk.outputFileName": "output",
  "MonitorTnk.outputFileEncoding": "TEXT",
  "MonitorTnk.outputFileExtension": "sfto"
}
)";
}

/// A list with a row of numbers for each item.
template <typename Items, typename Row>
void writeTable(std::string_view key, const Items& items, Row row, llvm::raw_ostream& out) {
  out << '"' << key << "\":[";
  llvm::ListSeparator comma(",");
  for (const auto& item : items) {
    out << comma << '[';
    llvm::interleave(row(item), out, ",");
    out << ']';
  }
  out << "],\n";
}

template <typename... Numbers>
auto rowOf(Numbers... numbers) {
  return std::array{static_cast<int64_t>(numbers)...};
}

void writeManifest(const Compiled& compiled, llvm::raw_ostream& out) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  out << R"({"format":"spk-truenorth","version":)" << kImageVersion << R"(,"time_scale":)"
      << compiled.timeScale() << R"(,"lead_in":)" << map.time.leadIn
      << ",\n\"chip\":" << chip.serialize() << ",\n";
  writeTable(
      "sites", sites, [](Site site) { return rowOf(site.x, site.y); }, out);
  writeTable(
      "input_pins", ports.inputs,
      [](const InputPin& pin) {
        return rowOf(pin.input, pin.axon / kCoreSize, pin.axon % kCoreSize, pin.lag);
      },
      out);
  writeTable(
      "output_pins", ports.outputs,
      [](const OutputPin& pin) {
        return rowOf(pin.source, pin.neuron / kCoreSize, pin.neuron % kCoreSize, pin.late);
      },
      out);
  writeTable(
      "neurons", ports.neuronOf,
      [](NeuronId id) {
        return id == kNoNeuron ? llvm::SmallVector<uint32_t>()
                               : llvm::SmallVector<uint32_t>{id / kCoreSize, id % kCoreSize};
      },
      out);
  writeTable(
      "owners", llvm::seq<size_t>(0, model.cores.size()),
      [&](size_t core) {
        return std::span(compiled.ports.ownerOf)
            .subspan(core * kCoreSize, compiled.model.cores[core].neuronCount());
      },
      out);
  writeTable(
      "settings", ports.settings,
      [](const Setting& it) {
        return rowOf(it.source, it.neuron / kCoreSize, it.neuron % kCoreSize, it.axon, it.kind,
                     it.digit.offset, it.digit.unit, it.digit.radix, it.lag);
      },
      out);
  writeTable(
      "voltage_parts", ports.voltageParts,
      [](const VoltagePart& part) {
        return rowOf(part.whole, part.part, part.unit, part.padding, part.lent);
      },
      out);
  out << "\"source_map\":" << map.serialize() << ",\n\"program\":" << manifest.serialize() << "}\n";
}

}  // namespace

void writeImage(const Compiled& compiled, const std::filesystem::path& folder) {
  const std::vector<Stimulus> stimulus = compiled.ownStimulus();
  std::vector<uint32_t> axons;
  axons.reserve(compiled.ports.inputs.size());
  for (const InputPin& pin : compiled.ports.inputs) axons.push_back(pin.axon);
  std::vector<uint32_t> neurons;
  neurons.reserve(compiled.ports.outputs.size());
  for (const OutputPin& pin : compiled.ports.outputs) neurons.push_back(pin.neuron);

  writeFolder(folder, [&](const std::filesystem::path& draft) {
    writeFile(draft / kModelFile, [&](auto& out) { writeModel(compiled.model, out); });
    writeFile(draft / kStimulusFile, [&](auto& out) { writeStimulus(stimulus, out); });
    writeFile(draft / kManifestFile, [&](auto& out) { writeManifest(compiled, out); });
    writeFile(draft / "model_inpMap.bin",
              [&](auto& out) { writeConnectorMap(Direction::In, axons, out); });
    writeFile(draft / "model_outMap.bin",
              [&](auto& out) { writeConnectorMap(Direction::Out, neurons, out); });
    writeFile(draft / "model.conf",
              [&](auto& out) { writeConfiguration(ticksToRun(compiled, stimulus), out); });
    writeFile(draft / "SpkCorelet.m", [&](auto& out) { writeCorelet(compiled, out); });
  });
}

}  // namespace spk::truenorth
