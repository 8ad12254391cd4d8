// The emulator as the host sees it: through pins and registers, in the mapped network's neurons.
#include <algorithm>

#include "targets/mapping/emulator.h"
#include "targets/truenorth/compiled.h"
#include "targets/truenorth/emulator/emulator.h"
#include "targets/truenorth/usage.h"

namespace spk::truenorth {
namespace {

/// Input pins with the same input and lag take one spike between them, which keeps `inject` quick.
struct Bundles {
  std::vector<InputPin> firstPins;  ///< In order of input.
  mapping::Lists<AxonId> axons;

  explicit Bundles(std::vector<InputPin> pins) {
    const auto key = [](const InputPin& pin) { return std::pair(pin.input, pin.lag); };
    std::ranges::stable_sort(pins, {}, key);
    for (auto pin = pins.begin(); pin != pins.end(); axons.endList()) {
      const InputPin& first = firstPins.emplace_back(*pin);
      for (; pin != pins.end() && key(*pin) == key(first); ++pin) axons.add(pin->axon);
    }
  }
  size_t size() const { return firstPins.size(); }
};

class Board final : public mapping::Emulator, private SpikeSink {
 public:
  Board(const Compiled& compiled, int threads)
      : compiled_(compiled),
        ports_(compiled.ports),
        bundles_(ports_.inputs),
        emulator_(compiled.model, compiled.chip, compiled.sites,
                  {.threads = threads, .guardsRange = true, .bundles = bundles_.axons}),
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
    spikes_.assign(slots(), 0);
    bundleSpikes_.assign(bundles_.size(), 0);
  }

  void inject(std::span<const Spike> spikes) override {
    const std::vector<InputPin>& pins = bundles_.firstPins;
    std::vector<Stimulus> stimulus;
    for (const auto& [tick, input] : spikes) {
      for (const InputPin& pin : std::ranges::equal_range(pins, input, {}, &InputPin::input))
        stimulus.push_back({pin.sendingTick(tick), AxonId(slots() + (&pin - pins.data()))});
      // The input itself goes past the last bundle, only so that it is heard at its tick.
      stimulus.push_back({tick, AxonId(slots() + pins.size() + input)});
    }
    std::ranges::sort(stimulus);
    emulator_.inject(stimulus);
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
  CostBreakdown costBreakdown() const override {
    std::vector<uint64_t> fromHost(slots());
    for (size_t bundle = 0; bundle < bundles_.size(); ++bundle) {
      for (const AxonId axon : bundles_.axons[bundle]) fromHost[axon] += bundleSpikes_[bundle];
    }
    return breakDown(compiled_, spikes_, std::move(fromHost), now());
  }

 private:
  size_t slots() const { return heardAs_.size(); }

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    heard_.clear();
    heardAt_ = tick;
    for (const NeuronId neuron : neurons) {
      if (neuron < slots()) {
        ++spikes_[neuron];
        if (heardAs_[neuron] != kNoNeuron) heard_.push_back(heardAs_[neuron]);
      } else if (const size_t bundle = neuron - 2 * slots(); bundle < bundles_.size()) {
        ++bundleSpikes_[bundle];
      } else {
        heard_.push_back(NeuronId(bundle - bundles_.size()));
      }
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
  Bundles bundles_;
  truenorth::Emulator emulator_;
  Buffer<NeuronId> heardAs_;  ///< For each of the model's neurons.
  Buffer<uint64_t> spikes_;   ///< Likewise.
  Buffer<uint64_t> bundleSpikes_;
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
