// What a configuration uses, and whether the chip allows it.
#pragma once

#include <array>

#include "targets/loihi/registers.h"
#include "targets/mapping/source_map.h"

namespace spk::loihi {

/// An axon's synapses are stored in entries, each of one format.
constexpr int kEntryHeaderBits = 10;
constexpr int kSynapsesInEntry = 60;

/// The 64-bit words that an axon with this many bits of entries takes.
constexpr int64_t wordsFor(int64_t bits) {
  return (bits + 63) / 64 + (bits % 64 == 0 || bits % 64 >= 59 ? 1 : 0);
}

/// Each of a core's limited resources.
struct Usage {
  mapping::Demand compartments, inputAxons, outputAxons, synapseWords, longestAxon,
      compartmentProfiles, thresholdProfiles, synapseFormats;

  /// Nothing used, of a core with these limits.
  Usage(const CoreLimits& limits, int delayBits);
  Usage(const CoreLimits& limits, const Core& core);

  auto all() const {
    return std::array{compartments, inputAxons,          outputAxons,       synapseWords,
                      longestAxon,  compartmentProfiles, thresholdProfiles, synapseFormats};
  }
  mapping::Demand scarcest() const;
};

/// A fault in one of a configuration's cores.
struct BadCore : Error {
  BadCore(const Error& error, size_t core) : Error(error), index(core) {}
  size_t index;
};

/// Throws an Error that names the core and the register, unless every value is in range, every
/// index leads somewhere, and every limit is kept.
void check(const Configuration& configuration, const mapping::SourceMap& map);

}  // namespace spk::loihi
