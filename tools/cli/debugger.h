#pragma once

#include "tools/cli/terminal.h"
#include "tools/common/job.h"

namespace spk {

/// `--debug`: takes commands from a prompt or a pipe. Returns 1 if one from a pipe failed.
int runDebugger(Job& job, const RunRequest& request, Terminal& terminal);

}  // namespace spk
