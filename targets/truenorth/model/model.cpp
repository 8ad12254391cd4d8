#include "targets/truenorth/model/model.h"

#include <algorithm>

namespace spk::truenorth {

uint64_t Model::neuronCount() const {
  uint64_t count = 0;
  for (const Core& core : cores) count += std::ranges::count_if(core.neurons, &CoreNeuron::used);
  return count;
}

uint64_t Model::synapseCount() const {
  uint64_t count = 0;
  for (const Core& core : cores) {
    for (const CoreBits& row : core.crossbar.rows) count += row.count();
  }
  return count;
}

}  // namespace spk::truenorth
