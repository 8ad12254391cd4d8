#pragma once

#include "compiler/values/array.h"
#include "runtime/support/limits.h"

namespace spk {

/// Throws if a coding with a spike for each unit would need too many for these values. Making them
/// first would fill the memory.
inline void checkSpikeCount(Coding coding, const Array& values) {
  if (coding != Coding::UnaryL && coding != Coding::UnaryB && coding != Coding::Rate &&
      coding != Coding::Population)
    return;
  double spikes = 0;
  for (int64_t i = 0; i < values.size(); ++i) spikes += values.isNull(i) ? 0 : values.real(i);
  if (spikes <= kMaxNeurons) return;
  throw Error(Fault::Limit, "as {}, these values are {} spikes, past the limit of {}",
              nameOf(coding), spikes, kMaxNeurons);
}

}  // namespace spk
