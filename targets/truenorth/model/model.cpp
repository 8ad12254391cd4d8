#include "targets/truenorth/model/model.h"

#include <algorithm>

namespace spk::truenorth {

std::string hexOf(const CoreBits& bits) {
  constexpr std::string_view kMirroredDigits = "084C2A6E195D3B7F";
  std::string hex(kCoreSize / 4, '0');
  for (size_t i = 0; i < hex.size(); ++i)
    hex[i] = kMirroredDigits[bits.words[i / 16] >> (i % 16 * 4) & 15];
  return hex;
}

int Crossbar::synapseCount() const {
  int count = 0;
  for (const CoreBits& row : rows) count += row.count();
  return count;
}

int Core::neuronCount() const { return std::ranges::count_if(neurons, &CoreNeuron::used); }

uint64_t Model::neuronCount() const {
  uint64_t count = 0;
  for (const Core& core : cores) count += core.neuronCount();
  return count;
}

uint64_t Model::synapseCount() const {
  uint64_t count = 0;
  for (const Core& core : cores) count += core.crossbar.synapseCount();
  return count;
}

}  // namespace spk::truenorth
