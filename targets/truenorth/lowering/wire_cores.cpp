// Writes the cores' memory: copies of the units, and then repeaters and clocks in the gaps.
//
// Assumes `countCopies`. Guarantees a model in which every axon has exactly one sender, a neuron
// or an input pin, so that no two spikes can merge.
#include <algorithm>

#include "targets/truenorth/lowering/fan_out.h"

namespace spk::truenorth {
namespace {

NeuronType repeaterWaiting(Tick ticks) {
  if (ticks == 0) return {.weights = {Amount::of(1)}};
  // The spike and the first tick's leak bring it to 2.
  return {.weights = {Amount::of(1)},
          .leak = Amount::of(1),
          .leakReversal = true,
          .threshold = static_cast<int32_t>(2 + ticks)};
}

NeuronType clockFor(Tick period, Tick firstArrival) {
  const auto initial = static_cast<int32_t>(period - firstArrival);
  return {.leak = Amount::of(1),
          .threshold = static_cast<int32_t>(period),
          .floor = std::max(-initial, 0),
          .initial = initial};
}

class Wirer {
 public:
  Wirer(const Circuit& circuit, const Packing& packing, const Chip& chip)
      : circuit_(circuit),
        packing_(packing),
        chip_(chip),
        leaves_(leavesOf(circuit, packing)),
        vacancies_({chip.neurons, chip.axons}) {}

  Wiring run() {
    out_.ports.neuronOf.assign(circuit_.units.size(), kNoNeuron);
    for (const PackedCore& core : packing_.cores) addCopies(core);
    for (size_t core = 0; core < packing_.cores.size(); ++core) addClocks(core);
    for (uint32_t id = 0; id < circuit_.units.size(); ++id) {
      const Unit::Kind kind = circuit_.units[id].kind;
      if (kind == Unit::Kind::Neuron) addTree(UnitId{id});
      if (kind == Unit::Kind::Input) addInputPins(UnitId{id});
    }
    for (size_t core = 0; core < vacancies_.cores(); ++core) {
      const Room free = vacancies_[core];
      out_.used.push_back({chip_.neurons - free.neurons, chip_.axons - free.axons});
    }
    out_.ports.voltageParts = circuit_.voltageParts;
    std::ranges::stable_sort(out_.ports.settings, {}, &Setting::source);
    return std::move(out_);
  }

 private:
  FanOut treeOf(UnitId unit, int copies) const {
    FanOut tree(circuit_, unit, leaves_[unit], chip_);
    tree.narrowTo(copies);
    return tree;
  }

  /// Makes the model follow `vacancies_`.
  Core& coreAt(size_t index) {
    while (out_.model.cores.size() <= index) {
      // Odd multiples of the golden ratio give every core another seed, and none 0.
      const uint32_t seed = (2 * out_.model.cores.size() + 1) * 0x9E3779B9U;
      out_.model.cores.emplace_back().seed = seed;
      out_.activity.resize(out_.model.neuronSlots(), 0);
      out_.ports.ownerOf.resize(out_.model.neuronSlots(), kNoNeuron);
    }
    return out_.model.cores[index];
  }

  NeuronId addNeuron(size_t core, const NeuronType& type, UnitId unit) {
    const auto [entry, isNew] = typeNumbers_.try_emplace(type, out_.model.types.size());
    if (isNew) out_.model.types.push_back(type);
    const int index = chip_.neurons - vacancies_[core].neurons;
    vacancies_.take(core, {.neurons = 1});
    coreAt(core).neurons[index].type = entry->second;
    const NeuronId neuron = neuronAt(core, index);
    out_.activity[neuron] = circuit_.units[unit].activity;
    out_.ports.ownerOf[neuron] = circuit_.units[unit].origin;
    return neuron;
  }

  size_t coreNear(size_t wanted, Room need) {
    return vacancies_[wanted].holds(need) ? wanted : vacancies_.firstFit(need);
  }

  /// Neurons to spare go to further copies, wherever those do away with splitters.
  void addCopies(const PackedCore& packed) {
    const size_t core = vacancies_.addCore();
    vacancies_.take(core, {.axons = static_cast<int>(packed.axons.size())});
    for (size_t axon = 0; axon < packed.axons.size(); ++axon) {
      coreAt(core).crossbar.axonTypes[axon] = packed.axons[axon].type;
    }
    int spare = chip_.neurons;
    std::vector<std::pair<int, UnitId>> wishes;
    for (const UnitId unit : packed.units) {
      FanOut tree = treeOf(unit, INT_MAX);
      const int plain = tree.copies();
      tree.narrowTo(1);
      spare -= copies_[unit] = tree.copies();
      if (!circuit_.units[unit].draws) wishes.emplace_back(plain - tree.copies(), unit);
    }
    std::ranges::sort(wishes);
    for (const auto& [further, unit] : wishes) {
      spare -= further;
      if (spare >= 0) copies_[unit] += further;
    }
    for (const UnitId unit : packed.units) {
      out_.ports.neuronOf[unit] = addCopy(core, unit);
      for (int copy = 1; copy < copies_[unit]; ++copy) addCopy(core, unit);
    }
  }

  NeuronId addCopy(size_t core, UnitId id) {
    const Unit& unit = circuit_.units[id];
    Crossbar& crossbar = coreAt(core).crossbar;
    const uint8_t* axons = packing_.axonOfTap.data() + unit.firstTap;
    const std::span<const UnitTap> taps = circuit_.tapsOf(id);
    NeuronType type = unit.type;
    type.weights = {};
    for (size_t i = 0; i < taps.size(); ++i) {
      type.weights[crossbar.axonTypes[axons[i]]] = unit.type.weights[taps[i].slot];
    }
    const NeuronId neuron = addNeuron(core, type, id);
    for (size_t i = 0; i < taps.size(); ++i) {
      const Knob* knob = taps[i].knob == kNoKnob ? nullptr : &circuit_.knobs[taps[i].knob];
      if (!knob || knob->on) crossbar.rows[axons[i]].set(neuron % kCoreSize);
      if (!knob) continue;
      Setting& setting = out_.ports.settings.emplace_back(knob->setting);
      setting.lag = std::max<Tick>(circuit_.lines[taps[i].line].lag - knob->lagOrigin, 0);
      setting.neuron = neuron;
      setting.axon = axons[i];
    }
    for (const auto& [owner, setting] : llvm::make_range(circuit_.settings.equal_range(id))) {
      out_.ports.settings.emplace_back(setting).neuron = neuron;
    }
    return neuron;
  }

  void aim(NeuronId id, int32_t core, int axon, Tick delay) {
    CoreNeuron& neuron = out_.model.cores[id / kCoreSize].neurons[id % kCoreSize];
    neuron = {neuron.type, core, static_cast<int16_t>(axon), static_cast<uint8_t>(delay)};
  }

  void addClocks(size_t core) {
    const PackedCore& packed = packing_.cores[core];
    for (size_t axon = 0; axon < packed.axons.size(); ++axon) {
      const auto [sender, firstArrival] = circuit_.lines[packed.axons[axon].line];
      if (sender != kClock) continue;
      const NeuronId clock =
          addNeuron(coreNear(core, {.neurons = 1}), clockFor(circuit_.scale, firstArrival),
                    packed.units.front());
      aim(clock, core, axon, 1);
      ++out_.clocks;
    }
  }

  /// The neuron fires `sent` ticks after the unit.
  void follow(const Branch& branch, NeuronId neuron, Tick sent, UnitId unit) {
    if (branch.kind == Branch::Kind::Pin) {
      const int32_t pin = out_.ports.outputs.size();
      out_.ports.outputs.push_back({NeuronId(unit), neuron, sent});
      return aim(neuron, kFirstOutputCore - pin / kCoreSize, pin % kCoreSize, 1);
    }
    const AxonId axon = axonOf(branch);
    aim(neuron, axon / kCoreSize, axon % kCoreSize, branch.lag - sent);
  }

  AxonId axonOf(const Branch& branch) const {
    return branch.kind == Branch::Kind::Station ? stationAxons_[branch.target]
                                                : AxonId{branch.target};
  }

  void addTree(UnitId unit) {
    const FanOut tree = treeOf(unit, copies_[unit]);
    stationAxons_.clear();
    for (const FanOut::Station& station : tree.stations()) addStation(station, unit);
    uint32_t copy = out_.ports.neuronOf[unit];
    for (const Branch& root : tree.roots()) follow(root, NeuronId{copy++}, 0, unit);
  }

  void addStation(const FanOut::Station& station, UnitId unit) {
    const Branch& first = station.branches.front();
    const uint32_t near =
        first.kind == Branch::Kind::Pin ? uint32_t{out_.ports.neuronOf[unit]} : axonOf(first);
    const size_t core = coreNear(near / kCoreSize, {static_cast<int>(station.branches.size()), 1});
    const int axon = chip_.axons - vacancies_[core].axons;
    vacancies_.take(core, {.axons = 1});
    stationAxons_.push_back(axonAt(core, axon));
    for (const Branch& branch : station.branches) {
      const Tick wait = std::max<Tick>(branch.lag - station.arrival - kMaxDelay, 0);
      const NeuronId repeater = addNeuron(core, repeaterWaiting(wait), unit);
      coreAt(core).crossbar.rows[axon].set(repeater % kCoreSize);
      follow(branch, repeater, station.arrival + wait, unit);
      ++out_.relays;
      if (wait >= circuit_.scale && (out_.timed.empty() || out_.timed.back() != unit)) {
        out_.timed.push_back(unit);
      }
    }
  }

  void addInputPins(UnitId input) {
    for (const Branch& leaf : leaves_[input]) {
      out_.ports.inputs.push_back({NeuronId(input), AxonId{leaf.target}, leaf.lag});
    }
  }

  const Circuit& circuit_;
  const Packing& packing_;
  const Chip& chip_;
  const mapping::Lists<Branch> leaves_;
  Vacancies vacancies_;
  Wiring out_;
  std::vector<int> copies_ = std::vector<int>(circuit_.units.size());
  std::map<NeuronType, uint32_t> typeNumbers_;
  std::vector<AxonId> stationAxons_;  ///< Of the tree at hand.
};

}  // namespace

Wiring wireCores(const Circuit& circuit, const Packing& packing, const Chip& chip) {
  return Wirer(circuit, packing, chip).run();
}

}  // namespace spk::truenorth
