// A NIR graph in spk's neuron model: layers of neurons, and what drives each.
#pragma once

#include "compiler/nir/drive.h"
#include "compiler/nir/hdf5/tree.h"
#include "compiler/nir/request.h"
#include "runtime/network/network.h"
#include "runtime/network/shape.h"
#include "runtime/support/console.h"

namespace spk::nir {

/// An Input, or a node that fires.
struct Layer {
  std::string name;
  Shape shape;
  uint32_t firstSender = 0;
  std::vector<Neuron> neurons;  ///< Empty for an Input.
  Drive drive;                  ///< Its filters are in the neurons already.
  Tick lag = 0;                 ///< The step at which it does NIR's step 0.

  bool isInput() const { return neurons.empty(); }
};

struct OutputPort {
  std::string name;
  Shape shape;
  Drive drive;
};

struct Model {
  /// The Inputs by name, and then the others, each after those that feed it outside a loop.
  std::vector<Layer> layers;
  std::vector<OutputPort> outputs;  ///< By name.
  /// For each sender, its place in `layers`. kBegin and kClock have the number of layers.
  std::vector<uint32_t> layerOf;

  Tick lagOf(uint32_t sender) const {
    return sender < kFirstSender ? 0 : layers[layerOf[sender]].lag;
  }
};

/// Its lags are set. Every Error names the file.
Model modelOf(const Tree& file, const Location& where, const Request& request, Console& console);

/// NIR passes a spike through every layer within one step, and a synapse takes a step. So each
/// layer gets the least lag that leaves every synapse a step. Warns of a loop that is too short
/// for that, whose closing synapses will be late.
void pipeline(Model& model, const Location& where, Console& console);

}  // namespace spk::nir
