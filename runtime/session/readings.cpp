#include "runtime/session/readings.h"

#include <algorithm>
#include <numeric>

#include "runtime/support/archive.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

/// The recorder's log, by neuron. A loaded network is read at each step, so this spans only the
/// neurons from the lowest in the log to the highest.
class Trains {
 public:
  explicit Trains(const Buffer<Spike>& log) {
    if (log.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(log, {}, &Spike::neuron);
    first_ = lowest.neuron;
    starts_.assign(highest.neuron - first_ + 3, 0);
    for (const Spike& spike : log) ++starts_[spike.neuron - first_ + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ticks_.resize(log.size());
    for (const Spike& spike : log) ticks_[starts_[spike.neuron - first_ + 1]++] = spike.tick;
  }

  std::span<const Tick> of(NeuronId neuron) const {
    const size_t place = neuron - first_;
    if (neuron < first_ || place + 1 >= starts_.size()) return {};
    return {ticks_.data() + starts_[place], ticks_.data() + starts_[place + 1]};
  }

 private:
  size_t first_ = 0;
  Buffer<size_t> starts_;
  Buffer<Tick> ticks_;
};

class Reader {
 public:
  Reader(const Manifest& manifest, const Recorder& recorder, Machine* machine, Horizon horizon)
      : manifest_(manifest),
        recorder_(recorder),
        machine_(machine),
        horizon_(horizon),
        trains_(recorder.log()) {}

  Reading read(const Probe& probe) {
    switch (probe.kind) {
      case Probe::Kind::Times: return times(probe);
      case Probe::Kind::Count: return counts(probe);
      case Probe::Kind::BinnedCount: return binnedCounts(probe);
      case Probe::Kind::First:
      case Probe::Kind::Last: return extremes(probe);
      case Probe::Kind::Voltage: return voltages(probe);
      case Probe::Kind::Weights: return weights(probe);
      case Probe::Kind::Signal: return signal(probe);
    }
    return {};
  }

 private:
  static Reading filled(const Shape& shape, int64_t value) {
    return {shape, Buffer<int64_t>(sizeOf(shape), value)};
  }

  Reading times(const Probe& probe) const {
    Reading reading{.shape = probe.type.shape, .starts = {0}};
    auto tap = probe.taps.begin();
    for (int64_t element = 0; element < sizeOf(reading.shape); ++element) {
      for (; tap != probe.taps.end() && tap->element == element; ++tap) {
        for (const Tick tick : trains_.of(tap->neuron)) reading.integers.push_back(tick + tap->lag);
      }
      const std::span ticks = std::span(reading.integers).subspan(reading.starts.back());
      if (!std::ranges::is_sorted(ticks)) std::ranges::sort(ticks);
      reading.starts.push_back(reading.integers.size());
    }
    return reading;
  }

  Reading counts(const Probe& probe) const {
    Reading reading = filled(probe.type.shape, 0);
    for (const Tap& tap : probe.taps) reading.integers[tap.element] += recorder_.count(tap.neuron);
    return reading;
  }

  Reading binnedCounts(const Probe& probe) const {
    const Recorder::Bins& bins = recorder_.binsOf(probe);
    const int64_t total =
        probe.clock == kNoNeuron ? (horizon_.end + probe.period - 1) / probe.period : bins.opened;
    Shape shape = probe.type.shape;
    if (total > kMaxElements / std::max<int64_t>(1, sizeOf(shape))) {
      throw Error(Fault::Limit, "{} bins for each neuron pass the limit of {} elements", total,
                  kMaxElements)
          .at(manifest_.origins[probe.location]);
    }
    shape.push_back(total);
    Reading reading = filled(shape, 0);
    const size_t taps = probe.taps.size();
    for (size_t i = 0; i < taps; ++i) {
      const Tap& tap = probe.taps[i];
      for (int64_t bin = 0; bin < std::min(bins.opened, total); ++bin) {
        const int64_t atEnd =
            bin + 1 < bins.opened ? bins.counts[(bin + 1) * taps + i] : recorder_.count(tap.neuron);
        reading.integers[tap.element * total + bin] += atEnd - bins.counts[bin * taps + i];
      }
    }
    return reading;
  }

  Reading extremes(const Probe& probe) const {
    Reading reading = filled(probe.type.shape, kNullInteger);
    const bool first = probe.kind == Probe::Kind::First;
    for (const Tap& tap : probe.taps) {
      const Tick tick = first ? recorder_.first(tap.neuron) : recorder_.last(tap.neuron);
      int64_t& best = reading.integers[tap.element];
      if (tick != kNever && (best == kNullInteger || (tick + tap.lag < best) == first)) {
        best = tick + tap.lag;
      }
    }
    return reading;
  }

  Reading voltages(const Probe& probe) {
    Reading reading{.shape = probe.type.shape, .reals = std::vector(sizeOf(probe.type.shape), 0.0)};
    // Adding 0 turns the -0 that full decay leaves into 0.
    for (const Tap& tap : probe.taps)
      reading.reals[tap.element] = machine_->voltage(tap.neuron) + 0.0;
    return reading;
  }

  Reading weights(const Probe& probe) {
    Reading reading{probe.type.shape};
    for (const SynapseId synapse : probe.synapses)
      reading.reals.push_back(machine_->weight(synapse));
    return reading;
  }

  /// Calls `visit(tap, step)` for each spike in the window.
  void forEachSpike(const Probe& probe, auto visit) const {
    const Tick start = recorder_.tickOf(probe.start);
    const Tick end = recorder_.windowEnd(probe);
    const bool onlyFirst = Recorder::needsOnlyFirstSpikes(probe);
    for (const Tap& tap : probe.taps) {
      const Tick first = onlyFirst ? recorder_.first(tap.neuron) : kNever;
      for (const Tick sent : onlyFirst ? std::span(&first, 1) : trains_.of(tap.neuron)) {
        const Tick tick = sent + tap.lag;
        if (tick >= start && tick < end) visit(tap, (tick - start) / manifest_.ticksPerStep);
      }
    }
  }

  Reading signal(const Probe& probe) const {
    const SignalType& type = probe.type;
    if (recorder_.tickOf(probe.start) == kNever) return {.cutShort = true};
    if (!probe.keeps.empty()) return series(probe);
    Reading reading = !isNumeric(type.coding)          ? pattern(probe)
                      : type.coding == Coding::Current ? currents(probe)
                                                       : numbers(probe);
    const bool ended = horizon_.silent || recorder_.windowEnd(probe) <= horizon_.end;
    const bool allKnown =
        carriesNull(type.coding) &&
        std::ranges::find(reading.integers, kNullInteger) == reading.integers.end();
    return ended || allKnown ? std::move(reading) : Reading{.cutShort = true};
  }

  Reading numbers(const Probe& probe) const {
    Reading reading = filled(probe.type.shape, probe.type.silence());
    const auto lanes = static_cast<uint32_t>(probe.type.lanes());
    forEachSpike(probe, [&](const Tap& tap, int64_t step) {
      int64_t& value = reading.integers[tap.element / lanes];
      value = probe.type.decode(value, {tap.element % lanes, step});
    });
    return reading;
  }

  Reading currents(const Probe& probe) const {
    Reading reading{.shape = probe.type.shape, .reals = std::vector(sizeOf(probe.type.shape), 0.0)};
    forEachSpike(probe, [&](const Tap& tap, int64_t) { reading.reals[tap.element] += tap.weight; });
    return reading;
  }

  int64_t stepsUntil(Tick end, const Probe& signal) const {
    const Tick length = std::max<Tick>(0, end - recorder_.tickOf(signal.start));
    return (length + manifest_.ticksPerStep - 1) / manifest_.ticksPerStep;
  }

  /// A row for each step. A window too long for any run ends with the run.
  Reading series(const Probe& probe) const {
    const Tick end = probe.type.freeSteps < kNever - 1 ? recorder_.windowEnd(probe) : horizon_.end;
    if (end > horizon_.end && !horizon_.silent) return {.cutShort = true};
    const int64_t steps = stepsUntil(end, probe);
    const int64_t width = std::ssize(probe.keeps);
    if (steps > kMaxElements / width) {
      throw Error(Fault::Limit, "{} steps of {} values pass the limit of {} elements", steps, width,
                  kMaxElements)
          .at(manifest_.origins[probe.location]);
    }
    Reading reading{.shape = probe.type.neuronShape(), .reals = std::vector(steps * width, 0.0)};
    reading.shape.insert(reading.shape.begin(), steps);
    std::vector<double>& values = reading.reals;
    forEachSpike(probe, [&](const Tap& tap, int64_t step) {
      if (step < steps) values[step * width + tap.element] += tap.weight;
    });
    for (const size_t stage : {0, 1}) {
      for (int64_t i = width; i < steps * width; ++i)
        values[i] += probe.keeps[i % width][stage] * values[i - width];
    }
    return reading;
  }

  /// A bit for each neuron and step. An open window that never closed ends with the run.
  Reading pattern(const Probe& probe) const {
    const Tick end = probe.done && recorder_.tickOf(*probe.done) == kNever
                         ? std::min(horizon_.end, recorder_.windowEnd(probe))
                         : recorder_.windowEnd(probe);
    const int64_t steps = stepsUntil(end, probe);
    Shape shape = probe.type.shape;
    if (steps > kMaxElements / std::max<int64_t>(1, sizeOf(shape))) {
      throw Error(Fault::Limit, "a raster of {} steps is too long to show", steps)
          .at(manifest_.origins[probe.location])
          .help("observe it with times(…)");
    }
    shape.push_back(steps);
    Reading reading = filled(shape, 0);
    forEachSpike(probe, [&](const Tap& tap, int64_t step) {
      if (step < steps) reading.integers[tap.element * steps + step] = 1;
    });
    return reading;
  }

  const Manifest& manifest_;
  const Recorder& recorder_;
  Machine* machine_;
  Horizon horizon_;
  Trains trains_;
};

bool couldBeReadingOf(const Reading& reading, const Probe& probe) {
  using Kind = Probe::Kind;
  const bool isSignal = probe.kind == Kind::Signal;
  if (reading.cutShort) return isSignal;
  Shape shape = probe.type.shape;
  const auto lengthOfAxis = [&](size_t axis) {
    return axis < reading.shape.size() ? std::clamp<int64_t>(reading.shape[axis], 0, kMaxElements)
                                       : 0;
  };
  if (!probe.keeps.empty()) {
    shape = probe.type.neuronShape();
    shape.insert(shape.begin(), lengthOfAxis(0));
  } else if (probe.kind == Kind::BinnedCount || (isSignal && !isNumeric(probe.type.coding))) {
    shape.push_back(lengthOfAxis(shape.size()));
  }
  if (reading.shape != shape) return false;
  const size_t size = sizeOf(shape);
  const auto& starts = reading.starts;
  if (probe.kind == Kind::Times) {
    return starts.size() == size + 1 && std::ranges::is_sorted(starts) &&
           starts.back() == reading.integers.size();
  }
  const bool isReal = probe.kind == Kind::Voltage || probe.kind == Kind::Weights ||
                      !probe.keeps.empty() || (isSignal && probe.type.coding == Coding::Current);
  return starts.empty() && reading.reals.size() == (isReal ? size : 0) &&
         reading.integers.size() == (isReal ? 0 : size);
}

}  // namespace

void transfer(Archive& archive, Reading& reading) {
  archive(reading.shape, reading.integers, reading.reals, reading.starts, reading.cutShort);
}

bool couldBeReadingsOf(std::span<const Reading> readings, const Manifest& manifest) {
  return std::ranges::equal(readings, manifest.probes, couldBeReadingOf);
}

std::vector<Reading> readProbes(const Manifest& manifest, const Recorder& recorder,
                                Machine* machine, Horizon horizon) {
  Reader reader(manifest, recorder, machine, horizon);
  std::vector<Reading> readings;
  readings.reserve(manifest.probes.size());
  for (const Probe& probe : manifest.probes) readings.push_back(reader.read(probe));
  return readings;
}

}  // namespace spk
