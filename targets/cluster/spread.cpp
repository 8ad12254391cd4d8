#include "targets/cluster/spread.h"

#include "runtime/session/ledger.h"
#include "targets/cluster/scatter.h"
#include "targets/cluster/spread_machine.h"

namespace spk::cluster {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Whether a stop neuron can end the run at a tick whose voltages or weights are wanted.
bool readsStateAtStop(const Manifest& manifest) {
  return !manifest.stopWhen.empty() && std::ranges::any_of(manifest.probes, [](const Probe& probe) {
    return probe.kind == Probe::Kind::Voltage || probe.kind == Probe::Kind::Weights;
  });
}

/// A simulator's image whose one machine runs on all ranks.
class SpreadImage final : public Image {
 public:
  SpreadImage(const Image& whole, Team& team, Console& console)
      : whole_(whole),
        tables_(*sim::tablesOf(whole)),
        team_(team),
        division_(tables_, chooseRanks(tables_, team.size(), console), team.size()) {
    scatter(tables_, division_, team, console);
  }

  const Manifest& manifest() const override { return whole_.manifest(); }
  ImageSummary summary() const override { return whole_.summary(); }
  void write(const std::filesystem::path& path) const override { whole_.write(path); }
  std::unique_ptr<Machine> boot(int /*threads*/) const override {
    return spreadMachine(tables_, division_, team_, readsStateAtStop(manifest()), traffic_);
  }

  std::string describe() const {
    const double steps = std::max(traffic_.ticks / manifest().ticksPerStep, 1.0);
    const auto perStep = [&](uint64_t total) { return static_cast<double>(total) / steps; };
    return fmt::format(
        "{} ranks, the largest with {} synapses; {} exchanges; {:.2f} messages and {:.0f} bytes "
        "for each step",
        team_.size(), std::ranges::max(division_.synapses), traffic_.exchanges,
        perStep(traffic_.messages), perStep(traffic_.bytes));
  }

 private:
  const Image& whole_;
  const sim::Tables& tables_;
  Team& team_;
  Division division_;
  mutable Traffic traffic_;
};

Batch spreadNetwork(Team& team, const Image& image, BatchPlan plan, Console& console) {
  const SpreadImage spread(image, team, console);
  plan.threads = 1;  // One run at a time. Each part has threads of its own.
  Batch batch = runBatch(spread, plan, console);
  console.print(spread.describe());
  return batch;
}

/// Hands out runs in rounds, which grow until they take long enough to hide the wait between them.
Batch spreadRuns(Team& team, const Image& image, const BatchPlan& plan, Console& console) {
  constexpr auto kRound = 250ms;
  team.own().assign({&image, plan, &console});
  Ledger ledger(plan, image.manifest());
  const auto start = Clock::now();
  std::vector<RunRange> ranges(team.size());
  // A run for each thread: one run seldom keeps several busy.
  for (int64_t share = team.own().threads(), done = 0; !console.interrupted();) {
    const int64_t fair = std::max<int64_t>((ledger.size() - done) / team.size(), 1);
    for (RunRange& range : ranges) range = ledger.take(std::min(share, fair));
    if (ranges.front().size() == 0) break;
    console.progress("runs", ranges.front().first, ledger.size());
    done = ranges.back().end;
    const auto roundStart = Clock::now();
    const auto replies = team.ask([&](int rank) {
      return Runs{ranges[rank], team.own().fingerprint()};
    });
    if (Clock::now() - roundStart < kRound) share = std::min(2 * share, ledger.size());

    // Only rank 0 heeds an interrupt, and its last run may then be cut short.
    for (int rank = console.interrupted() ? 1 : 0; rank < team.size(); ++rank) {
      RunResults results;
      unpack(replies[rank], results);
      if (!results.failure.empty()) {
        // Runs are deterministic, so a fault in the program shows here too, with its place.
        BatchPlan again = plan;
        again.checkpoint = nullptr;
        again.only = ranges[rank];
        runBatch(image, again, console);
        throw Error(Fault::Run, "rank {} cannot do its runs: {}", rank, results.failure)
            .help("each rank reads the program and its data itself, so all need the same files");
      }
      ledger.finish(ranges[rank].first, results.batch.runs, results.batch.stats);
    }
  }
  Batch batch = ledger.close();
  if (batch.runs.empty()) throw Interrupted();
  batch.stats.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  console.print(fmt::format("{} ranks shared {} runs", team.size(), batch.runs.size()));
  return batch;
}

}  // namespace

Batch runSpread(Team& team, Spread spread, const Image& image, const BatchPlan& plan,
                Console& console) {
  // A checkpoint of shared runs holds only finished ones, so each must be a small part of the work.
  constexpr int kRunsOfRankWithCheckpoint = 8;
  const int64_t runs = plan.runsOf(image.manifest());
  if (image.manifest().origins.neuronCount() == 0) return runBatch(image, plan, console);
  const bool canSplit = sim::tablesOf(image) != nullptr;
  const bool canShare = runs > 1 && !plan.listener;
  const bool enough = runs >= team.size() * (plan.checkpoint ? kRunsOfRankWithCheckpoint : 1);
  if (spread == Spread::Choose)
    spread = canShare && (enough || !canSplit) ? Spread::Runs : Spread::Network;
  if (spread == Spread::Runs && canShare) return spreadRuns(team, image, plan, console);
  if (spread == Spread::Network && canSplit) return spreadNetwork(team, image, plan, console);
  console.warn({{},
                spread == Spread::Network
                    ? "only the simulator can spread a network, so one rank does all the work"
                    : "runs are shared only if there are several and nothing records them, so "
                      "one rank does all the work"});
  return runBatch(image, plan, console);
}

}  // namespace spk::cluster
