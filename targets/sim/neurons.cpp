#include "targets/sim/neurons.h"

#include <numeric>

#include "runtime/support/error.h"

namespace spk::sim {
namespace {

constexpr size_t kFewChunks = 16;

/// Stores a voltage, unless the lane cannot hold it.
template <typename Lane>
bool encode(double value, double unit, Lane& lane) {
  if constexpr (std::is_integral_v<Lane>) {
    value /= unit;
    if (!isWholeWithin(value, kVoltageLimit<Lane>)) return false;
  }
  lane = static_cast<Lane>(value);
  return true;
}

bool subtracts(const ChunkModel& model, size_t lane) { return (model.subtracts >> lane & 1) != 0; }

/// Whether a voltage that some tick has left can change in a later one that brings no input.
bool fades(const ChunkModel& model, size_t lane) {
  if (model.currentKeep[lane] != 0) return true;
  if (model.keep[lane] == 0) return !subtracts(model, lane) && model.reset[lane] != 0;
  return model.keep[lane] != 1 || model.bias[lane] != 0;
}

/// Copies one neuron from the profile's model. Returns false if the lanes cannot run it exactly.
template <typename Lane>
bool admit(Profile<Lane>& profile, size_t lane, const Figures& figures) {
  const ChunkModel& model = *profile.model;
  const double keep = model.keep[lane];
  const double threshold = model.odds[lane] == 0 ? HUGE_VAL : model.threshold[lane];
  const auto flag = [&](uint32_t& bits, bool isSet) {
    bits = (bits & ~(uint32_t{1} << lane)) | static_cast<uint32_t>(isSet) << lane;
  };
  flag(profile.draws, model.odds[lane] > 0 && model.odds[lane] < kCertain);
  profile.leadingOdds[lane] =
      static_cast<uint16_t>(std::min(model.odds[lane], kCertain - 1) >> kTrailingBits);
  flag(profile.subtracts, subtracts(model, lane));
  flag(profile.hasCurrent, model.currentKeep[lane] != 0);
  const double bias = model.bias[lane];
  flag(profile.drivesItself,
       threshold < HUGE_VAL && (keep == 1 ? bias > 0 : bias > (1 - keep) * threshold));
  if (!encode(bias, figures.unit, profile.bias[lane]) ||
      !encode(model.reset[lane], figures.unit, profile.reset[lane])) {
    return false;
  }
  if constexpr (std::is_integral_v<Lane>) {
    using Limits = std::numeric_limits<Lane>;
    // A whole voltage is above a threshold exactly when it is above its floor.
    profile.threshold[lane] = static_cast<Lane>(
        std::clamp<double>(std::floor(threshold / figures.unit), Limits::min(), Limits::max()));
    profile.keep[lane] = keep == 1 ? -1 : 0;
    flag(profile.remembers, keep != 0 || (!subtracts(model, lane) && profile.reset[lane] != 0));
    flag(profile.isPassive,
         bias == 0 && !subtracts(model, lane) && profile.reset[lane] <= profile.threshold[lane]);
    const int64_t calm = std::min(profile.threshold[lane], kVoltageLimit<Lane>);
    profile.calm[lane] = keep == 1 ? calm + kVoltageLimit<Lane> : 0;
    const double added = std::abs(profile.bias[lane]);
    const double taken = subtracts(model, lane) ? std::abs(profile.reset[lane]) : 0;
    profile.drift = std::max(profile.drift, keep * added);
    return (keep == 0 || keep == 1) && profile.hasCurrent == 0 &&
           figures.largestSum + added + taken <= Limits::max() - kVoltageLimit<Lane>;
  } else {
    profile.threshold[lane] = threshold;
    profile.keep[lane] = keep;
    flag(profile.remembers, true);
    return true;
  }
}

}  // namespace

Neurons::Neurons(const Tables& tables, NeuronRange range, CoinOverride coins)
    : tables_(tables),
      cells_{.range = range,
             .unit = tables.figures.unit,
             .coins = std::move(coins),
             .visits = ChunkList(chunksFor(range.size()))} {
  shareModels();
  const size_t chunks = cells_.chunkCount();
  isSmall_ = chunks <= kFewChunks && !cells_.coins;
  cells_.visitedUntil.resize(chunks);
  cells_.above.resize(chunks);
  cells_.active.resize(chunks + 1);
  cells_.fired.resize((chunks + 1) * kChunk);
  if (!tables.identities.empty()) {
    cells_.identities = &tables.identities[range.first];
    cells_.tosses.resize(chunks);
  }
  for (const ChunkModel* model : models_) {
    for (size_t lane = 0; lane < kChunk; ++lane) {
      cells_.fades |= fades(*model, lane);
      if (model->currentKeep[lane] != 0) cells_.currents.resize(chunks * kChunk);
    }
  }
  for (size_t i = 0; i < range.size(); ++i) noteInitial(i, tables.initials[range.first + i]);
  chooseLanes(withWeightType(tables.figures.weightType, [](auto zero) { return sizeof zero; }));
}

void Neurons::shareModels() {
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> profileOfModel(tables_.models.size(), kUnused);
  const auto [first, end] = cells_.range;
  for (const uint32_t model :
       tables_.modelOfChunk.subspan(first / kChunk, chunksFor(end - first))) {
    if (profileOfModel[model] == kUnused) {
      profileOfModel[model] = models_.size();
      models_.push_back(&tables_.models[model]);
    }
    cells_.profileOfChunk.push_back(profileOfModel[model]);
  }
}

void Neurons::chooseLanes(size_t leastWidth) {
  if (leastWidth <= sizeof(int16_t) && tryLanes<int16_t>()) return;
  if (leastWidth <= sizeof(int32_t) && tryLanes<int32_t>()) return;
  tryLanes<double>();
}

template <typename Lane>
bool Neurons::tryLanes() {
  Lanes<Lane> lanes;
  lanes.profiles.reserve(models_.size());
  for (const ChunkModel* model : models_) {
    Profile<Lane>& profile = lanes.profiles.emplace_back(Profile<Lane>{.model = model});
    for (size_t lane = 0; lane < kChunk; ++lane) {
      if (!admit(profile, lane, tables_.figures)) return false;
    }
  }
  lanes.initials.assign(cells_.chunkCount() * kChunk, 0);
  for (size_t i = 0;
       const double initial : tables_.initials.subspan(cells_.range.first, cells_.range.size())) {
    if (initial != 0 && !encode(initial, cells_.unit, lanes.initials[i])) return false;
    ++i;
  }
  lanes.voltages = lanes.initials;
  const size_t stored = std::visit([](const auto& old) { return old.voltages.size(); }, lanes_);
  for (size_t i = 0; i < stored; ++i) {
    if (!encode(storedVoltage(i), cells_.unit, lanes.voltages[i])) return false;
  }
  restlessChunks_ =
      std::count_if(cells_.profileOfChunk.begin(), cells_.profileOfChunk.end(),
                    [&](uint32_t profile) { return lanes.profiles[profile].drivesItself != 0; });
  lanes_ = std::move(lanes);
  isClassified_ = false;
  return true;
}

void Neurons::classify() {
  std::vector<Stretch>& stretches = cells_.stretches;
  stretches.clear();
  allPassive_ = cells_.allPlain = true;
  uint32_t length = 0;
  const auto include = [&](uint32_t chunk, const auto& lanes) {
    const uint32_t index = cells_.profileOfChunk[chunk];
    const auto& profile = lanes.profiles[index];
    cells_.allPlain &= profile.isPlain();
    allPassive_ &= profile.isPlain() && profile.isPassive == UINT32_MAX;
    const uint32_t step = chunk == 0 ? UINT32_MAX : index - cells_.profileOfChunk[chunk - 1];
    if (step <= 1 && stretches.back().dynamics == profile.dynamics() &&
        (length == 1 || step == stretches.back().profileStep)) {
      stretches.back() = {chunk + 1, stretches.back().firstProfile, step, profile.dynamics()};
      ++length;
    } else {
      stretches.push_back({chunk + 1, index, 0, profile.dynamics()});
      length = 1;
    }
  };
  std::visit(
      [&](const auto& lanes) {
        for (uint32_t chunk = 0; chunk < cells_.chunkCount(); ++chunk) include(chunk, lanes);
      },
      lanes_);
  isClassified_ = true;
}

size_t Neurons::laneWidth() const {
  return std::visit([]<typename Lane>(const Lanes<Lane>&) { return sizeof(Lane); }, lanes_);
}

double Neurons::storedVoltage(size_t index) const {
  return std::visit(
      [&]<typename Lane>(const Lanes<Lane>& lanes) {
        return lanes.voltages[index] * (std::is_integral_v<Lane> ? cells_.unit : 1);
      },
      lanes_);
}

void Neurons::reset(const RunKey& key) {
  cells_.roundKeys = roundKeysOf(drawKeyOf(key));
  std::ranges::fill(cells_.tosses, std::array<Tosses, 2>());
  cells_.sweptUntil = 0;
  std::fill(cells_.visitedUntil.begin(), cells_.visitedUntil.end(), 0);
  std::fill(cells_.currents.begin(), cells_.currents.end(), 0);
  std::visit([](auto& lanes) { std::ranges::copy(lanes.initials, lanes.voltages.data()); }, lanes_);
  visitsAreKnown_ = false;

  const size_t varied = tables_.variedNeurons.size();
  if (varied > 0 && static_cast<size_t>(key.index) >= tables_.variedInitials.size() / varied) {
    throw Error(Fault::Run, "the network has no initial voltages for run {}", key.index);
  }
  for (size_t i = 0; i < varied; ++i) {
    const NeuronId neuron = tables_.variedNeurons[i];
    if (!cells_.range.contains(neuron)) continue;
    setInitial(neuron - cells_.range.first, tables_.variedInitials[key.index * varied + i]);
  }
}

void Neurons::save(MachineState& state) {
  const auto [first, end] = cells_.range;
  for (uint32_t id = first; id < end; ++id) {
    state.voltages[id] = voltage(NeuronId{id}, state.now);
    const size_t index = id - first;
    const ChunkModel& model = *models_[cells_.profileOfChunk[index / kChunk]];
    if (model.currentKeep[index % kChunk] != 0) state.currents[id] = cells_.currents[index] + 0.0;
  }
}

void Neurons::restore(const MachineState& state) {
  const auto [first, end] = cells_.range;
  for (uint32_t id = first; id < end; ++id) setInitial(id - first, state.voltages[id]);
  if (!cells_.currents.empty())
    std::copy_n(&state.currents[first], end - first, cells_.currents.begin());
  cells_.sweptUntil = state.now;
}

void Neurons::setInitial(size_t index, double value) {
  const auto store = [&](auto& lanes) { return encode(value, cells_.unit, lanes.voltages[index]); };
  while (!std::visit(store, lanes_)) widen();
  noteInitial(index, value);
}

void Neurons::noteInitial(size_t index, double value) {
  if (value == 0) return;
  cells_.fades |= models_[cells_.profileOfChunk[index / kChunk]]->keep[index % kChunk] != 1;
}

std::span<const uint32_t> Neurons::listAll() {
  ChunkList& list = cells_.visits;
  list.size = cells_.chunkCount();
  std::iota(list.chunks.data(), list.chunks.data() + list.size, 0);
  visitsAreKnown_ = false;
  return {list.chunks.data(), list.size};
}

void Neurons::findAwake() {
  listAll();
  std::visit(
      [&]<typename Lane>(Lanes<Lane>& lanes) {
        std::get<Routines<Lane>>(routines_).dropSleepers(cells_, lanes);
      },
      lanes_);
  visitsAreKnown_ = true;
}

void Neurons::catchUp(std::span<const uint32_t> chunks, Tick now) {
  const auto run = [&]<typename Lane>(Lanes<Lane>& lanes) {
    return std::get<Routines<Lane>>(routines_).catchUp(cells_, lanes, chunks, now);
  };
  while (cells_.fades && !std::visit(run, lanes_)) widen();
}

double Neurons::voltage(NeuronId neuron, Tick now) {
  const uint32_t index = neuron - cells_.range.first;
  catchUp(std::array{index / kChunk}, now);
  return storedVoltage(index) + 0.0;  // Integers have no -0, so doubles show none either.
}

ChunkModel& Neurons::ownModel(uint32_t chunk) {
  uint32_t& profile = cells_.profileOfChunk[chunk];
  const size_t shared = models_.size() - tunedModels_.size();
  if (profile < shared) {
    models_.push_back(&tunedModels_.emplace_back(*models_[profile]));
    std::visit(
        [&](auto& lanes) {
          lanes.profiles.push_back(lanes.profiles[profile]);
          lanes.profiles.back().model = models_.back();
        },
        lanes_);
    profile = models_.size() - 1;
  }
  return tunedModels_[profile - shared];
}

void Neurons::tune(NeuronId neuron, Tunable::Field field, double value, Tick now) {
  const uint32_t chunk = (neuron - cells_.range.first) / kChunk;
  const size_t lane = neuron % kChunk;
  catchUp(std::array{chunk}, now);
  ChunkModel& model = ownModel(chunk);
  if (field == Tunable::Field::Threshold) model.threshold[lane] = value;
  if (field == Tunable::Field::Bias) model.bias[lane] = value;
  if (field == Tunable::Field::Probability) {
    model.odds[lane] = oddsOf(value);
    cells_.tosses[chunk] = {};
  }

  const auto update = [&](auto& lanes) {
    return admit(lanes.profiles[cells_.profileOfChunk[chunk]], lane, tables_.figures);
  };
  if (!std::visit(update, lanes_)) widen();
  if (!cells_.fades && fades(model, lane)) {
    cells_.fades = true;
    cells_.sweptUntil = now;
  }
  visitsAreKnown_ = isClassified_ = false;
}

}  // namespace spk::sim
