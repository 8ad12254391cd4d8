// Ranks that are threads of the test, so that it needs no launcher.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "targets/cluster/team.h"

namespace spk::testing {

class ThreadRanks : public cluster::Ranks {
 public:
  struct Mailbox {
    std::mutex mutex;
    std::condition_variable filled;
    std::map<int, std::deque<std::string>> from;
  };

  ThreadRanks(std::span<Mailbox> mailboxes, int rank) : mailboxes_(mailboxes), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(mailboxes_.size()); }

  std::vector<std::string> exchange(std::span<const cluster::Message> messages,
                                    std::span<const int> from) override {
    for (const auto& [to, bytes] : messages) {
      const std::lock_guard lock(mailboxes_[to].mutex);
      mailboxes_[to].from[rank_].emplace_back(bytes);
      mailboxes_[to].filled.notify_one();
    }
    Mailbox& own = mailboxes_[rank_];
    std::unique_lock lock(own.mutex);
    std::vector<std::string> received;
    for (const int sender : from) {
      std::deque<std::string>& queue = own.from[sender];
      own.filled.wait(lock, [&] { return !queue.empty(); });
      received.push_back(std::move(queue.front()));
      queue.pop_front();
    }
    return received;
  }

 private:
  std::span<Mailbox> mailboxes_;
  int rank_;
};

/// Calls `use(team)` as rank 0, while the others serve.
void withTeam(int size, auto&& use) {
  std::vector<ThreadRanks::Mailbox> mailboxes(size);
  std::vector<std::jthread> others;
  for (int rank = 1; rank < size; ++rank) {
    others.emplace_back([&, rank] {
      ThreadRanks ranks(mailboxes, rank);
      cluster::Member(ranks, 1).serve();
    });
  }
  ThreadRanks ranks(mailboxes, 0);
  cluster::Team team(ranks, 1);
  use(team);
}

}  // namespace spk::testing
