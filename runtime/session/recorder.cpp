#include "runtime/session/recorder.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "runtime/support/archive.h"
#include "runtime/support/limits.h"

namespace spk {

Recorder::Recorder(const Manifest& manifest) : manifest_(manifest) {
  for (const Probe& probe : manifest.probes) prepareFor(probe);
}

bool Recorder::needsOnlyFirstSpikes(const Probe& signal) {
  const auto lags = [&](const Tap& tap) { return tap.lag != signal.start.offset; };
  return carriesNull(signal.type.coding) && signal.start.anchor == kNoNeuron &&
         std::ranges::none_of(signal.taps, lags);
}

void Recorder::prepareFor(const Probe& probe) {
  const size_t neurons = manifest_.origins.neuronCount();
  switch (probe.kind) {
    case Probe::Kind::BinnedCount: bins_.push_back({&probe}); [[fallthrough]];
    case Probe::Kind::Count: lateCounts_.resize(neurons); return counts_.resize(neurons);
    case Probe::Kind::First: return first_.resize(neurons);
    case Probe::Kind::Last: return last_.resize(neurons);
    case Probe::Kind::Signal:
      give(probe.start.anchor, kAnchors);
      if (probe.done) give(probe.done->anchor, kAnchors);
      if (needsOnlyFirstSpikes(probe)) return first_.resize(neurons);
      [[fallthrough]];
    case Probe::Kind::Times:
      for (const Tap& tap : probe.taps) give(tap.neuron, kLogged);
      return;
    case Probe::Kind::Voltage:
    case Probe::Kind::Weights: return;
  }
}

void Recorder::give(NeuronId neuron, Role role) {
  if (neuron == kNoNeuron) return;
  roles_.resize(manifest_.origins.neuronCount(), 0);
  roles_[neuron] |= role;
}

void Recorder::stopAt(std::span<const NeuronId> neurons, bool stops) {
  for (const NeuronId neuron : neurons) {
    give(neuron, kStops);
    if (!stops) roles_[neuron] ^= kStops;
  }
}

void Recorder::clear() {
  std::ranges::fill(counts_, 0);
  std::ranges::fill(lateCounts_, 0);
  std::ranges::fill(first_, kNever);
  std::ranges::fill(last_, kNever);
  log_.clear();
  for (Bins& bins : bins_) bins = {bins.probe};
  anchorTicks_.clear();
  updateCompletion();
}

void transfer(Archive& archive, Spike& spike) { archive(spike.tick, spike.neuron); }

void Recorder::transfer(Archive& archive, Tick now) {
  const auto sizes = [&] { return std::tuple(counts_.size(), first_.size(), last_.size()); };
  const auto needed = sizes();
  for (size_t i = 0; i < counts_.size(); ++i) counts_[i] += std::exchange(lateCounts_[i], 0);
  archive(counts_, first_, last_, log_, anchorTicks_);
  for (Bins& bins : bins_) archive(bins.opened, bins.counts);
  if (!archive.reads()) return;

  using std::ranges::all_of;
  const auto isPast = [&](Tick tick) { return tick >= 0 && tick < now; };
  const auto isPastOrNever = [&](Tick tick) { return isPast(tick) || tick == kNever; };
  const auto isCount = [&](int64_t count) { return count >= 0 && count <= now; };
  const auto isSpike = [&](Spike spike) {
    return isPast(spike.tick) && spike.neuron < roles_.size();
  };
  const auto areBins = [&](const Bins& bins) {
    return bins.opened >= 0 && bins.opened <= kMaxElements && all_of(bins.counts, isCount) &&
           bins.counts.size() == bins.opened * bins.probe->taps.size();
  };
  requireIntact(sizes() == needed && all_of(counts_, isCount) && all_of(first_, isPastOrNever) &&
                    all_of(last_, isPastOrNever) && all_of(log_, isSpike) &&
                    all_of(anchorTicks_, isPast, [](auto& entry) { return entry.second; }) &&
                    all_of(bins_, areBins),
                "its recording does not fit the program");
  updateCompletion();
}

bool Recorder::record(Tick tick, std::span<const NeuronId> neurons) {
  if (!counts_.empty()) {
    tally(neurons);
    const auto isDue = [&](const Bins& bins) { return binsDue(*bins.probe, tick) > bins.opened; };
    if (std::ranges::any_of(bins_, isDue)) openBins(tick, neurons);
  }
  if (!first_.empty()) {
    for (const NeuronId neuron : neurons) first_[neuron] = std::min(first_[neuron], tick);
  }
  if (!last_.empty()) {
    for (const NeuronId neuron : neurons) last_[neuron] = tick;
  }
  if (roles_.empty()) return false;

  uint8_t seen = 0;
  const size_t anchors = anchorTicks_.size();
  for (const NeuronId neuron : neurons) {
    const uint8_t roles = roles_[neuron];
    seen |= roles;
    if (roles & kLogged) log_.push_back({tick, neuron});
    if (roles & kAnchors) anchorTicks_.try_emplace(neuron, tick);
  }
  if (anchorTicks_.size() != anchors) updateCompletion();
  return (seen & kStops) != 0;
}

inline void Recorder::tally(std::span<const NeuronId> neurons) {
  for (uint8_t* const late = lateCounts_.data(); const NeuronId neuron : neurons) {
    if (++late[neuron] == 0) [[unlikely]] {
      counts_[neuron] += UINT8_MAX + 1;
    }
  }
}

inline int64_t Recorder::binsDue(const Probe& probe, Tick tick) const {
  return probe.clock == kNoNeuron ? tick / probe.period + 1 : count(probe.clock);
}

/// The tick's spikes are counted already, but belong to the last of the new bins.
[[gnu::noinline]] void Recorder::openBins(Tick tick, std::span<const NeuronId> neurons) {
  llvm::SmallVector<int64_t> due;
  for (const Bins& bins : bins_) due.push_back(binsDue(*bins.probe, tick));
  for (const NeuronId neuron : neurons) --counts_[neuron];
  for (auto [bins, opening] : llvm::zip(bins_, due)) {
    const Probe& probe = *bins.probe;
    if (opening > kMaxElements / std::max<int64_t>(1, std::ssize(probe.taps))) {
      throw Error(Fault::Limit, "these counts pass the limit of {} elements", kMaxElements)
          .at(manifest_.origins[probe.location]);
    }
    for (; bins.opened < opening; ++bins.opened) {
      for (const Tap& tap : probe.taps) bins.counts.push_back(count(tap.neuron));
    }
  }
  for (const NeuronId neuron : neurons) ++counts_[neuron];
}

const Recorder::Bins& Recorder::binsOf(const Probe& probe) const {
  return *std::ranges::lower_bound(bins_, &probe, {}, &Bins::probe);
}

Tick Recorder::tickOf(const Moment& moment) const {
  if (moment.anchor == kNoNeuron) return moment.offset;
  const auto fired = anchorTicks_.find(moment.anchor);
  return fired == anchorTicks_.end() ? kNever : std::min(fired->second + moment.offset, kNever);
}

Tick Recorder::windowEnd(const Probe& signal) const {
  const Tick start = tickOf(signal.start);
  const Tick length = ticksIn(signal.type.steps() - 1, manifest_.ticksPerStep);
  const Tick last = length < kNever - start ? start + length : kNever;
  return std::min({last, signal.done ? tickOf(*signal.done) : kNever, kNever - 1}) + 1;
}

void Recorder::updateCompletion() {
  completion_ = manifest_.probes.empty() ? kNever : 0;
  for (const Probe& probe : manifest_.probes) {
    completion_ =
        std::max(completion_, probe.kind == Probe::Kind::Signal ? windowEnd(probe) : kNever);
  }
}

}  // namespace spk
