// `--report` and `--plot`.
#pragma once

#include "tools/common/job.h"
#include "tools/recording/recording.h"
#include "tools/report/sketches.h"

namespace spk {

/// Watches a run for what can be drawn of it.
class RunSketch {
 public:
  /// Adds its writers to the recording, which must not have begun. Voltages need the job's source.
  RunSketch(Job& job, Recording& recording, bool withVoltages);

  RasterSketch raster;
  std::vector<NeuronId> traced;
  VoltageSketch voltages;
  const Recording& recording;
};

/// One HTML page that needs no other file. Without a result, it shows what the compiler made;
/// without a sketch, it has no spikes.
std::string reportOf(Job& job, const RunResult* result = nullptr,
                     const RunSketch* sketch = nullptr);

/// The SVG of an output, or of "raster". With no name: the first output that can be drawn, or else
/// the raster.
std::string plotOf(const std::string& name, const Value& outputs, const RasterSketch& raster);

}  // namespace spk
