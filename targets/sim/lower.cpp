#include "targets/sim/lower.h"

#include <xxhash.h>

#include <cstring>
#include <unordered_map>

#include "runtime/support/parallel.h"
#include "targets/sim/figures.h"
#include "targets/sim/grouping.h"

namespace spk::sim {
namespace {

/// Keeps `valueAt(i)` for each i below `count`.
template <typename T>
std::span<const T> tabulate(Tables& tables, size_t count, auto&& valueAt) {
  Buffer<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = valueAt(i);
  return tables.keep(std::move(values));
}

ChunkModel modelOf(const Network& network, size_t chunk) {
  constexpr Neuron kInert{.p = 0};
  ChunkModel model;
  model.subtracts = 0;
  for (size_t lane = 0, id = chunk * kChunk; lane < kChunk; ++lane, ++id) {
    const bool inert = id >= network.neurons.size() || network.neurons[id].isInput;
    const Neuron& neuron = inert ? kInert : network.neurons[id];
    model.threshold[lane] = neuron.threshold;
    model.bias[lane] = neuron.bias;
    model.reset[lane] = neuron.reset;
    model.keep[lane] = 1 - neuron.decay;
    model.currentKeep[lane] = 1 - neuron.currentDecay;
    model.odds[lane] = oddsOf(neuron.p);
    model.subtracts |= uint64_t{neuron.subtracts} << lane;
  }
  return model;
}

void lowerModels(const Network& network, Tables& tables) {
  Buffer<ChunkModel> models;
  std::unordered_map<uint64_t, uint32_t> modelWithHash;
  tables.modelOfChunk =
      tabulate<uint32_t>(tables, chunksFor(network.neurons.size()), [&](size_t chunk) {
        const ChunkModel model = modelOf(network, chunk);
        const auto bytes = std::as_bytes(std::span(&model, 1));
        const auto [known, isNew] =
            modelWithHash.try_emplace(XXH3_64bits(bytes.data(), bytes.size()), models.size());
        if (isNew || std::memcmp(&models[known->second], bytes.data(), bytes.size()) != 0) {
          known->second = models.size();
          models.push_back(model);
        }
        return known->second;
      });
  tables.models = tables.keep(std::move(models));
}

bool mayDraw(const Network& network, std::span<const ChunkModel> models) {
  const auto draws = [](const ChunkModel& model) {
    return std::ranges::any_of(model.odds,
                               [](int64_t odds) { return odds > 0 && odds < kCertain; });
  };
  const auto isCoin = [](const Tunable& t) { return t.field == Tunable::Field::Probability; };
  return std::ranges::any_of(models, draws) || std::ranges::any_of(network.tunables, isCoin);
}

void lowerNeurons(const Network& network, Tables& tables) {
  const auto& neurons = network.neurons;
  lowerModels(network, tables);
  tables.initials = tabulate<double>(tables, neurons.size(), [&](size_t i) {
    return neurons[i].isInput ? 0 : neurons[i].initial;
  });
  if (mayDraw(network, tables.models)) {
    tables.identities =
        tabulate<uint64_t>(tables, chunksFor(neurons.size()) * kChunk,
                           [&](size_t i) { return i < neurons.size() ? neurons[i].identity : 0; });
  }
  tables.variedNeurons = tables.keep(network.runInitials.neurons);
  tables.variedInitials = tables.keep(network.runInitials.values);
}

/// Puts a sender's synapses in order of their targets' slices, and otherwise leaves their order.
class RowSorter {
 public:
  RowSorter(const Network& network, RouteCode code)
      : synapses_(network.synapses.data()),
        sliceBits_(code.sliceBits()),
        sliceCount_((network.neurons.size() >> sliceBits_) + 1) {}

  void sort(std::span<uint32_t> row) {
    if (!std::ranges::is_sorted(row, {}, [&](uint32_t i) { return sliceOf(i); })) reorder(row);
  }

 private:
  uint32_t sliceOf(uint32_t synapse) const { return synapses_[synapse].post >> sliceBits_; }

  [[gnu::noinline]] void reorder(std::span<uint32_t> row) {
    constexpr size_t kShortRow = 12;
    if (row.size() <= kShortRow) {
      std::ranges::sort(row, {}, [&](uint32_t i) { return uint64_t{sliceOf(i)} << 32 | i; });
      return;
    }
    slices_.assign(row.size(), sliceCount_, [&](size_t i) { return sliceOf(row[i]); });
    for (uint32_t& member : slices_.members) member = row[member];
    std::ranges::copy(slices_.members, row.begin());
  }

  const Synapse* synapses_;
  int sliceBits_;
  size_t sliceCount_;
  Grouping slices_;
};

/// `rows` has a group for each sender. If any synapse can change, it is left with them in the order
/// of their slots. Otherwise the routes take its memory.
template <typename Weight>
void lowerSynapses(const Network& network, Grouping& rows, Tables& tables) {
  uint32_t* const order = rows.members.data();
  const bool needsOrder = !network.tunables.empty() || !network.plasticity.empty();
  Buffer<uint32_t> routes =
      needsOrder ? Buffer<uint32_t>(network.synapses.size()) : std::exchange(rows.members, {});
  Buffer<Weight> weights(routes.size());
  Buffer<Tick> delays(tables.figures.longestDelay >= tables.code().escape() ? routes.size() : 0);
  forEachStretch(routes.size(), [&](size_t begin, size_t end) {
    RowSorter sorter(network, tables.code());
    // Locals, since a store of a byte could otherwise be taken to change any of them.
    const Synapse* const synapses = network.synapses.data();
    uint32_t* const members = order;
    uint32_t* const route = routes.data();
    Weight* const weight = weights.data();
    Tick* const delay = delays.empty() ? nullptr : delays.data();
    const RouteCode code = tables.code();
    const double scale = std::is_integral_v<Weight> ? 1 / tables.figures.unit : 1;
    for (auto start = std::ranges::lower_bound(rows.starts, begin); *start < end; ++start) {
      const size_t rowEnd = start[1];
      sorter.sort({members + *start, members + rowEnd});
      for (size_t slot = *start; slot < rowEnd; ++slot) {
        const Synapse& synapse = synapses[members[slot]];
        route[slot] = code.encode(synapse.post, synapse.delay);
        weight[slot] = static_cast<Weight>(synapse.weight * scale);
        if (delay) delay[slot] = synapse.delay;
      }
    }
  });
  tables.routes = tables.keep(std::move(routes));
  tables.weightBytes = std::as_bytes(tables.keep(std::move(weights)));
  tables.delays = tables.keep(std::move(delays));
}

/// Tunables and learning: all that names a synapse, and so needs to know its slot.
void lowerChanges(const Network& network, std::span<const uint32_t> synapseInSlot, Tables& tables) {
  Buffer<uint32_t> slots;
  const auto slotOf = [&](uint32_t synapse) {
    if (slots.empty()) {
      slots.resize(synapseInSlot.size());
      for (uint32_t slot = 0; slot < slots.size(); ++slot) slots[synapseInSlot[slot]] = slot;
    }
    return slots[synapse];
  };
  tables.knobs = tabulate<Knob>(tables, network.tunables.size(), [&](size_t i) {
    const Tunable& tunable = network.tunables[i];
    return Knob{static_cast<uint32_t>(tunable.field),
                tunable.field == Tunable::Field::Weight ? slotOf(tunable.index) : tunable.index};
  });

  Buffer<LearningSynapse> learning;
  tables.rules = tabulate<LearningRule>(tables, network.plasticity.size(), [&](uint32_t rule) {
    const Plasticity& p = network.plasticity[rule];
    for (const SynapseId id : p.synapses) {
      learning.push_back({id, network.synapses[id].pre, slotOf(id), rule});
    }
    return LearningRule{
        static_cast<uint64_t>(p.rule), p.potentiation, p.depression, p.tau, p.min, p.max};
  });
  std::sort(learning.begin(), learning.end(), [](auto& a, auto& b) { return a.id < b.id; });
  tables.learning = tables.keep(std::move(learning));
}

}  // namespace

Tables lower(const Network& network, Console& console) {
  Tables tables;
  Grouping rows;
  const auto senderOf = [synapses = network.synapses.data()](size_t i) { return synapses[i].pre; };
  doAll(network.synapses.size(),
        {[&] { tables.figures = measure(network); },
         [&] { rows.assign(network.synapses.size(), network.neurons.size(), senderOf); },
         [&] { lowerNeurons(network, tables); }});
  console.throwIfInterrupted();
  withWeightType(tables.figures.weightType,
                 [&]<typename Weight>(Weight) { lowerSynapses<Weight>(network, rows, tables); });
  lowerChanges(network, rows.members, tables);
  tables.rowStarts = tables.keep(std::move(rows.starts));
  return tables;
}

}  // namespace spk::sim
