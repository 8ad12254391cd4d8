#include "targets/cluster/orders.h"

namespace spk::cluster {

static void transfer(Archive& archive, Outline& o) {
  archive(o.ids, o.runInitials.neurons, o.runInitials.values, o.allNeurons, o.synapses, o.lookahead,
          o.hearsOthers);
  archive.asInMemory(o.neurons);
  archive.asInMemory(o.figures);
  archive.asInMemory(o.rules);
}

static void transfer(Archive& archive, Rows& rows) {
  archive(rows.senders, rows.ends, rows.routes, rows.weightBytes, rows.delays);
  archive.asInMemory(rows.learners);
}

static void transfer(Archive& archive, Neighbours& n) { archive(n.starts, n.audiences, n.heard); }
static void transfer(Archive& archive, Inject& inject) { archive(inject.spikes); }
static void transfer(Archive& archive, Restore& restore) { archive(restore.state); }

template <typename Plain>
requires std::is_trivially_copyable_v<Plain>
static void transfer(Archive& archive, Plain& order) { archive.asInMemory(order); }

void transfer(Archive& archive, Volleys& volleys) {
  archive(volleys.ticks, volleys.ends, volleys.neurons);
}

void transfer(Archive& archive, Report& report) {
  archive(report.now, report.upcoming, report.messages, report.bytes, report.fired);
}

void transfer(Archive& archive, RunResults& results) {
  archive(results.batch.runs, results.batch.stats, results.failure);
}

std::string encode(const Order& order) {
  const auto kind = static_cast<uint8_t>(order.index());
  return std::visit([&](const auto& content) { return pack(kind, content); }, order);
}

Order decode(std::string_view bytes) {
  Order order;
  [&]<size_t... Kinds>(std::index_sequence<Kinds...>) {
    ((bytes.front() == Kinds ? unpack(bytes.substr(1), order.emplace<Kinds>()) : void()), ...);
  }
  (std::make_index_sequence<std::variant_size_v<Order>>());
  return order;
}

}  // namespace spk::cluster
