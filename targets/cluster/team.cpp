#include "targets/cluster/team.h"

#include <unistd.h>

#include <numeric>

#include "runtime/session/batch_identity.h"

namespace spk::cluster {
namespace {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

void send(Ranks& ranks, int to, std::string_view bytes) {
  ranks.exchange(std::array{Message{to, bytes}}, {});
}

}  // namespace

Member::Member(Ranks& ranks, int threads, std::function<Assignment()> prepare)
    : ranks_(ranks),
      threads_(std::clamp<int>(sysconf(_SC_NPROCESSORS_ONLN) / ranks.onThisMachine(), 1, threads)),
      prepare_(std::move(prepare)) {}

std::string Member::obey(Order order) {
  std::string reply;
  const Overloaded carryOut{[](Quit) {},
                            [&](Outline& outline) {
                              part_.reset();
                              builder_ = std::make_unique<PartBuilder>(std::move(outline));
                            },
                            [&](Rows& rows) { builder_->add(rows); },
                            [&](Neighbours& neighbours) {
                              part_ = std::make_unique<Part>(
                                  std::move(*std::exchange(builder_, {})).finish(),
                                  std::move(neighbours), ranks_, threads_);
                            },
                            [&](Reset reset) { part_->reset(reset.key); },
                            [&](Inject& inject) { part_->inject(inject.spikes); },
                            [&](Window window) { reply = pack(part_->run(window)); },
                            [&](Save save) {
                              MachineState state = part_->save(save.now);
                              if (!save.withFlight) state.inFlight.clear();
                              reply = pack(state);
                            },
                            [&](Restore& restore) { part_->restore(restore.state); },
                            [&](Runs runs) { reply = pack(run(runs)); }};
  std::visit(carryOut, order);
  return reply;
}

void Member::serve() {
  while (true) {
    Order order = decode(ranks_.exchange({}, std::array{0}).front());
    if (std::holds_alternative<Quit>(order)) return ranks_.leave();
    send(ranks_, 0, obey(std::move(order)));
  }
}

void Member::assign(Assignment assignment) {
  assignment_ = std::move(assignment);
  assignment_.plan.checkpoint = nullptr;
  assignment_.plan.threads = threads_;
  fingerprint_ = digestOf(pack(identityOf(*assignment_.image, assignment_.plan)));
}

RunResults Member::run(const Runs& runs) {
  if (runs.range.size() == 0) return {};
  try {
    if (!assignment_.image) assign(prepare_());
    if (fingerprint_ != runs.fingerprint)
      return {.failure = "its network or inputs differ from rank 0's"};
    assignment_.plan.only = runs.range;
    return {runBatch(*assignment_.image, assignment_.plan, *assignment_.console)};
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
}

Team::Team(Ranks& ranks, int threads)
    : ranks_(ranks), own_(ranks, threads), others_(ranks.size() - 1) {
  std::iota(others_.begin(), others_.end(), 1);
}

Team::~Team() {
  if (isAsking_) return;
  for (const int rank : others_) send(ranks_, rank, encode(Quit()));
  ranks_.leave();
}

std::vector<std::string> Team::ask(llvm::function_ref<Order(int rank)> orderFor) {
  isAsking_ = true;
  for (const int rank : others_) send(ranks_, rank, encode(orderFor(rank)));
  std::string own = own_.obey(orderFor(0));
  std::vector<std::string> replies = ranks_.exchange({}, others_);
  replies.insert(replies.begin(), std::move(own));
  isAsking_ = false;
  return replies;
}

}  // namespace spk::cluster
