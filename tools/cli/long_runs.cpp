#include "tools/cli/long_runs.h"

#include "targets/cluster/team.h"

namespace spk {
namespace {

BatchPlan planOfAllRuns(Job& job, const RunRequest& request) {
  BatchPlan plan = job.planFor(request);
  plan.repeats = request.runs.value_or(1);
  return plan;
}

bool hasBlocks(Job& job) { return job.interpreter().activity().blocks > 0; }

/// Such a program is evaluated afresh for each run, so its runs do not form one batch.
bool repeatsBlocks(Job& job, const RunRequest& request) {
  return hasBlocks(job) && request.runs.value_or(1) > 1;
}

}  // namespace

std::unique_ptr<Checkpoint> openCheckpoint(const RunFlags& flags, Job& job, RunRequest& request) {
  CheckpointOptions options = flags.checkpoint;
  if (options.path.empty()) return nullptr;
  if (repeatsBlocks(job, request)) {
    throw Error(Fault::Run, "a checkpoint cannot hold several runs of 'run' and 'load' blocks")
        .at({job.file()})
        .help("start each run on its own, with its own --seed");
  }
  options.recording = flags.recording.describe();
  auto checkpoint = std::make_unique<Checkpoint>(options, job.image(), planOfAllRuns(job, request));
  request.checkpoint = checkpoint.get();

  Console& console = job.interpreter().console();
  if (hasBlocks(job)) {
    console.warn({{job.file()}, "'run' and 'load' blocks are not saved: --resume does them again"});
  }
  if (options.resumes && !checkpoint->resumed())
    console.warn({{options.path}, "there is no checkpoint yet, so the run starts from step 0"});
  return checkpoint;
}

int runOnRanks(const RunFlags& flags, llvm::function_ref<int(cluster::Team*)> lead,
               llvm::function_ref<PreparedJob(Console&)> prepare) {
  if (flags.spread == cluster::Spread::None) return lead(nullptr);
  const std::unique_ptr<cluster::Ranks> ranks = cluster::joinRanks();
  if (ranks->size() == 1) {
    ranks->leave();
    return lead(nullptr);
  }
  if (ranks->rank() == 0) {
    cluster::Team team(*ranks, flags.options.threads);
    return lead(&team);
  }
  Console silent;  // Only rank 0 speaks, and only its interrupt counts.
  PreparedJob own;
  cluster::Member(*ranks, flags.options.threads, [&] {
    own = prepare(silent);
    return cluster::Assignment{&own.job->image(), planOfAllRuns(*own.job, own.request), &silent};
  }).serve();
  return 0;
}

void spreadOver(cluster::Team& team, const RunFlags& flags, PreparedJob& prepared) {
  Job& job = *prepared.job;
  if (job.form() == Job::Form::Image && sim::target().recognizes(job.file()))
    job.openImage([&] { return sim::openToPassOn(job.file()); });
  job.image();
  if (hasBlocks(job))
    job.interpreter().console().warn({{job.file()}, "'run' and 'load' blocks use only one rank"});
  if (repeatsBlocks(job, prepared.request)) return;
  prepared.request.runner = std::bind_front(cluster::runSpread, std::ref(team), flags.spread);
}

}  // namespace spk
