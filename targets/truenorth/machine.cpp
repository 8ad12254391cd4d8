// The emulator as the host sees it: through pins and registers, in the mapped network's neurons.
#include <algorithm>

#include "targets/mapping/emulator.h"
#include "targets/truenorth/compiled.h"
#include "targets/truenorth/emulator/emulator.h"
#include "targets/truenorth/usage.h"

namespace spk::truenorth {
namespace {

class Board final : public mapping::Emulator, private SpikeSink {
 public:
  Board(const Compiled& compiled, int threads)
      : compiled_(compiled),
        ports_(compiled.ports),
        emulator_(compiled.model, compiled.chip, compiled.sites,
                  {.threads = threads, .guardsRange = true}),
        heardAs_(compiled.model.neuronSlots(), kNoNeuron) {
    for (uint32_t id = 0; id < compiled.map.chipNeurons; ++id) {
      if (ports_.neuronOf[id] != kNoNeuron) heardAs_[ports_.neuronOf[id]] = NeuronId{id};
    }
    // A watched neuron is heard where a real host would hear it, if that is on time.
    for (const auto& [source, neuron, late] : ports_.outputs) {
      if (late > 0) continue;
      heardAs_[ports_.neuronOf[source]] = kNoNeuron;
      heardAs_[neuron] = source;
    }
  }

  void reset(const RunKey& key) override {
    flipDue(kNever);
    emulator_.reset(key);
    heard_.clear();
    spikes_.assign(2 * heardAs_.size(), 0);
  }

  void inject(std::span<const Spike> spikes) override {
    emulator_.inject(compiled_.stimulusFor(spikes));
    // The inputs themselves go past the last axon, only so that they are heard at their ticks.
    std::vector<Stimulus> marks;
    for (const auto& [tick, input] : spikes)
      marks.push_back({tick, AxonId(heardAs_.size() + input)});
    emulator_.inject(marks);
  }

  void advance(Tick until, SpikeSink& sink) override {
    sink_ = &sink;
    try {
      while (now() < until) {
        flipDue(now());
        const Tick end = flips_.empty() ? until : std::min(until, flips_.begin()->first);
        if (emulator_.advance(end, *this) == Halt::Stopped) return;
        emulator_.idleUntil(end);
      }
    } catch (const Overflow& overflow) {
      throw mapping::OutOfRange(ports_.ownerOf[overflow.neuron], overflow.tick,
                                "its potential was clamped, which changes a spike");
    }
  }

  Tick now() const override { return emulator_.now(); }

  void write(mapping::RegisterId target, int64_t value) override {
    const mapping::Register& written = compiled_.map.registers[target];
    if (written.field == mapping::Register::Field::Threshold)
      lent_[written.index] = value - written.range.low;
    for (const Setting& setting :
         std::ranges::equal_range(ports_.settings, target, {}, &Setting::source)) {
      const int64_t digit = setting.digit.of(value);
      if (setting.kind == Setting::Kind::Synapse) {
        flips_.emplace(now() + setting.lag, std::pair(&setting, digit == 1));
        continue;
      }

      emulator_.edit(setting.neuron, [&](NeuronType& type) {
        if (setting.kind == Setting::Kind::Threshold) type.threshold = digit;
        if (setting.kind == Setting::Kind::Potential) type.initial = digit;
        if (setting.kind == Setting::Kind::Chance) type.leak = leakForChance(digit);
      });
    }
  }

  Voltage voltage(NeuronId neuron) override {
    const auto parts =
        std::ranges::equal_range(ports_.voltageParts, neuron, {}, &VoltagePart::whole);
    const auto [top, clamped] = emulator_.potential(ports_.neuronOf[neuron]);
    if (parts.empty()) return {.units = top, .clamped = clamped};
    const bool fired = heardAt_ == now() - 1 && std::ranges::count(heard_, neuron) > 0;
    int64_t units = lent_.try_emplace(neuron, parts.front().lent).first->second;
    if (!fired) units -= parts.front().padding;
    for (const VoltagePart& part : parts) {
      units += part.unit * emulator_.potential(ports_.neuronOf[part.part]).value;
    }
    return {.units = units, .clamped = clamped};
  }

  bool coinAgrees(NeuronId neuron, Tick /*tick*/) const override {
    return ports_.neuronOf[neuron] == kNoNeuron || !emulator_.wasDenied(ports_.neuronOf[neuron]);
  }

  ChipCost cost() const override { return emulator_.cost(now()); }
  CostBreakdown costBreakdown() const override { return breakDown(compiled_, spikes_, now()); }

 private:
  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    const size_t slots = heardAs_.size();
    heard_.clear();
    heardAt_ = tick;
    for (const NeuronId neuron : neurons) {
      if (neuron >= 2 * slots) {
        heard_.push_back(NeuronId(neuron - 2 * slots));
        continue;
      }
      ++spikes_[neuron];
      if (neuron < slots && heardAs_[neuron] != kNoNeuron) heard_.push_back(heardAs_[neuron]);
    }
    return sink_->onSpikes(tick, heard_);
  }

  void flipDue(Tick tick) {
    for (; !flips_.empty() && flips_.begin()->first <= tick; flips_.erase(flips_.begin())) {
      const auto [setting, connected] = flips_.begin()->second;
      emulator_.setSynapse(axonAt(setting->neuron / kCoreSize, setting->axon),
                           setting->neuron % kCoreSize, connected);
    }
  }

  const Compiled& compiled_;
  const Ports& ports_;
  truenorth::Emulator emulator_;
  Buffer<NeuronId> heardAs_;  ///< For each of the model's neurons.
  Buffer<uint64_t> spikes_;   ///< As `breakDown` takes them.
  /// Synapses to be switched, by the tick.
  std::multimap<Tick, std::pair<const Setting*, bool>> flips_;
  std::map<uint32_t, int64_t> lent_;  ///< VoltagePart::lent, as it is now.
  SpikeSink* sink_ = nullptr;
  std::vector<NeuronId> heard_;
  Tick heardAt_ = 0;
};

}  // namespace

std::unique_ptr<Machine> boot(const Compiled& compiled, int threads) {
  return mapping::adapt(std::make_unique<Board>(compiled, threads), compiled.map,
                        compiled.manifest);
}

}  // namespace spk::truenorth
