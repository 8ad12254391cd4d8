// Gives each neuron a unit of its own, the largest in which its numbers are whole.
//
// Assumes a network that has the source's neurons, synapses and delays, and no other numbers.
// Guarantees whole numbers that give the same spikes, unless --approximate let some be rounded,
// and a register for each tunable threshold, bias and weight, and each initial voltage that
// depends on the run. A neuron that forgets has no bias and no reset: they are in its threshold,
// and in a synapse from itself.
#include <algorithm>
#include <array>
#include <cmath>

#include "targets/mapping/parameters.h"
#include "targets/mapping/passes.h"
#include "targets/mapping/units.h"

namespace spk::mapping {
namespace {

using Field = Register::Field;

/// How many times a chip's range a threshold must be to count as out of all reach.
constexpr int64_t kFar = 64;

/// A synapse into the neuron at hand.
struct Term {
  enum class Effect : uint8_t {
    Adds,
    Triggers,  ///< Fires the neuron unless one that blocks arrives too.
    Blocks,    ///< Keeps the neuron from firing, whatever else arrives.
  };
  SynapseId synapse;
  double weight;
  std::optional<TunableId> tunable;
  Effect effect = Effect::Adds;
};

class Quantiser {
 public:
  Quantiser(Mapping& mapping, std::span<const double> spikeBounds)
      : mapping_(mapping),
        network_(mapping.network),
        source_(mapping.program->network),
        values_(source_),
        spikeBounds_(spikeBounds),
        probed_(source_.neurons.size()) {
    for (const Probe& probe : mapping.program->manifest.probes) {
      if (probe.kind != Probe::Kind::Voltage) continue;
      for (const Tap& tap : probe.taps) probed_[tap.neuron] = true;
    }
  }

  void run() {
    const auto incoming =
        Lists<SynapseId>::group(source_.synapses.size(), source_.neurons.size(),
                                [&](SynapseId id) { return source_.synapses[id].post; });
    mapping_.models.resize(source_.neurons.size());
    mapping_.map.dials.resize(source_.tunables.size());
    for (uint32_t id = 0; id < source_.neurons.size(); ++id) {
      take(NeuronId{id}, incoming[id]);
      if (neuron_.isInput) continue;
      model().forgets ? quantiseGate() : quantiseIntegrator();
    }
    if (roundedCount_ == 0) return;
    mapping_.map.rounded = true;
    mapping_.map.notes.push_back(
        fmt::format("approximated: {} neurons, first {}; a weight or bias moved by at most {:.2g}% "
                    "of its neuron's largest",
                    roundedCount_, mapping_.nameOf(firstRounded_), 100 * worstRounding_));
  }

 private:
  Model& model() { return mapping_.models[id_]; }
  ChipNeuron& result() { return network_.neurons[id_]; }

  void take(NeuronId id, std::span<const SynapseId> incoming) {
    id_ = id;
    neuron_ = source_.neurons[id];
    neuron_.identity = 0;
    initials_ = values_.initials(id);
    tunableThreshold_ = values_.tunableAt(Tunable::Field::Threshold, id);
    tunableBias_ = values_.tunableAt(Tunable::Field::Bias, id);
    tunableWeight_ = false;
    terms_.clear();
    for (const SynapseId synapse : incoming) {
      terms_.push_back({synapse, source_.synapses[synapse].weight,
                        values_.tunableAt(Tunable::Field::Weight, synapse)});
      tunableWeight_ |= terms_.back().tunable.has_value();
    }
    tuned_ = tunableThreshold_ || tunableBias_ || tunableWeight_;
    model().neuron = neuron_;
    model().forgets = neuron_.currentDecay == 1 && (neuron_.decay == 1 || neverHoldsCharge());
  }

  /// Whether every arrival fires the neuron, so that its decay has nothing to act on.
  bool neverHoldsCharge() const {
    const auto firesOrIsZero = [&](double value) {
      return value == 0 || value > neuron_.threshold;
    };
    return !tuned_ && !neuron_.subtracts && neuron_.reset == 0 && neuron_.bias == 0 &&
           neuron_.threshold >= 0 && neuron_.decay != 0 && values_.probability(id_).low == 1 &&
           std::ranges::all_of(initials_, firesOrIsZero) &&
           std::ranges::all_of(terms_, firesOrIsZero, &Term::weight);
  }

  void quantiseGate() {
    if (!neuron_.subtracts && neuron_.reset != 0) {
      terms_.push_back({network_.connect(id_, id_, 0, 1), neuron_.reset});
    }
    if (!tuned_) findDecisiveTerms();
    gatherWeights();
    if (tuned_) numbers_.insert(numbers_.end(), initials_.begin(), initials_.end());
    chooseUnit(!tuned_, neuron_.threshold - neuron_.bias);
    if (tunableWeight_) {
      admitWholeNumbers();
      refineUnit();
    }
    storeWeights();
    storeThreshold(neuron_.bias, values_.bias(id_));
    if (tuned_) return storeInitials([&](double initial) { return inUnits(initial); });

    settleDecisiveTerms();
    // Nothing arrives at step 0, so an initial voltage only decides whether it fires then.
    const int64_t threshold = result().threshold;
    storeInitials([&](double initial) -> int64_t {
      const bool fires = initial + neuron_.bias > neuron_.threshold;
      return fires == (threshold < 0) ? 0 : threshold + (fires ? 1 : 0);
    });
  }

  /// The size of a weight that always decides does not matter, and so need not fit the unit.
  void findDecisiveTerms() {
    const auto fires = [&](double sum) { return sum + neuron_.bias > neuron_.threshold; };
    double excitation = 0;
    double inhibition = 0;
    for (const Term& term : terms_) excitation += std::max(term.weight, 0.0);
    for (Term& term : terms_) {
      if (term.weight >= 0) continue;
      if (!fires(excitation + term.weight)) term.effect = Term::Effect::Blocks;
      if (term.effect == Term::Effect::Adds) inhibition += term.weight;
    }
    for (Term& term : terms_) {
      if (term.weight > 0 && fires(term.weight + inhibition)) term.effect = Term::Effect::Triggers;
    }
  }

  /// Gives those weights, and the threshold, the smallest sizes that have the same effect.
  void settleDecisiveTerms() {
    Range<int64_t> sum{0, 0};
    for (const Term& term : terms_) {
      const int64_t weight = network_.synapses[term.synapse].weight;
      (weight < 0 ? sum.low : sum.high) += weight;
    }
    const int64_t threshold = std::clamp(result().threshold, sum.low - 1, sum.high);
    result().threshold = threshold;
    for (const Term& term : terms_) {
      if (term.effect != Term::Effect::Triggers) continue;
      sum.high += network_.synapses[term.synapse].weight = threshold + 1 - sum.low;
    }
    for (const Term& term : terms_) {
      if (term.effect != Term::Effect::Blocks) continue;
      network_.synapses[term.synapse].weight = threshold - sum.high;
    }
  }

  void quantiseIntegrator() {
    result().memory = neuron_.subtracts ? Memory::Subtracts : Memory::Keeps;
    const bool leaks = neuron_.decay != 0 || neuron_.currentDecay != 1;
    if (leaks) prepareLeak();
    if (!leaks && !tuned_) capExcitation();
    if (!leaks && !probed_[id_]) capInhibition();
    const bool onlySpikesMatter = !leaks && !tuned_ && !probed_[id_] && !neuron_.subtracts;
    const bool silenced = onlySpikesMatter && roundUpIfSilenced();
    gatherWeights();
    gather(neuron_.bias, values_.bias(id_));
    numbers_.push_back(neuron_.reset);
    const bool offGrid = onlySpikesMatter && startsOffGrid();
    if (!offGrid) numbers_.insert(numbers_.end(), initials_.begin(), initials_.end());
    if (leaks) {
      roundUnit();
    } else {
      // Without inhibition few sums come between resets, so their rounding errors stay small.
      const bool rises = std::ranges::min(numbers_) >= 0 && !neuron_.subtracts;
      chooseUnit(!tuned_ && !probed_[id_] && rises, neuron_.threshold);
      if (tunableWeight_ || tunableBias_) admitWholeNumbers();
    }
    storeWeights();
    storeThreshold(0, {0, 0});
    storeInitials([&](double initial) {
      if (!offGrid) return inUnits(initial);
      const double gap = unitsBelow(neuron_.threshold, initial, model().unit);
      return result().threshold - static_cast<int64_t>(gap);
    });
    result().reset = inUnits(neuron_.reset);
    result().bias = inUnits(neuron_.bias);
    if (tunableBias_) addDial(*tunableBias_, Field::Bias, id_, inUnits(values_.bias(id_)));
    lowerFarThreshold();
    if (!leaks && !probed_[id_]) weakenInhibition(silenced);
  }

  /// An initial voltage such as 0.1 need not be whole: only its distance from the threshold counts.
  bool startsOffGrid() const {
    const std::optional<double> unit = exactUnit(numbers_);
    return unit && !exactUnit(initials_) && std::ranges::all_of(initials_, [&](double initial) {
             return !isCloseCall(neuron_.threshold - initial, *unit) &&
                    std::abs(initial) <= *unit * mapping_.chip.maxArrivals;
           });
  }

  /// Some neurons fire at each excitation until an inhibition silences them. Weights such as 1.1
  /// may then be rounded up, under a guard that the silence lasts.
  bool roundUpIfSilenced() {
    gatherWeights();
    if (neuron_.bias != 0 || values_.probability(id_).low < 1 || exactUnit(numbers_)) return false;
    const double most = std::ranges::max(numbers_);
    const double lowest = std::min(std::ranges::min(initials_), neuron_.reset);
    const auto decides = [&](double weight) {
      return weight < 0 ? weight < -kFar * std::ceil(most) : lowest + weight > neuron_.threshold;
    };
    if (std::ranges::min(numbers_) >= 0 || !std::ranges::all_of(numbers_, decides)) return false;
    for (Term& term : terms_) term.weight = std::ceil(term.weight);
    return true;
  }

  /// A chip leaks at the start of a tick and the source at the end, and a chip's threshold cannot
  /// be negative.
  void prepareLeak() {
    const bool filters = neuron_.currentDecay != 1;
    const bool plain = !neuron_.subtracts && neuron_.reset == 0 && !tunableBias_ &&
                       values_.threshold(id_).low >= 0 && values_.probability(id_).low == 1;
    if (!mapping_.chip.leaks || !mapping_.map.mayRound || (filters && !plain)) refuseLeak(plain);
    result().decay = static_cast<float>(neuron_.decay);
    result().currentDecay = static_cast<float>(neuron_.currentDecay);
    const double kept = 1 - neuron_.decay;
    for (double& initial : initials_) initial = kept > 0 ? initial / kept : 0;
    if (neuron_.subtracts) neuron_.reset *= kept;
  }

  [[noreturn]] void refuseLeak(bool plain) const {
    const bool filters = neuron_.currentDecay != 1;
    Error error(Fault::Target, "{} cannot keep the spikes of '{}' exactly: its {} is {}",
                mapping_.chip.name, mapping_.nameOf(id_), filters ? "current_decay" : "decay",
                filters ? neuron_.currentDecay : neuron_.decay);
    error.at(mapping_.locationOf(id_));
    if (!mapping_.chip.leaks) throw error.help("use decay 0 or 1, and current_decay 1");
    if (!filters || plain)
      throw error.help("use decay 0 or 1, or allow rounding with --approximate");
    throw error.help(
        "--approximate allows a current_decay only with reset 0, p 1, a fixed bias and a "
        "threshold of 0 or more");
  }

  /// A weight that lifts the lowest voltage past the threshold need not be any larger.
  void capExcitation() {
    if (neuron_.subtracts || neuron_.bias < 0 || values_.probability(id_).low < 1) return;
    double lowest = std::min(std::ranges::min(initials_), neuron_.reset);
    for (const Term& term : terms_) {
      if (term.weight < 0) lowest += term.weight * spikeBounds_[source_.synapses[term.synapse].pre];
    }
    const double enough = std::max(std::floor(neuron_.threshold - lowest) + 1, 1.0);
    for (Term& term : terms_) {
      const bool awkward =
          term.weight > mapping_.chip.maxArrivals || std::fmod(term.weight, 1) != 0;
      if (awkward && term.weight > neuron_.threshold - lowest && term.weight > 0) {
        term.weight = enough;
      }
    }
  }

  /// Brings numbers such as −1e300 within an integer. `weakenInhibition` goes on from there.
  void capInhibition() {
    double rise = std::max(values_.bias(id_).high, 0.0);
    for (const Term& term : terms_) rise = std::max(rise, term.weight);
    const double lowest = -std::exp2(std::ceil(std::log2(rise > 0 ? rise : 1)) + 30);
    if (!neuron_.subtracts && neuron_.threshold > lowest / 2) {
      neuron_.reset = std::max(neuron_.reset, lowest);
    }
    for (Term& term : terms_) {
      if (!term.tunable) term.weight = std::max(term.weight, lowest);
    }
  }

  /// A threshold far beyond the chip's range means "never". A guard holds the neuron to that.
  void lowerFarThreshold() {
    const int64_t start = result().leaks() ? 0 : network_.initialRange(id_).high;
    if (tunableThreshold_ || result().threshold - start < kFar * mapping_.chip.maxThreshold) return;
    result().memory = Memory::Keeps;
    result().reset = start;
    result().threshold = start + mapping_.chip.maxThreshold;
    mapping_.map.guards.push_back({kNoNeuron, id_, 0, Guard::Reason::LoweredThreshold});
  }

  /// Inhibition beyond the chip's range mostly means "never again". A weaker one does as well
  /// unless the neuron then fires, which a guard catches.
  void weakenInhibition(bool silenced) {
    const auto guard = [&](NeuronId pre, Tick delay) {
      mapping_.map.guards.push_back({pre, id_, delay, Guard::Reason::WeakenedInhibition});
      model().weakened = true;
    };
    const auto isTooStrong = [&](const Term& term) {
      return !term.tunable && network_.synapses[term.synapse].weight < -mapping_.chip.maxArrivals;
    };
    const int64_t sharers = std::ranges::count_if(terms_, isTooStrong) + 1;
    for (const Term& term : terms_) {
      ChipSynapse& synapse = network_.synapses[term.synapse];
      const bool tooStrong = isTooStrong(term);
      if (tooStrong) synapse.weight = -std::max<int64_t>(mapping_.chip.maxArrivals / sharers, 1);
      if (tooStrong || (silenced && synapse.weight < 0)) guard(synapse.pre, synapse.delay);
    }
    const int64_t lowest = network_.thresholdRange(id_).high - mapping_.chip.maxThreshold;
    const bool onlyResetIsFar = result().reset < lowest && network_.initialRange(id_).low >= lowest;
    if (!neuron_.subtracts && onlyResetIsFar) {
      result().reset = lowest + mapping_.chip.maxThreshold / 2;
      result().firesOnce = true;
      guard(id_, 1);
    }
  }

  void gather(double value, Range<double> range) {
    numbers_.push_back(value);
    if (range.low != range.high) numbers_.insert(numbers_.end(), {range.low, range.high});
  }

  void gatherWeights() {
    numbers_.clear();
    for (const Term& term : terms_) {
      if (term.effect != Term::Effect::Adds) continue;
      gather(term.weight, term.tunable ? values_.weight(term.synapse) : Range<double>{0, 0});
    }
  }

  /// If rounding errors in the source's sums stay small, they do no harm unless a sum can land on
  /// `gap`, beyond which the neuron fires.
  void chooseUnit(bool errorsStaySmall, double gap) {
    std::optional<double> unit = exactUnit(numbers_);
    if (!unit && errorsStaySmall) {
      unit = nearUnit(numbers_);
      if (unit && isCloseCall(gap, *unit)) unit.reset();
    }
    const bool fits = unit && largestNumber() <= *unit * mapping_.chip.maxArrivals &&
                      thresholdSize() <= *unit * mapping_.chip.maxThreshold;
    if (mapping_.map.mayRound && !fits) return roundUnit();
    if (!unit) {
      throw Error(Fault::Target,
                  "{} cannot keep the spikes of '{}' exactly: its weights and voltages are not "
                  "whole multiples of one binary fraction",
                  mapping_.chip.name, mapping_.nameOf(id_))
          .at(mapping_.locationOf(id_))
          .help("use numbers such as 3 or 0.25, or allow rounding with --approximate");
    }
    model().unit = *unit;
  }

  /// A tunable from 0 to 9 is sure to be set to 4, though 9 would do as the unit of its bounds.
  void admitWholeNumbers() {
    const std::optional<double> unit = exactUnit(std::array{model().unit, 1.0});
    if (unit && largestNumber() <= *unit * mapping_.chip.maxArrivals &&
        thresholdSize() + largestNumber() <= *unit * mapping_.chip.maxThreshold) {
      model().unit = *unit;
    }
  }

  /// A gate has room for values between those too, so its tunable weights get 8 bits.
  void refineUnit() {
    const auto fits = [&](double unit) {
      double sum = thresholdSize();
      for (const double number : numbers_) sum += std::abs(number);
      return largestNumber() <= 255 * unit && 4 * sum <= unit * mapping_.chip.maxCoinArrivals;
    };
    while (largestNumber() > 0 && fits(model().unit / 2)) model().unit /= 2;
  }

  /// Gives the largest weight 8 bits, if that leaves the voltage room to move.
  /// A leak bounds the voltage, so there it gets up to 11, as far as that bound stays in range.
  void roundUnit() {
    double weight = 0;
    double drive = std::abs(neuron_.bias);
    for (const Term& term : terms_) {
      if (term.effect != Term::Effect::Adds) continue;
      weight = std::max(weight, std::abs(term.weight));
      drive += std::abs(term.weight);
    }
    const double leak = result().leaks() && !tuned_ ? neuron_.decay * neuron_.currentDecay : 0;
    const double finest = leak > 0 ? drive / leak / mapping_.chip.maxThreshold : weight;
    const double voltage = std::max(thresholdSize(), largestNumber());
    const double unit = std::max({std::clamp(finest, weight / 2047, weight / 255),
                                  std::abs(neuron_.bias) / mapping_.chip.maxBias,
                                  2 * voltage / mapping_.chip.maxArrivals});
    model().unit = unit > 0 ? unit : 1;
    if (roundedCount_++ == 0) firstRounded_ = id_;
    for (const double number : numbers_) {
      const double moved = std::abs(std::remainder(number, model().unit));
      if (moved > 0) worstRounding_ = std::max(worstRounding_, moved / largestNumber());
    }
  }

  double largestNumber() const {
    double largest = 0;
    for (const double number : numbers_) largest = std::max(largest, std::abs(number));
    return largest;
  }
  double thresholdSize() const {
    const auto [low, high] = values_.threshold(id_);
    return std::isinf(high) ? 0 : std::max(std::abs(low), std::abs(high));
  }

  int64_t inUnits(double value) { return std::llround(value / model().unit); }
  Range<int64_t> inUnits(Range<double> range) { return {inUnits(range.low), inUnits(range.high)}; }

  void addDial(TunableId tunable, Field field, uint32_t index, Range<int64_t> range) {
    const RegisterId first = network_.add({field, index, range});
    mapping_.map.dials[tunable] = {source_.tunables[tunable], id_, first};
  }

  void storeWeights() {
    for (const Term& term : terms_) {
      if (term.effect != Term::Effect::Adds) continue;
      network_.synapses[term.synapse].weight = inUnits(term.weight);
      if (!term.tunable) continue;
      addDial(*term.tunable, Field::Weight, term.synapse, inUnits(values_.weight(term.synapse)));
    }
  }

  /// The bias is the part that the threshold takes over.
  void storeThreshold(double bias, Range<double> biases) {
    const auto below = [&](double threshold, double with) {
      return static_cast<int64_t>(unitsBelow(threshold, with, model().unit));
    };
    result().threshold = below(neuron_.threshold, bias);
    const auto takenOver = model().forgets ? tunableBias_ : std::nullopt;
    if (!tunableThreshold_ && !takenOver) return;
    const auto [low, high] = values_.threshold(id_);
    const RegisterId shared =
        network_.add({Field::Threshold, id_, {below(low, biases.high), below(high, biases.low)}});
    for (const std::optional<TunableId> tunable : {tunableThreshold_, takenOver}) {
      if (tunable) mapping_.map.dials[*tunable] = {source_.tunables[*tunable], id_, shared};
    }
  }

  void storeInitials(llvm::function_ref<int64_t(double)> convert) {
    result().initial = convert(initials_.front());
    if (initials_.size() == 1) return;
    std::vector<int64_t> perRun;
    for (const double initial : initials_) perRun.push_back(convert(initial));
    const auto [low, high] = std::ranges::minmax(perRun);
    if (low != high) network_.add({Field::Initial, id_, {low, high}, 0, std::move(perRun)});
  }

  Mapping& mapping_;
  ChipNetwork& network_;
  const Network& source_;
  const Parameters values_;
  std::span<const double> spikeBounds_;
  std::vector<bool> probed_;

  // The neuron at hand.
  NeuronId id_{};
  Neuron neuron_;
  llvm::SmallVector<double, 1> initials_;
  std::vector<Term> terms_;
  std::vector<double> numbers_;  ///< All that must be whole in its unit.
  std::optional<TunableId> tunableThreshold_;
  std::optional<TunableId> tunableBias_;
  bool tunableWeight_ = false;
  bool tuned_ = false;  ///< Whether its threshold, its bias or a weight is tunable.

  size_t roundedCount_ = 0;
  NeuronId firstRounded_{};
  double worstRounding_ = 0;
};

}  // namespace

void quantise(Mapping& mapping, std::span<const double> spikeBounds) {
  Quantiser(mapping, spikeBounds).run();
}

}  // namespace spk::mapping
