#include "compiler/debug/signal_monitor.h"

#include <algorithm>

#include "compiler/debug/patterns.h"
#include "compiler/results/results.h"
#include "compiler/values/printing.h"

namespace spk {
namespace {

constexpr int64_t kItemsShown = 32;

Manifest watching(const Manifest& program, std::vector<InnerSignal>& signals) {
  Manifest manifest{.ticksPerStep = program.ticksPerStep, .origins = program.origins};
  for (InnerSignal& signal : signals) {
    Probe times{.kind = Probe::Kind::Times,
                .type = {.shape = signal.probe.type.neuronShape()},
                .taps = signal.probe.taps};
    manifest.probes.push_back(std::move(signal.probe));
    manifest.probes.push_back(std::move(times));
  }
  return manifest;
}

}  // namespace

SignalMonitor::SignalMonitor(const Manifest& manifest, std::vector<InnerSignal> signals, Mode mode)
    : mode_(mode), manifest_(watching(manifest, signals)), recorder_(manifest_) {
  for (InnerSignal& signal : signals) names_.push_back(std::move(signal.name));
}

std::vector<std::string> SignalMonitor::describe(std::string_view pattern) const {
  std::vector<Reading> readings = readProbes(manifest_, recorder_, nullptr, {end_});
  std::vector<std::string> lines;
  for (size_t i = 0; i < names_.size(); ++i) {
    if (!picks(pattern, names_[i])) continue;
    const Probe& signal = manifest_.probes[2 * i];
    Reading& reading = readings[2 * i];
    const Tick start = recorder_.tickOf(signal.start);
    lines.push_back(fmt::format(
        "{} {}  ({}, {})", names_[i],
        reading.cutShort
            ? "is not complete"
            : "= " + toText(valueOf(reading, signal, manifest_.ticksPerStep), kItemsShown),
        signal.type.describe(),
        start == kNever ? "not started" : "from step " + stepText(start, manifest_.ticksPerStep)));
  }
  return lines;
}

void SignalMonitor::onEnd(Tick end) {
  end_ = end;
  if (mode_ != Mode::Checks) return;
  const std::vector<Reading> readings = readProbes(manifest_, recorder_, nullptr, {end_});
  std::optional<Breach> first;
  size_t culprit = 0;
  // Inner bricks come later, and are to blame for what they pass out.
  for (size_t i = 0; i < names_.size(); ++i) {
    std::optional<Breach> breach = firstBreach(manifest_.probes[2 * i], readings[2 * i + 1]);
    if (!breach || (first && first->tick < breach->tick)) continue;
    first = std::move(breach);
    culprit = i;
  }
  if (!first) return;
  const Probe& signal = manifest_.probes[2 * culprit];
  throw Error(Fault::Coding, "'{}{}' breaks its coding, {}: {}", names_[culprit],
              formatIndex(signal.type.shape, first->value), signal.type.describe(), first->what)
      .at(manifest_.origins[signal.location]);
}

std::optional<SignalMonitor::Breach> SignalMonitor::firstBreach(const Probe& signal,
                                                                const Reading& times) const {
  const int64_t lanes = signal.type.lanes();
  std::optional<Breach> first;
  std::vector<Seen> spikes;
  for (int64_t value = 0; value < sizeOf(signal.type.shape); ++value) {
    spikes.clear();
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const size_t element = value * lanes + lane;
      for (size_t i = times.starts[element]; i < times.starts[element + 1]; ++i)
        spikes.push_back({times.integers[i], lane});
    }
    std::ranges::sort(spikes);
    std::optional<Breach> breach = breachIn(signal, value, spikes);
    if (breach && (!first || breach->tick < first->tick)) first = std::move(breach);
  }
  return first;
}

std::optional<SignalMonitor::Breach> SignalMonitor::breachIn(
    const Probe& signal, int64_t value, const std::vector<Seen>& spikes) const {
  const SignalType& type = signal.type;
  const Tick start = recorder_.tickOf(signal.start);
  const Tick end = recorder_.windowEnd(signal);
  const auto step = [&](Tick tick) { return stepText(tick, manifest_.ticksPerStep); };
  if (type.coding == Coding::Undefined) return std::nullopt;

  int64_t number = type.silence();
  for (const Seen& spike : spikes) {
    // It was still on its way when the run ended, and so was the start of its window.
    if (start == kNever && spike.tick >= end_) break;
    if (spike.tick < start || spike.tick >= end) {
      return Breach{
          spike.tick, value,
          fmt::format("a spike at step {} is {}", step(spike.tick),
                      spike.tick >= end ? "after its window, which ends at step " + step(end - 1)
                      : start == kNever
                          ? "before its window starts"
                          : "before its window, which starts at step " + step(start))};
    }
    if (carriesNull(type.coding) && &spike != spikes.data()) {
      return Breach{spike.tick, value,
                    fmt::format("it has two spikes, at steps {} and {}", step(spikes.front().tick),
                                step(spike.tick))};
    }
    number = type.decode(number, {spike.lane, (spike.tick - start) / manifest_.ticksPerStep});
  }
  if (!isNumeric(type.coding) || type.coding == Coding::Current || end > end_) return std::nullopt;
  if (number == kNullInteger && !type.nullable)
    return Breach{end, value, "it has no spike, and may not be null"};
  if (number > type.max) return Breach{end, value, fmt::format("it says {}", number)};
  if ((type.coding == Coding::UnaryL || type.coding == Coding::UnaryB) && number > 0) {
    const Tick expected =
        start + (type.coding == Coding::UnaryL ? 0 : type.max - number) * manifest_.ticksPerStep;
    const Tick last = expected + (number - 1) * manifest_.ticksPerStep;
    if (spikes.front().tick != expected || spikes.back().tick != last) {
      return Breach{end, value,
                    fmt::format("its {} spikes are not those of steps {} to {}", number,
                                step(expected), step(last))};
    }
  }
  return std::nullopt;
}

}  // namespace spk
