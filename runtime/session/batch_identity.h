// What makes two batches the same: a checkpoint's and the one that resumes it, or two ranks'.
#pragma once

#include "runtime/session/batch.h"

namespace spk {

class Archive;

/// All that decides the runs' spikes and readings.
struct BatchIdentity {
  uint64_t network = 0;  ///< A digest. On the simulator, files, lines and readouts do not count.
  uint64_t inputs = 0;   ///< A digest.
  uint64_t seed = 0;
  uint64_t firstNumber = 0;
  int64_t runs = 0;
  std::optional<Tick> limit;
  std::string target;
};

BatchIdentity identityOf(const Image& image, const BatchPlan& plan);

void transfer(Archive& archive, BatchIdentity& identity);

}  // namespace spk
