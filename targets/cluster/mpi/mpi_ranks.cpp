// Ranks on MPI, which ends the whole job with a message of its own if a call fails.
#include <mpi.h>

#include <chrono>
#include <thread>

#include "targets/cluster/ranks.h"

namespace spk::cluster {
namespace {

using namespace std::chrono_literals;

/// MPI counts in `int`, so a message goes in pieces, of which only the last is shorter than this.
constexpr size_t kPiece = size_t{1} << 30;
constexpr int kTag = 0;

/// MPI's own waits spin, and would take cores from a rank that is still compiling.
void waitUntil(auto&& isDone) {
  const auto start = std::chrono::steady_clock::now();
  while (!isDone()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited < 1ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 32, 2ms));
    }
  }
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &onThisMachine_);
    MPI_Comm_free(&machine);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int onThisMachine() const override { return onThisMachine_; }
  void leave() override { MPI_Finalize(); }

  std::vector<std::string> exchange(std::span<const Message> messages,
                                    std::span<const int> from) override {
    std::vector<MPI_Request> sends;
    for (const auto& [to, bytes] : messages) {
      for (size_t sent = 0; sent <= bytes.size(); sent += kPiece) {
        const std::string_view piece = bytes.substr(sent, kPiece);
        MPI_Isend(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to, kTag, MPI_COMM_WORLD,
                  &sends.emplace_back());
      }
    }
    std::vector<std::string> received;
    for (const int sender : from) received.push_back(receive(sender));
    waitUntil([&] {
      int done = 0;
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &done, MPI_STATUSES_IGNORE);
      return done != 0;
    });
    return received;
  }

 private:
  static std::string receive(int sender) {
    std::string bytes;
    for (int size = kPiece; size == kPiece;) {
      MPI_Status status;
      waitUntil([&] {
        int hasCome = 0;
        MPI_Iprobe(sender, kTag, MPI_COMM_WORLD, &hasCome, &status);
        return hasCome != 0;
      });
      MPI_Get_count(&status, MPI_BYTE, &size);
      const size_t filled = bytes.size();
      bytes.resize(filled + size);
      MPI_Recv(&bytes[filled], size, MPI_BYTE, sender, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return bytes;
  }

  int rank_ = 0;
  int size_ = 1;
  int onThisMachine_ = 1;
};

}  // namespace
}  // namespace spk::cluster

extern "C" [[gnu::visibility("default")]] spk::cluster::Ranks* spkJoinMpi() {
  return new spk::cluster::MpiRanks;
}
