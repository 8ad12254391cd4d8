#include "targets/sim/machine.h"

#include <llvm/ADT/STLExtras.h>

#include <random>
#include <utility>

#include "targets/sim/block.h"

namespace spk::sim {
namespace {

/// Whether some neuron has a reason to act other than a spike that has just come.
bool isLively(const ChunkModel& model) {
  return llvm::any_of(model.bias, [](double bias) { return bias > 0; }) ||
         llvm::any_of(model.odds, [](int64_t odds) { return odds > 0 && odds < kCertain; });
}

/// Every block looks at every spike, so each needs enough synapses or lively neurons to repay that.
size_t blocksWorthHaving(const Tables& tables, size_t threads) {
  constexpr size_t kSynapsesPerBlock = 400'000;
  constexpr size_t kSlotsPerRow = 8;
  constexpr size_t kChunksPerBlock = 512;
  constexpr size_t kCostOfLearning = 10;
  const size_t synapses = tables.routes.size() + kCostOfLearning * tables.learning.size();
  const size_t bySynapses =
      std::min(synapses / kSynapsesPerBlock, synapses / (tables.senderCount() + 1) / kSlotsPerRow);
  if (threads <= std::max<size_t>(bySynapses, 1)) return threads;
  const size_t lively = llvm::count_if(
      tables.modelOfChunk, [&](uint32_t model) { return isLively(tables.models[model]); });
  return std::min(std::max(bySynapses, lively / kChunksPerBlock), threads);
}

/// Roughly the work of all the slices up to each, in synapses. Hubs make it uneven.
std::vector<double> workThroughSlices(const Tables& tables) {
  constexpr size_t kSample = 4096;
  constexpr double kSynapsesLikeANeuron = 16;
  const RouteCode code = tables.code();
  const size_t slice = size_t{1} << code.sliceBits();
  std::vector<double> work;
  for (size_t first = 0; first < tables.neuronCount(); first += slice)
    work.push_back(kSynapsesLikeANeuron * std::min(slice, tables.neuronCount() - first));
  const size_t synapses = tables.routes.size();
  std::minstd_rand random;
  for (size_t i = 0; i < kSample && synapses > 0; ++i)
    work[code.target(tables.routes[random() % synapses]) / slice] += 1.0 * synapses / kSample;
  std::partial_sum(work.begin(), work.end(), work.begin());
  return work;
}

/// Ranges of whole slices, with about equal work.
std::vector<NeuronRange> cutIntoBlocks(const Tables& tables, size_t blocks) {
  std::vector<NeuronRange> ranges;
  uint32_t first = 0;
  const auto work = blocks > 1 ? workThroughSlices(tables) : std::vector<double>();
  for (size_t slice = 0; slice + 1 < work.size() && ranges.size() + 1 < blocks; ++slice) {
    const double goal = work.back() * (ranges.size() + 1) / blocks;
    if (std::midpoint(work[slice], work[slice + 1]) < goal) continue;
    const uint32_t end = (slice + 1) << tables.code().sliceBits();
    ranges.push_back({std::exchange(first, end), end});
  }
  ranges.push_back({first, static_cast<uint32_t>(tables.neuronCount())});
  return ranges;
}

/// For each sender, the first slot of its row that ends at or after the start of a slice.
Buffer<uint32_t> cutRows(const Tables& tables, uint32_t boundary) {
  const RouteCode code = tables.code();
  const uint32_t* routes = tables.routes.data();
  Buffer<uint32_t> cuts(tables.senderCount());
  for (size_t sender = 0; sender < cuts.size(); ++sender) {
    const auto isBefore = [&](uint32_t route) { return code.target(route) < boundary; };
    cuts[sender] = std::partition_point(routes + tables.rowStarts[sender],
                                        routes + tables.rowStarts[sender + 1], isBefore) -
                   routes;
  }
  return cuts;
}

bool weightsCanChange(const Tables& tables) {
  return !tables.learning.empty() || llvm::any_of(tables.knobs, [](Knob knob) {
    return static_cast<Tunable::Field>(knob.field) == Tunable::Field::Weight;
  });
}

template <typename Weight>
Wiring<Weight> wiringOf(const Tables& tables) {
  Wiring<Weight> wiring(tables);
  if (weightsCanChange(tables)) {
    wiring.ownWeights.assign(wiring.weights, wiring.weights + tables.routes.size());
    wiring.weights = wiring.ownWeights.data();
  }
  return wiring;
}

class Simulator final : public SimMachine {
 public:
  Simulator(const Tables& tables, const BootOptions& options, Relay* relay)
      : tables_(tables),
        wiring_(withWeightType(tables.figures.weightType,
                               [&]<typename Weight>(Weight) {
                                 return ForAnyWeight<Wiring>(wiringOf<Weight>(tables));
                               })),
        driver_(makeBlocks(options), options.coins ? 1 : options.threads, relay) {}

  void reset(const RunKey& key) override {
    driver_.reset(key);
    earlierEvents_ = 0;
  }
  void inject(std::span<const Spike> spikes) override { driver_.inject(spikes); }
  Halt advance(Tick until, SpikeSink& sink) override { return driver_.advance(until, sink); }
  void idleUntil(Tick until) override { driver_.idleUntil(until); }
  Tick now() const override { return driver_.now(); }
  Tick upcoming() const override { return driver_.upcoming(); }

  bool save(MachineState& state) override {
    driver_.flush();
    state = MachineState::sized(tables_.neuronCount(), tables_.learning.size());
    state.now = now();
    state.synapticEvents = synapticEvents();
    for (const auto& block : blocks_) block->save(state);
    state.normalize();
    return true;
  }

  bool restore(const MachineState& state) override {
    state.check(tables_.neuronCount(), tables_.learning.size());
    if (!canHold(state.inFlight)) rewireWithDoubles();
    for (const auto& block : blocks_) block->restore(state);
    driver_.idleUntil(state.now);
    earlierEvents_ = state.synapticEvents;
    return true;
  }

  void set(TunableId tunable, double value) override {
    const Knob knob = tables_.knobs[tunable];
    const auto field = static_cast<Tunable::Field>(knob.field);
    if (field != Tunable::Field::Weight) {
      const NeuronId neuron{knob.index};
      return neuronsWith(neuron).tune(neuron, field, value, now());
    }
    while (!trySetWeight(knob.index, value)) rewireWithDoubles();
  }

  double voltage(NeuronId neuron) override { return neuronsWith(neuron).voltage(neuron, now()); }

  double weight(SynapseId synapse) override {
    const uint32_t slot = tables_.learning[tables_.placeOfLearning(synapse)].slot;
    return std::get<Wiring<double>>(wiring_).weights[slot];
  }

  uint64_t synapticEvents() const override {
    uint64_t events = earlierEvents_;
    for (const auto& block : blocks_) events += block->synapticEvents();
    return events;
  }

 private:
  std::vector<Kernel*> makeBlocks(const BootOptions& options) {
    const size_t count =
        options.blocks > 0 ? options.blocks : blocksWorthHaving(tables_, options.threads);
    std::vector<Kernel*> kernels;
    const uint32_t* begins = tables_.rowStarts.data();
    for (const NeuronRange range : cutIntoBlocks(tables_, count)) {
      const uint32_t* ends = range.end == tables_.neuronCount()
                                 ? tables_.rowStarts.data() + 1
                                 : cuts_.emplace_back(cutRows(tables_, range.end)).data();
      const RowParts parts{std::exchange(begins, ends), ends};
      const auto make = [&](auto& wiring) {
        return std::make_unique<Block>(tables_, wiring, range, parts, options.coins);
      };
      kernels.push_back(blocks_.emplace_back(std::visit(make, wiring_)).get());
    }
    return kernels;
  }

  Neurons& neuronsWith(NeuronId neuron) {
    const auto isBefore = [&](const auto& block) { return block->range().end <= neuron; };
    return (*llvm::partition_point(blocks_, isBefore))->neurons();
  }

  bool canHold(const InFlight& inFlight) const {
    const auto fits = [&](double weight) {
      return isWholeWithin(weight / tables_.figures.unit, tables_.figures.largestSum);
    };
    return std::holds_alternative<Wiring<double>>(wiring_) ||
           llvm::all_of(inFlight,
                        [&](auto& due) { return llvm::all_of(due.second.weights, fits); });
  }

  bool trySetWeight(uint32_t slot, double value) {
    return std::visit(
        [&]<typename Weight>(Wiring<Weight>& wiring) {
          if constexpr (std::is_integral_v<Weight>) {
            value /= tables_.figures.unit;
            if (!isWholeWithin(value, std::numeric_limits<Weight>::max())) return false;
          }
          wiring.ownWeights[slot] = static_cast<Weight>(value);
          return true;
        },
        wiring_);
  }

  void rewireWithDoubles() {
    Wiring<double> wide(tables_);
    const auto copyWeights = [&](const auto& narrow) {
      for (const double units : std::span(narrow.weights, tables_.routes.size())) {
        wide.ownWeights.push_back(units * tables_.figures.unit);
      }
    };
    std::visit(copyWeights, wiring_);
    wide.weights = wide.ownWeights.data();
    for (const auto& block : blocks_) block->rewire(wide, now());
    wiring_ = std::move(wide);
  }

  const Tables& tables_;
  ForAnyWeight<Wiring> wiring_;
  std::vector<Buffer<uint32_t>> cuts_;
  std::vector<std::unique_ptr<Block>> blocks_;
  Driver driver_;
  uint64_t earlierEvents_ = 0;  ///< Before the state that was restored.
};

}  // namespace

std::unique_ptr<SimMachine> makeMachine(const Tables& tables, const BootOptions& options,
                                        Relay* relay) {
  return std::make_unique<Simulator>(tables, options, relay);
}

}  // namespace spk::sim
