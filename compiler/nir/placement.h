// Puts a model's neurons and synapses in a circuit: that of a whole network, or of a brick.
#pragma once

#include "compiler/nir/model.h"
#include "compiler/scaffold/linker.h"

namespace spk::nir {

class Placement {
 public:
  /// `inputs` has the node of each line of the Inputs. Constants last for `steps`, which may be
  /// kOpenWindow.
  Placement(const Model& model, Linker& linker, llvm::ArrayRef<int64_t> inputs, int64_t steps,
            Span span);

  /// The neurons of a layer.
  Ref<Array> nodesOf(const Layer& layer) const;
  /// Junctions at which the output's step 0 comes at `start`, which is no earlier than any lag.
  /// Without a start, they ignore the lags, as a run of a whole graph does.
  Ref<Array> junctionsFor(const OutputPort& output, std::optional<Tick> start);
  /// An observation of the output's numbers at each step.
  Value seriesOf(const OutputPort& output, std::optional<Tick> start);
  /// The name of the population that keeps constants going, or "" if there is none.
  const std::string& clockName() const { return clockName_; }

 private:
  void addNeurons(const Layer& layer);
  void addSynapses(const Layer& layer);
  void addClock();
  NodeId nodeOf(uint32_t sender);

  const Model& model_;
  Linker& linker_;
  Circuit& circuit_;
  int64_t steps_;
  Span span_;
  std::vector<NodeId> nodes_;  ///< Of each sender.
  std::string clockName_;
};

}  // namespace spk::nir
