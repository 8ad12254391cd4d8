#pragma once

#include "targets/sim/tables.h"
#include "targets/sim/target.h"

namespace spk::sim {

/// The tables must outlive the machine.
std::unique_ptr<Machine> makeMachine(const Tables& tables, const BootOptions& options);

}  // namespace spk::sim
