// The processes of one job. This is all that spk needs of MPI.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spk::cluster {

struct Message {
  int to;
  std::string_view bytes;
};

/// The base class is one process on its own.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  /// How many of them share this machine.
  virtual int onThisMachine() const { return 1; }

  /// Sends the messages, and returns the next one from each of `from`. It may wait until those
  /// sent have been asked for. Two ranks' messages keep their order.
  virtual std::vector<std::string> exchange(std::span<const Message> /*messages*/,
                                            std::span<const int> /*from*/) {
    return {};
  }
  /// Each rank's last call. If a process ends without it, the launcher ends them all.
  virtual void leave() {}
};

/// Whether mpirun or srun started this process, even alone.
bool wasLaunched();

/// The ranks that mpirun or srun started. Without either, MPI is not even loaded.
std::unique_ptr<Ranks> joinRanks();

}  // namespace spk::cluster
