#pragma once

#include "runtime/engine/driver.h"
#include "targets/sim/tables.h"
#include "targets/sim/target.h"

namespace spk::sim {

class SimMachine : public Machine {
 public:
  /// As the Driver's.
  virtual Tick upcoming() const = 0;
};

/// The tables, and any relay, must outlive the machine.
std::unique_ptr<SimMachine> makeMachine(const Tables& tables, const BootOptions& options,
                                        Relay* relay = nullptr);

/// Null for another target's image.
const Tables* tablesOf(const Image& image);
/// Like Target::open, for an image that is to be read through and not kept in memory.
std::unique_ptr<Image> openToPassOn(const std::filesystem::path& path);

}  // namespace spk::sim
