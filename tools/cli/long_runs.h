// spkrun's part in checkpoints and in MPI. docs/scale.md describes both.
#pragma once

#include "tools/cli/command_line.h"
#include "tools/common/job.h"

namespace spk {

/// Opens the checkpoint that the flags ask for, if any, and adds it to the request.
std::unique_ptr<Checkpoint> openCheckpoint(const RunFlags& flags, Job& job, RunRequest& request);

/// A program that has been compiled or opened, and how to run it.
struct PreparedJob {
  std::unique_ptr<Job> job;
  RunRequest request;
};

/// Calls `lead` in a process that is alone, with null, and on rank 0, with its team. The other
/// ranks do as that asks, and call `prepare` if they need the whole program. Returns the exit
/// status.
int runOnRanks(const RunFlags& flags, llvm::function_ref<int(cluster::Team*)> lead,
               llvm::function_ref<PreparedJob(Console&)> prepare);

/// Comes before the job's image is first used. Has the team share the request's work.
void spreadOver(cluster::Team& team, const RunFlags& flags, PreparedJob& prepared);

}  // namespace spk
