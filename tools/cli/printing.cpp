#include "tools/cli/printing.h"

#include <algorithm>

#include "compiler/results/stats.h"
#include "compiler/values/printing.h"
#include "targets/cluster/ranks.h"

namespace spk {
namespace {

constexpr int64_t kItemsOnTerminal = 200;
constexpr size_t kLineWidth = 100;

/// What does not fit on a line gets one for each of its rows or fields.
void printWrapped(const Value& value, int64_t limit, int indent, llvm::raw_ostream& out) {
  const std::string text = toText(value, limit);
  const auto* record = value.as<Record>();
  const auto* array = value.as<Array>();
  const auto* list = value.as<List>();
  const bool nested = record || (array && array->axes() > 1) ||
                      (list && std::ranges::any_of(list->items, &Value::object));
  if (text.size() <= kLineWidth || !nested || (limit > 0 && lengthOf(value) > limit)) {
    out << text;
    return;
  }
  const std::vector<Value> items = itemsOf(value);
  out << (record ? "{\n" : "[\n");
  for (size_t i = 0; i < items.size(); ++i) {
    out.indent(indent + 2) << (record ? record->fields[i].first + ": " : "");
    printWrapped(record ? record->fields[i].second : items[i], limit, indent + 2, out);
    out << ",\n";
  }
  out.indent(indent) << (record ? '}' : ']');
}

}  // namespace

void printJson(const RunResult& result, double buildSeconds, llvm::raw_ostream& out) {
  writeJson(recordOf({{"outputs", result.outputs}, {"stats", statsOf(result.stats, buildSeconds)}}),
            out);
  out << '\n';
}

void printOutputs(const Value& outputs, llvm::raw_ostream& out) {
  // mpirun gives each rank a terminal, even when its own output goes to a file.
  const bool shortens = out.is_displayed() && !cluster::wasLaunched();
  for (const auto& [name, value] : outputs.as<Record>()->fields) {
    out << name << " = ";
    printWrapped(value, shortens ? kItemsOnTerminal : 0, 0, out);
    out << '\n';
  }
}

std::string describe(const RunStats& stats) {
  std::string text =
      fmt::format("{} neurons, {} synapses, {} steps, {} spikes, in {:.3g} s", stats.neurons,
                  stats.synapses, stats.steps, stats.spikes, stats.seconds);
  if (!stats.chip) return text;
  return text + fmt::format("\nmodelled on the chip: time {:.3g} s, energy {:.3g} J",
                            stats.chip->seconds, stats.chip->joules);
}

void printJson(const ImageSummary& summary, llvm::raw_ostream& out) {
  writeJson(statsOf(summary), out);
  out << '\n';
}

std::string describe(const ImageSummary& summary) {
  const auto some = [](uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  std::string text = fmt::format("{}: {}, {}", summary.target, some(summary.neurons, "neuron"),
                                 some(summary.synapses, "synapse"));
  if (summary.chips == 0) return text;
  return text + fmt::format(", {} on {}, time scale {}", some(summary.cores, "core"),
                            some(summary.chips, "chip"), summary.timeScale);
}

}  // namespace spk
