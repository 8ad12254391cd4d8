// Rank 0 runs the program, and has all ranks, itself included, carry out its orders.
#pragma once

#include <functional>

#include "targets/cluster/part.h"

namespace spk::cluster {

/// A rank's own copy of the image, and the plan for all of its runs.
struct Assignment {
  const Image* image;
  BatchPlan plan;
  Console* console;
};

/// Carries out orders, on any rank.
class Member {
 public:
  /// `prepare` is called if, and when, the rank is first given whole runs.
  Member(Ranks& ranks, int threads, std::function<Assignment()> prepare = {});

  /// Returns the reply.
  std::string obey(Order order);
  /// Obeys rank 0 until that quits.
  void serve();

  void assign(Assignment assignment);
  int threads() const { return threads_; }
  /// Of its assignment, which must be rank 0's too.
  uint64_t fingerprint() const { return fingerprint_; }
  Part& part() { return *part_; }

 private:
  RunResults run(const Runs& runs);

  Ranks& ranks_;
  int threads_;
  std::function<Assignment()> prepare_;
  Assignment assignment_{};
  uint64_t fingerprint_ = 0;
  std::unique_ptr<PartBuilder> builder_;
  std::unique_ptr<Part> part_;
};

/// Rank 0's side.
class Team {
 public:
  Team(Ranks& ranks, int threads);
  Team(const Team&) = delete;
  /// Dismisses the others, unless an order failed half way: then the launcher must end them.
  ~Team();

  int size() const { return ranks_.size(); }
  Member& own() { return own_; }
  /// Gives each rank its order, and returns their replies.
  std::vector<std::string> ask(llvm::function_ref<Order(int rank)> orderFor);

 private:
  Ranks& ranks_;
  Member own_;
  std::vector<int> others_;
  bool isAsking_ = false;
};

}  // namespace spk::cluster
