#include "compiler/results/stats.h"

namespace spk {

Value statsOf(const RunStats& stats, std::optional<double> buildSeconds) {
  Record::Fields figures = {{"neurons", stats.neurons},
                            {"synapses", stats.synapses},
                            {"steps", stats.steps},
                            {"spikes", stats.spikes},
                            {"synaptic_events", stats.synapticEvents}};
  if (buildSeconds) figures.emplace_back("build_seconds", *buildSeconds);
  figures.emplace_back("run_seconds", stats.seconds);
  if (stats.chip) {
    figures.emplace_back("chip_seconds", stats.chip->seconds);
    figures.emplace_back("chip_joules", stats.chip->joules);
  }
  return recordOf(std::move(figures));
}

Value statsOf(const ImageSummary& summary) {
  return recordOf({{"target", summary.target},
                   {"neurons", summary.neurons},
                   {"synapses", summary.synapses},
                   {"cores", summary.cores},
                   {"chips", summary.chips},
                   {"time_scale", summary.timeScale},
                   {"exact", summary.exact}});
}

}  // namespace spk
