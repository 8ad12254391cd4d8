// The host's side of a run on a chip: it feeds inputs, writes registers, and reads the chip's
// spikes as the source's. Clocks and coins tick for ever, so silence is judged by the source's
// rules, from the spikes seen and the voltages of the few neurons that could go on by themselves.
#include "targets/mapping/emulator.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "targets/mapping/dials.h"
#include "targets/mapping/witness.h"

namespace spk::mapping {
namespace {

/// How often the chip may report between steps before the sink must hear of one.
constexpr int kPatience = 256;

/// Whether the neuron could be ready to fire at some step after the first, with nothing arriving.
bool mayGoOn(const Neuron& neuron) {
  if (neuron.isInput) return false;
  const bool staysAbove = neuron.decay != 1 && (neuron.p < 1 || neuron.subtracts);
  return neuron.drivesItself() || staysAbove || neuron.reset + neuron.bias > neuron.threshold;
}

/// How long a filtered current takes to fall below any chip's resolution.
Tick fadingTicks(const Neuron& neuron) {
  if (neuron.isInput || neuron.currentDecay == 1) return 0;
  return static_cast<Tick>(std::min(0x1p60, 20 / std::max(neuron.currentDecay, 0x1p-60)));
}

class Host final : public ChipMachine, private SpikeSink {
 public:
  Host(std::unique_ptr<Emulator> emulator, const SourceMap& map, const Manifest& manifest)
      : chip_(std::move(emulator)), map_(map), origins_(manifest.origins), witness_(map, manifest) {
    for (const Model& model : map.models) fading_ = std::max(fading_, fadingTicks(model.neuron));
    for (const Dial& dial : map.dials) {
      if (dial.tunable.field == Tunable::Field::Weight) continue;
      if (tuned_.try_emplace(dial.neuron, modelOf(dial.neuron).neuron).second) {
        restless_.push_back(dial.neuron);
      }
    }
    for (uint32_t id = 0; id < map.modelOf.size(); ++id) {
      if (mayGoOn(modelOf(NeuronId{id}).neuron)) restless_.push_back(NeuronId{id});
    }
  }

  void reset(const RunKey& key) override {
    writeDue(kNever);
    for (uint32_t id = 0; id < map_.registers.size(); ++id) {
      const std::vector<int64_t>& perRun = map_.registers[id].perRun;
      if (!perRun.empty()) chip_->write(RegisterId{id}, perRun[key.index % perRun.size()]);
    }
    const auto& [varied, values] = map_.runInitials;
    for (size_t column = 0; column < varied.size() && !values.empty(); ++column) {
      initials_[varied[column]] = values[(key.index * varied.size() + column) % values.size()];
    }
    chip_->reset(key);
    witness_.reset();
    now_ = injectedUntil_ = 0;
  }

  void inject(std::span<const Spike> spikes) override {
    if (spikes.empty()) return;
    std::vector<Spike> scaled;
    for (const auto& [tick, neuron] : spikes) scaled.push_back({map_.time.chipTick(tick), neuron});
    chip_->inject(scaled);
    injectedUntil_ = std::max(injectedUntil_, spikes.back().tick + 1);
  }

  Halt advance(Tick until, SpikeSink& sink) override {
    while (now_ < until) {
      const Tick busy = witness_.busyUntil();
      Tick horizon = std::max(busy == 0 ? 0 : busy + fading_, injectedUntil_);
      if (horizon <= now_) horizon = restlessUntil();
      if (horizon == now_) return Halt::Silent;
      if (!run(std::min(horizon, until), &sink)) return Halt::Stopped;
    }
    return Halt::Reached;
  }

  /// The chip catches up when it is next needed.
  void idleUntil(Tick until) override { now_ = std::max(now_, until); }
  Tick now() const override { return now_; }

  void set(TunableId tunable, double value) override {
    const Dial& dial = map_.dials.at(tunable);
    Neuron untouched;
    const bool isWeight = dial.tunable.field == Tunable::Field::Weight;
    const auto values =
        turnDial(map_, origins_, dial, value, isWeight ? untouched : tuned_[dial.neuron]);
    for (uint32_t index = 0; index < values.size(); ++index) {
      const RegisterId target{dial.first + index};
      const Tick due = now_ == 0 ? 0 : map_.time.startOf(now_) + map_.registers[target].lag;
      writes_.emplace(due, std::pair(target, values[index]));
    }
  }

  double voltage(NeuronId neuron) override {
    const auto [value, exact] = read(neuron);
    if (!exact) throw witness_.outOfRange(neuron, now_, "its voltage fell below the chip's lowest");
    return value;
  }

  double weight(SynapseId /*synapse*/) override {
    throw std::logic_error("a network that learns was mapped to a chip");
  }
  uint64_t synapticEvents() const override { return witness_.synapticEvents(); }
  std::optional<ChipCost> cost() const override { return chip_->cost(); }
  CostBreakdown costBreakdown() const override { return chip_->costBreakdown(); }

  bool drawAgreed(NeuronId neuron) const override {
    return !witness_.vetoAt(neuron, now_ - 1) &&
           chip_->coinAgrees(neuron, map_.time.chipTick(now_ - 1));
  }

 private:
  struct Reading {
    double voltage;
    bool exact = true;
  };

  const Model& modelOf(NeuronId id) const { return map_.models[map_.modelOf[id]]; }
  const Neuron& neuronOf(NeuronId id) const {
    const auto tuned = tuned_.find(id);
    return tuned == tuned_.end() ? modelOf(id).neuron : tuned->second;
  }

  Reading read(NeuronId id) {
    const Model& model = modelOf(id);
    const Neuron& neuron = model.neuron;
    if (neuron.isInput) return {0};
    if (now_ == 0) return {initials_.count(id) ? initials_[id] : neuron.initial};
    const bool fired = witness_.firedAt(id, now_ - 1);
    if (fired && !neuron.subtracts) return {neuron.reset};
    if (model.forgets) return {0};

    run(now_, nullptr);
    const auto [units, fraction, clamped] = chip_->voltage(id);
    const Veto* veto = witness_.vetoAt(id, now_ - 1);
    const double held = units + fraction + model.offset + (veto ? veto->weight : 0);
    return {model.unit * ((1 - neuron.decay) * held + (fired ? model.afterSpike : 0)),
            !clamped && !model.weakened};
  }

  /// With nothing in flight: the tick before which the network is sure not to be silent.
  Tick restlessUntil() {
    const auto isReady = [&](NeuronId id) {
      const Neuron& neuron = neuronOf(id);
      return !neuron.isInput && neuron.p > 0 && read(id).voltage + neuron.bias > neuron.threshold;
    };
    for (NeuronId& id : restless_) {
      const bool drivesItself = neuronOf(id).drivesItself();
      if (!drivesItself && !isReady(id)) continue;
      std::swap(id, restless_.front());  // It is likely to be the one next time too.
      return drivesItself ? kNever : now_ + 1;
    }
    for (uint32_t id = 0; now_ == 0 && id < map_.modelOf.size(); ++id) {
      if (isReady(NeuronId{id})) return 1;
    }
    return now_;
  }

  void writeDue(Tick chipTick) {
    for (; !writes_.empty() && writes_.begin()->first <= chipTick; writes_.erase(writes_.begin())) {
      const auto [target, value] = writes_.begin()->second;
      chip_->write(target, value);
    }
  }

  /// Runs the source's ticks before `until`, or fewer. Returns false if the sink asked to stop.
  bool run(Tick until, SpikeSink* sink) {
    sink_ = sink;
    horizon_ = until;
    stopped_ = false;
    try {
      while (chip_->now() < map_.time.startOf(horizon_)) {
        writeDue(chip_->now());
        const Tick nextWrite = writes_.empty() ? kNever : writes_.begin()->first;
        chip_->advance(std::min(map_.time.startOf(horizon_), nextWrite), *this);
      }
    } catch (const OutOfRange& fault) {
      throw witness_.outOfRange(fault.neuron, stepOf(fault.tick), fault.cause);
    }
    now_ = horizon_;
    if (sink && unheard_ > kPatience) report(now_ - 1, {});
    return !stopped_;
  }

  /// The step that the chip is working on at one of its ticks.
  Tick stepOf(Tick chipTick) const {
    const auto [scale, leadIn] = map_.time;
    return std::max<Tick>(chipTick - leadIn + scale - 1, 0) / scale;
  }

  bool onSpikes(Tick chipTick, std::span<const NeuronId> neurons) override {
    const Tick step = stepOf(chipTick);
    const bool endsStep = chipTick == map_.time.chipTick(step);
    fired_.clear();
    for (const NeuronId neuron : neurons) {
      if (neuron >= map_.modelOf.size()) {
        witness_.onHelperSpike(neuron, chipTick);
      } else if (endsStep) {
        witness_.onSpike(neuron, step);
        fired_.push_back(neuron);
      } else {
        throw OutOfRange(neuron, chipTick, "it rose too far above its threshold to be held back");
      }
    }
    if (step < now_ || !sink_) return true;
    if (endsStep) report(step, fired_);
    if (!stopped_ && (endsStep || ++unheard_ != kPatience + 1)) return true;
    horizon_ = step + 1;
    return false;
  }

  void report(Tick tick, std::span<const NeuronId> neurons) {
    unheard_ = 0;
    stopped_ = !sink_->onSpikes(tick, neurons);
  }

  std::unique_ptr<Emulator> chip_;
  const SourceMap& map_;
  const Origins& origins_;
  Witness witness_;

  llvm::DenseMap<uint32_t, Neuron> tuned_;
  llvm::DenseMap<uint32_t, double> initials_;  ///< Those that depend on the run.
  std::vector<NeuronId> restless_;             ///< Those that may fire with nothing arriving.
  Tick fading_ = 0;
  std::multimap<Tick, std::pair<RegisterId, int64_t>> writes_;  ///< By the chip's tick.
  Tick now_ = 0;
  Tick injectedUntil_ = 0;

  // The stretch being run.
  SpikeSink* sink_ = nullptr;
  Tick horizon_ = 0;
  bool stopped_ = false;
  int unheard_ = 0;
  std::vector<NeuronId> fired_;
};

}  // namespace

std::unique_ptr<ChipMachine> adapt(std::unique_ptr<Emulator> emulator, const SourceMap& map,
                                   const Manifest& manifest) {
  return std::make_unique<Host>(std::move(emulator), map, manifest);
}

}  // namespace spk::mapping
