// The stored form of a manifest. docs/formats.md describes it.
#include "runtime/network/manifest.h"
#include "runtime/network/stored_json.h"
#include "runtime/support/limits.h"

using nlohmann::json;

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<T>& value) {
    if (!in.is_null()) value = in.get<T>();
  }
};

template <>
struct nlohmann::adl_serializer<spk::Shape> {
  static void to_json(json& out, const spk::Shape& shape) {
    out = std::vector(shape.begin(), shape.end());
  }
  static void from_json(const json& in, spk::Shape& shape) {
    for (const int64_t extent : in.get<std::vector<int64_t>>()) shape.push_back(extent);
  }
};

namespace spk {
namespace {

constexpr StoredJson kStored{"manifest", 1};

void require(bool sound, std::string_view what) { kStored.require(sound, what); }

}  // namespace

void to_json(json& out, Coding coding) { out = nameOf(coding); }
void from_json(const json& in, Coding& coding) {
  const auto named = codingNamed(in.get<std::string>());
  require(named.has_value(), "coding");
  coding = *named;
}

void to_json(json& out, const Spike& spike) { out = {spike.tick, spike.neuron}; }
void from_json(const json& in, Spike& spike) { spike = {in.at(0), in.at(1)}; }

// Taps are stored as [neuron, element, count, lag, weight], a row for each consecutive stretch.
void to_json(json& out, const Buffer<Tap>& taps) {
  out = json::array();
  for (size_t first = 0, count = 0; first < taps.size(); first += count) {
    const Tap& head = taps[first];
    for (count = 1; first + count < taps.size(); ++count) {
      const Tap& tap = taps[first + count];
      if (tap.neuron != head.neuron + count || tap.element != head.element + count) break;
      if (tap.lag != head.lag || tap.weight != head.weight) break;
    }
    out.push_back({head.neuron, head.element, count, head.lag, head.weight});
  }
}
void from_json(const json& in, Buffer<Tap>& taps) {
  for (const json& row : in) {
    const Tap head{row.at(0), row.at(1), row.at(3), row.at(4)};
    const uint32_t count = row.at(2);
    require(taps.size() + count <= kMaxNeurons, "number of taps");
    for (uint32_t i = 0; i < count; ++i) {
      taps.push_back({NeuronId{head.neuron + i}, head.element + i, head.lag, head.weight});
    }
  }
}

// NOLINTBEGIN(readability-identifier-naming): the macros name their own parameters.
NLOHMANN_JSON_SERIALIZE_ENUM(Probe::Kind, {{Probe::Kind::Times, "times"},
                                           {Probe::Kind::Count, "count"},
                                           {Probe::Kind::BinnedCount, "binned_count"},
                                           {Probe::Kind::First, "first"},
                                           {Probe::Kind::Last, "last"},
                                           {Probe::Kind::Voltage, "voltage"},
                                           {Probe::Kind::Weights, "weights"},
                                           {Probe::Kind::Signal, "signal"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column, length, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VoltageRange, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Group, name, shape, first, count, location, positions, labels,
                                   range, core, lag)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origins, groups, locations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SignalType, coding, shape, max, min, nullable, freeSteps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, name, type, first, least, trains, windowed, fixed, levels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Moment, anchor, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, kind, type, taps, synapses, clock, period, start, done,
                                   location, keeps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, ticksPerStep, runs, stopAfter, stopWhen, selfDriven,
                                   inputs, probes, origins, readouts)
// NOLINTEND(readability-identifier-naming)

namespace {

bool isTick(Tick tick) { return tick >= 0 && tick < kNever; }

void checkShape(const Shape& shape) {
  double size = 1;
  for (const int64_t extent : shape) {
    require(extent >= 0, "shape");
    size *= static_cast<double>(std::max<int64_t>(extent, 1));
  }
  require(size <= kMaxElements && shape.size() <= kMaxAxes, "shape");
}

void checkType(const SignalType& type) {
  require(type.max >= 0 && type.max <= kMaxSignalValue && isTick(type.freeSteps), "signal");
  checkShape(type.neuronShape());
}

void checkOrigins(const Origins& origins) {
  uint64_t next = 0;
  for (const Group& group : origins.groups) {
    checkShape(group.shape);
    const auto size = static_cast<size_t>(sizeOf(group.shape));
    require(group.first == next && group.count <= size, "group");
    require(group.lag >= 0 && group.lag <= std::ssize(origins.groups), "lag");
    require(group.positions.empty() || group.positions.size() == group.count, "group");
    require(group.labels.empty() || group.labels.size() == size, "group");
    for (const uint32_t position : group.positions) require(position < size, "group");
    next += group.count;
  }
  require(next <= kMaxNeurons, "number of neurons");
}

void check(const Manifest& manifest) {
  checkOrigins(manifest.origins);
  const size_t neurons = manifest.origins.neuronCount();
  const auto isOptionalNeuron = [&](NeuronId id) { return id < neurons || id == kNoNeuron; };
  const auto isMoment = [&](Moment at) { return isOptionalNeuron(at.anchor) && isTick(at.offset); };

  require(manifest.ticksPerStep >= 1 && manifest.ticksPerStep <= kFinestGrid, "time grid");
  require(manifest.runs >= 1 && manifest.runs <= kMaxRuns, "number of runs");
  require(isTick(manifest.stopAfter.value_or(0)) && isOptionalNeuron(manifest.selfDriven), "stop");
  for (const NeuronId neuron : manifest.stopWhen) require(neuron < neurons, "stop");
  for (const Input& input : manifest.inputs) {
    checkType(input.type);
    require(input.type.coding != Coding::Current && isTick(-input.least), "input");
    require(uint64_t{input.first} + input.count() <= neurons, "input");
    require(
        input.levels.size() <= 64 && input.count() % std::max<size_t>(input.levels.size(), 1) == 0,
        "levels");
    require(input.trains.size() == 1 || std::ssize(input.trains) == manifest.runs, "input");
    for (const auto& train : input.trains) {
      for (const Spike& spike : train) {
        require(isTick(spike.tick) && spike.neuron - input.first < input.count(), "input spike");
      }
    }
  }
  for (const Probe& probe : manifest.probes) {
    checkType(probe.type);
    const int64_t elements = sizeOf(probe.type.neuronShape());
    for (const Tap& tap : probe.taps) {
      require(tap.neuron < neurons && tap.element < elements && isTick(tap.lag), "tap");
    }
    require(isMoment(probe.start) && isMoment(probe.done.value_or(Moment())), "window");
    require(probe.keeps.empty() || std::ssize(probe.keeps) == elements, "probe");
    require(isOptionalNeuron(probe.clock) && isTick(probe.period), "clock");
    require(probe.kind == Probe::Kind::Signal || probe.type.coding == Coding::Undefined, "probe");
    require(probe.kind != Probe::Kind::BinnedCount || probe.clock != kNoNeuron || probe.period > 0,
            "clock");
    require(probe.kind != Probe::Kind::Weights || std::ssize(probe.synapses) == elements, "probe");
  }
}

}  // namespace

std::string Manifest::serialize() const { return kStored.write(*this); }

Manifest Manifest::parse(std::string_view text) {
  Manifest manifest = kStored.read(text, [](const json& in) { return in.get<Manifest>(); });
  check(manifest);
  return manifest;
}

}  // namespace spk
