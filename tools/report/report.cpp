// Gathers the page's data as one JSON value. page.js draws it.
#include "tools/report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>

#include <algorithm>

#include "compiler/values/printing.h"
#include "tools/report/figures.h"
#include "tools/report/scaffold_graph.h"

namespace spk {
namespace {

constexpr std::string_view kPage =
#include "page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "page.css.inc"
    ;
constexpr std::string_view kScript =
#include "page.js.inc"
    ;
constexpr std::string_view kChartLibrary =
#include "d3.min.js.inc"
    ;
constexpr std::string_view kChartLicence =
#include "copyright.inc"
    ;

constexpr size_t kMostTraces = 12;
constexpr int64_t kMostRows = 200;
constexpr int64_t kMostItems = 40;

/// All of a few neurons, or else one from each of the first populations.
std::vector<NeuronId> neuronsToTrace(const Network& network, const Subject& subject) {
  std::vector<NeuronId> neurons = subject.neurons;
  std::erase_if(neurons, [&](NeuronId id) { return network.neurons[id].isInput; });
  const auto groupOf = [&](NeuronId id) { return &subject.origins.groupOf(id); };
  if (neurons.size() > kMostTraces && groupOf(neurons.front()) != groupOf(neurons.back())) {
    neurons.erase(std::ranges::unique(neurons, {}, groupOf).begin(), neurons.end());
  }
  neurons.resize(std::min(neurons.size(), kMostTraces));
  return neurons;
}

template <typename Item>
Value packed(const std::vector<Item>& items) {
  return llvm::encodeBase64(
      llvm::StringRef(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)));
}

Value rowsOf(const Value& value) {
  const auto* record = value.as<Record>();
  std::vector<Value> rows;
  if (!record && (!value.object() || value.as<String>() || lengthOf(value) <= 1 ||
                  !itemsOf(value).front().object()))
    return rows;
  for (const Value& item : itemsOf(value)) {
    if (std::ssize(rows) == kMostRows) break;
    const size_t i = rows.size();
    rows.emplace_back(std::vector<Value>{
        record ? item : Value(i), toText(record ? record->fields[i].second : item, kMostItems)});
  }
  return rows;
}

/// The numbers behind a line, under a row of names.
Value pointsOf(const Figure& line) {
  std::vector<std::vector<Value>> rows(1 + std::min(lengthOf(line.value), kMostRows));
  for (const auto& [name, column] :
       {std::pair(line.xName, line.x), {line.name, line.value}, {line.errorName, line.error}}) {
    const auto* numbers = column.as<Array>();
    if (!numbers && name != line.xName) continue;
    rows.front().emplace_back(name);
    for (int64_t i = 0; i + 1 < std::ssize(rows); ++i) {
      rows[i + 1].emplace_back(!numbers             ? std::to_string(i)
                               : numbers->isNull(i) ? "null"
                               : numbers->dtype == Dtype::Float
                                   ? fmt::format("{:.6g}", numbers->real(i))
                                   : toText(numbers->at(i)));
    }
  }
  return std::vector<Value>(rows.begin(), rows.end());
}

Value outputsOf(const Value& outputs) {
  std::vector<Value> shown;
  for (const Figure& figure : figuresOf(outputs)) {
    if (figure.kind == Figure::Kind::HeatMap) {
      shown.push_back(recordOf({{"svg", drawFigure(figure)}}));
      continue;
    }
    if (figure.kind == Figure::Kind::Line) {
      const Value rows = pointsOf(figure);
      shown.push_back(recordOf({{"svg", drawFigure(figure)},
                                {"rows", rows},
                                {"hidden", lengthOf(figure.value) + 1 - lengthOf(rows)}}));
      continue;
    }
    const Value rows = rowsOf(figure.value);
    const int64_t hidden = lengthOf(rows) == 0 ? 0 : lengthOf(figure.value) - lengthOf(rows);
    shown.push_back(recordOf({{"name", figure.name},
                              {"text", lengthOf(rows) == 0 ? toText(figure.value, kMostItems) : ""},
                              {"rows", rows},
                              {"hidden", hidden}}));
  }
  return shown;
}

Value rasterOf(const RasterSketch& raster) {
  std::vector<Value> bands;
  for (const auto& [name, first, count] : raster.bands())
    bands.emplace_back(std::vector<Value>{name, first, count});
  Record::Fields fields = {{"neurons", raster.subject.neurons.size()},
                           {"spikes", raster.total},
                           {"ticks", raster.end},
                           {"ticksPerStep", raster.subject.ticksPerStep},
                           {"bands", std::move(bands)}};
  if (raster.total <= RasterSketch::kMostSpikes) {
    std::vector<double> ticks;
    std::vector<uint32_t> positions;
    for (const auto& [tick, position] : raster.exact)
      ticks.push_back(static_cast<double>(tick)), positions.push_back(position);
    fields.insert(fields.end(), {{"times", packed(ticks)}, {"positions", packed(positions)}});
    return recordOf(std::move(fields));
  }
  const double most = std::ranges::max(raster.counts);
  std::vector<uint8_t> shades(raster.columnsInUse() * raster.rows);
  for (size_t i = 0; i < shades.size(); ++i)
    shades[i] = static_cast<uint8_t>(std::ceil(255 * std::sqrt(raster.counts[i] / most)));
  fields.insert(fields.end(), {{"rows", raster.rows},
                               {"ticksPerColumn", raster.ticksPerColumn},
                               {"shades", packed(shades)}});
  return recordOf(std::move(fields));
}

Value voltagesOf(Job& job, const RunSketch& sketch) {
  std::vector<Value> traces;
  for (auto [neuron, trace] : llvm::zip(sketch.traced, sketch.voltages.traces)) {
    traces.push_back(recordOf(
        {{"name", job.source().manifest.origins.nameOf(neuron)},
         {"threshold", job.source().network.neurons[neuron].threshold},
         {"ticksPerColumn", sketch.voltages.ticksPerColumn},
         {"ranges",
          packed(std::vector(trace.begin(), trace.begin() + sketch.voltages.columnsInUse))}}));
  }
  return traces;
}

Value coresOf(const Image& image, const CostBreakdown* costs) {
  std::vector<Value> cores;
  for (const CoreUse& core : image.cores()) {
    Record::Fields shares;
    for (const auto& [resource, share] : core.shares) shares.emplace_back(resource, share);
    Record::Fields fields = {
        {"chip", core.chip}, {"x", core.x}, {"y", core.y}, {"shares", recordOf(std::move(shares))}};
    if (costs && cores.size() < costs->cores.size()) {
      const CostBreakdown::Core& work = costs->cores[cores.size()];
      fields.insert(
          fields.end(),
          {{"messages", work.messages}, {"events", work.synapticEvents}, {"joules", work.joules}});
    }
    cores.push_back(recordOf(std::move(fields)));
  }
  return cores;
}

Value costsByBrick(const Origins& origins, const CostBreakdown& costs) {
  std::map<std::string, ChipCost> totals;
  for (const auto& [group, cost] : llvm::zip(origins.groups, costs.groups)) {
    ChipCost& total = totals[std::string(topLevelNameOf(group))];
    total = {total.seconds + cost.seconds, total.joules + cost.joules};
  }
  std::vector<Value> rows;
  rows.reserve(totals.size());
  for (const auto& [name, cost] : totals)
    rows.push_back(recordOf({{"name", name}, {"seconds", cost.seconds}, {"joules", cost.joules}}));
  return rows;
}

Value dataOf(Job& job, const RunResult* result, const RunSketch* sketch) {
  const Image& image = job.image();
  const ImageSummary summary = image.summary();
  std::string resources;
  llvm::raw_string_ostream resourceStream(resources);
  image.report(resourceStream);
  const CostBreakdown* costs = sketch ? &sketch->recording.costs() : nullptr;
  Record::Fields data = {{"file", job.file().filename().string()},
                         {"target", summary.target},
                         {"neurons", image.manifest().origins.neuronCount()},
                         {"synapses", summary.sourceSynapses},
                         {"timeScale", summary.timeScale},
                         {"resources", resources},
                         {"cores", coresOf(image, costs)}};
  if (job.scaffold()) data.emplace_back("scaffold", scaffoldGraphOf(*job.scaffold(), job.source()));
  if (!result) return recordOf(std::move(data));

  const RunStats& stats = result->stats;
  data.insert(data.end(), {{"steps", stats.steps},
                           {"spikes", stats.spikes},
                           {"severalRuns", stats.neurons > image.manifest().origins.neuronCount()},
                           {"outputs", outputsOf(result->outputs)}});
  if (sketch) {
    data.insert(data.end(), {{"raster", rasterOf(sketch->raster)},
                             {"voltages", voltagesOf(job, *sketch)},
                             {"costs", costsByBrick(image.manifest().origins, *costs)}});
  }
  if (stats.chip)
    data.insert(data.end(),
                {{"chipSeconds", stats.chip->seconds}, {"chipJoules", stats.chip->joules}});
  return recordOf(std::move(data));
}

/// In JSON, `<` stands only in strings, where it can be escaped; so no name can end the script.
std::string scriptJson(const Value& data) {
  std::string json;
  llvm::raw_string_ostream out(json);
  writeJson(data, out);
  std::string safe;
  for (const char c : json) c == '<' ? safe.append("\\u003c") : safe.append(1, c);
  return safe;
}

}  // namespace

RunSketch::RunSketch(Job& job, Recording& recording, bool withVoltages)
    : raster(recording.subject()),
      traced(withVoltages ? neuronsToTrace(job.source().network, recording.subject())
                          : std::vector<NeuronId>()),
      voltages(traced.size()),
      recording(recording) {
  recording.addSpikeWriter(raster);
  if (!traced.empty()) recording.addVoltageWriter(voltages, traced);
}

std::string reportOf(Job& job, const RunResult* result, const RunSketch* sketch) {
  return fmt::format(fmt::runtime(kPage), kStyle, kChartLicence, kChartLibrary,
                     scriptJson(dataOf(job, result, sketch)), kScript);
}

std::string plotOf(const std::string& name, const Value& outputs, const RasterSketch& raster) {
  std::vector<std::string> drawable;
  for (const Figure& figure : figuresOf(outputs)) {
    if (figure.kind == Figure::Kind::Table) continue;
    if (name.empty() || figure.name == name) return drawFigure(figure);
    drawable.push_back(figure.name);
  }
  if (name.empty() || name == "raster") return raster.draw();
  drawable.emplace_back("raster");
  throw Error(Fault::Value, "cannot draw '{}'", name)
      .help("these can be drawn: " + llvm::join(drawable, ", "));
}

}  // namespace spk
