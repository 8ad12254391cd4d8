// Shares neurons out among cores.
//
// Assumes a network that has all its neurons. Guarantees that every core fits, holds one kind of
// neuron, and holds only pinned neurons if it is pinned.
//
// Each neuron has a share of a core, and METIS and `refine` cut by those. But axons do not add up
// like that, as neighbours have them in common. So the cores are then measured. If many are too
// full, their neurons' shares are raised to what was found, and the cut is made again; if few are,
// they hand their excess to new cores. If that takes many, a cut into a number between is tried.
#include "targets/mapping/partition.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "targets/mapping/hypergraph.h"

namespace spk::mapping {
namespace {

/// Room beyond the least, which buys a better cut.
constexpr double kSlack = 1.04;
constexpr int kMostCuts = 3;

using Neurons = std::vector<NeuronId>;

struct Core {
  Neurons members;
  uint32_t kind = 0;
  std::optional<int> pin;
};

class Partitioner {
 public:
  Partitioner(const Mapping& mapping, Capacity& capacity, int64_t boardCores)
      : mapping_(mapping),
        network_(mapping.network),
        capacity_(capacity),
        boardCores_(boardCores),
        coreOf_(network_.neurons.size(), kNoCore),
        shares_(network_.neurons.size()) {}

  Partition run() {
    const std::vector<Core> classes = classify();
    for (int cuts = 1;; ++cuts) {
      const std::vector<CoreId> overfull = cutAll(classes);
      if (overfull.empty()) break;
      if (cuts == kMostCuts || 8 * overfull.size() <= cores_.size()) {
        size_t parts = cores_.size();
        shed(overfull);
        for (int tries = 0; tries < kMostCuts && cores_.size() > parts + parts / 4 + 1; ++tries) {
          parts = tryBetween(classes, parts);
        }
        break;
      }
      for (const CoreId core : overfull) raiseShares(cores_[core].members);
    }
    if (std::ssize(cores_) > boardCores_) refuseBoard(std::ssize(cores_));

    Partition result{std::move(coreOf_)};
    for (const Core& core : cores_) {
      for (const NeuronId neuron : core.members) result.members.add(neuron);
      result.members.endList();
      result.pins.push_back(core.pin);
    }
    return result;
  }

 private:
  /// The sets of neurons that may share cores. A helper comes right after the neuron it serves.
  std::vector<Core> classify() {
    const auto served =
        Lists<NeuronId>::group(network_.neurons.size(), mapping_.sourceNeurons(),
                               [&](NeuronId id) { return network_.neurons[id].origin; });
    std::map<std::pair<std::optional<int>, uint32_t>, Neurons> sets;
    for (const Group& group : mapping_.program->manifest.origins.groups) {
      for (uint32_t origin = group.first; origin < group.first + group.count; ++origin) {
        for (const NeuronId id : served[origin]) {
          if (network_.neurons[id].isInput()) continue;
          shares_[id] = std::min(capacity_.shareOf(id), 1.0);
          sets[{id == origin ? group.core : std::nullopt, capacity_.kindOf(id)}].push_back(id);
        }
      }
    }
    std::vector<Core> classes;
    for (auto& [key, members] : sets) {
      if (key.first && !classes.empty() && classes.back().pin == key.first) {
        throw Error(Fault::Target,
                    "'{}' cannot share core {} with '{}': they need different settings",
                    mapping_.nameOf(members.front()), *key.first,
                    mapping_.nameOf(classes.back().members.front()))
            .at(mapping_.locationOf(members.front()))
            .help("pin them to different cores");
      }
      classes.push_back({std::move(members), key.second, key.first});
    }
    return classes;
  }

  double shareOf(std::span<const NeuronId> neurons) const {
    double sum = 0;
    for (const NeuronId id : neurons) sum += shares_[id];
    return sum;
  }

  /// Returns the cores that do not fit.
  std::vector<CoreId> cutAll(std::span<const Core> classes) {
    cores_.clear();
    for (const Core& whole : classes) cut(whole);
    return measure();
  }

  /// Where all talk to all, each new core costs every sender an axon, so shedding feeds on itself.
  /// Keeps the better partition, and returns how many parts the new cut had before it shed any.
  size_t tryBetween(std::span<const Core> classes, size_t tooFew) {
    const auto known = std::pair(cores_, coreOf_);
    const double factor = std::sqrt(static_cast<double>(cores_.size()) / tooFew);
    for (double& share : shares_) share = std::min(share * factor, 1.0);
    size_t parts = known.first.size();
    try {
      const std::vector<CoreId> overfull = cutAll(classes);
      parts = cores_.size();
      shed(overfull);
      if (cores_.size() < known.first.size()) return parts;
    } catch (const Error&) {  // The board is too small for this cut, but not for the known one.
    }
    std::tie(cores_, coreOf_) = known;
    return parts;
  }

  void cut(const Core& whole) {
    const double share = shareOf(whole.members);
    const auto fewest = static_cast<int64_t>(std::ceil(share - 1e-6));
    if (whole.pin || fewest <= 1) return addCore(whole);
    const int64_t room = boardCores_ - std::ssize(cores_);
    if (fewest > room) {
      scarcest_ = capacity_.demandOf(
          std::span(whole.members)
              .first(std::min<size_t>(whole.members.size(), 1 + whole.members.size() / share)),
          coreOf_);
      refuseBoard(std::ssize(cores_) + fewest);
    }
    const uint32_t parts = std::clamp<int64_t>(std::llround(share * kSlack), fewest, room);
    const int32_t size = std::min<int64_t>(1 << 20, (1 << 30) / parts);
    const Hypergraph graph = hypergraphOf(whole.members, size);
    // METIS is slowest where it finds nothing, so there it is not asked again.
    const bool asks = !bestInOrder_.contains(whole.kind);
    std::vector<uint32_t> partOf =
        asks ? cutWithMetis(graph, parts, size) : cutInOrder(graph, parts);
    if (asks && isHopeless(graph, partOf, parts)) bestInOrder_.insert(whole.kind);
    refine(graph, partOf, parts, size);

    std::vector<Neurons> members(parts);
    for (size_t index = 0; index < partOf.size(); ++index) {
      members[partOf[index]].push_back(whole.members[index]);
    }
    for (Neurons& part : members) {
      if (!part.empty()) addCore({std::move(part), whole.kind});
    }
  }

  Hypergraph hypergraphOf(std::span<const NeuronId> neurons, int32_t coreSize) {
    constexpr uint32_t kAbsent = std::numeric_limits<uint32_t>::max();
    if (outgoing_.size() == 0) outgoing_ = network_.outgoing();
    Hypergraph graph;
    std::vector<uint32_t> vertexOf(network_.neurons.size(), kAbsent);
    for (const NeuronId id : neurons) {
      vertexOf[id] = graph.sizes.size();
      graph.sizes.push_back(std::max(static_cast<int32_t>(shares_[id] * coreSize), 1));
    }
    NetBuilder nets(graph);
    const auto pin = [&](uint32_t neuron) {
      if (vertexOf[neuron] != kAbsent) nets.pin(vertexOf[neuron]);
    };
    for (uint32_t sender = 0; sender < outgoing_.size(); ++sender) {
      pin(sender);
      for (const SynapseId id : outgoing_[sender]) pin(network_.synapses[id].post);
      nets.endNet(network_.neurons[sender].activity);
    }
    return graph;
  }

  void addCore(Core core) {
    for (const NeuronId id : core.members) coreOf_[id] = CoreId(cores_.size());
    cores_.push_back(std::move(core));
  }

  /// Returns the cores that do not fit.
  std::vector<CoreId> measure() {
    std::vector<CoreId> overfull;
    scarcest_ = {};
    for (uint32_t id = 0; id < cores_.size(); ++id) {
      const Demand demand = capacity_.demandOf(cores_[id].members, coreOf_);
      if (demand.load() > scarcest_.load()) scarcest_ = demand;
      if (demand.fits()) continue;
      if (cores_[id].pin) refusePin(cores_[id], demand);
      overfull.push_back(CoreId{id});
    }
    return overfull;
  }

  /// How many of the first neurons load a core to at most `fill`; at least one.
  size_t mostThatFit(std::span<const NeuronId> neurons, double fill) {
    const auto fit = [&](size_t count) {
      return count <= neurons.size() &&
             capacity_.demandOf(neurons.first(count), coreOf_).load() <= fill;
    };
    size_t most = 1;
    while (fit(2 * most)) most *= 2;
    for (size_t step = most / 2; step > most / 256; step /= 2) {
      if (fit(most + step)) most += step;
    }
    if (most < neurons.size() && neurons.size() < 2 * most && fit(neurons.size())) {
      return neurons.size();
    }
    if (most > 1) return most;
    if (const Demand demand = capacity_.demandOf(neurons.first(1), coreOf_); !demand.fits()) {
      throw NeuronTooLarge(Error(Fault::Target, "'{}' alone needs {} {}, and a core has {}",
                                 mapping_.nameOf(neurons.front()), demand.need, demand.resource,
                                 demand.limit)
                               .at(mapping_.locationOf(neurons.front())));
    }
    return 1;
  }

  void raiseShares(std::span<const NeuronId> rest) {
    for (double factor = 1; !rest.empty();) {
      const std::span<const NeuronId> some = rest.first(mostThatFit(rest, 1));
      const double share = shareOf(some);
      // The last few do not fill a core, so they tell nothing new.
      if (some.size() < rest.size()) {
        factor = std::max(1.0, capacity_.demandOf(some, coreOf_).load() / share);
      }
      for (const NeuronId id : some) shares_[id] = std::min(shares_[id] * factor, 1.0);
      rest = rest.subspan(some.size());
    }
  }

  /// Moving a neuron can add to its senders' axons, so each round leaves more room.
  void shed(std::vector<CoreId> overfull) {
    for (double fill = 1; !overfull.empty(); fill *= 0.95, overfull = measure()) {
      std::map<uint32_t, Neurons> evicted;
      for (const CoreId id : overfull) {
        Neurons& members = cores_[id].members;
        const auto excess = members.begin() + mostThatFit(members, fill);
        Neurons& pool = evicted[cores_[id].kind];
        pool.insert(pool.end(), excess, members.end());
        members.erase(excess, members.end());
      }
      for (const auto& [kind, pool] : evicted) {
        for (std::span<const NeuronId> rest = pool; !rest.empty();) {
          const size_t count = mostThatFit(rest, fill);
          addCore({{rest.begin(), rest.begin() + count}, kind});
          rest = rest.subspan(count);
        }
      }
      if (std::ssize(cores_) > boardCores_) refuseBoard(std::ssize(cores_));
    }
  }

  [[noreturn]] void refusePin(const Core& core, const Demand& demand) const {
    throw Error(Fault::Target, "the neurons pinned to core {} need {} {}, and a core has {}",
                core.pin.value_or(0), demand.need, demand.resource, demand.limit)
        .at(mapping_.locationOf(core.members.back()))
        .help("pin fewer neurons to it, or leave the choice to the compiler");
  }

  [[noreturn]] void refuseBoard(int64_t need) const {
    const Origins& origins = mapping_.program->manifest.origins;
    std::map<NeuronId, double> byGroup;
    for (uint32_t id = 0; id < shares_.size(); ++id) {
      byGroup[origins.groupOf(network_.neurons[id].origin).first] += shares_[id];
    }
    const NeuronId largest =
        std::ranges::max_element(byGroup, {}, [](const auto& each) { return each.second; })->first;
    throw Error(Fault::Target,
                "the board is full: the network needs at least {} cores, with {} {} each, and the "
                "board has {}",
                need, scarcest_.limit, scarcest_.resource, boardCores_)
        .at(origins.locationOf(largest))
        .help("this population takes the most; make it smaller, or ask for more with --chips");
  }

  const Mapping& mapping_;
  const ChipNetwork& network_;
  Capacity& capacity_;
  int64_t boardCores_;
  Lists<SynapseId> outgoing_;
  Buffer<CoreId> coreOf_;
  std::vector<double> shares_;
  std::vector<Core> cores_;
  std::set<uint32_t> bestInOrder_;  ///< Kinds.
  Demand scarcest_;
};

}  // namespace

Partition partition(const Mapping& mapping, Capacity& capacity, int64_t boardCores) {
  for (const Group& group : mapping.program->manifest.origins.groups) {
    if (group.core && (*group.core < 0 || *group.core >= boardCores)) {
      throw Error(Fault::Target, "there is no core {}: the board's are numbered from 0 to {}",
                  *group.core, boardCores - 1)
          .at(mapping.program->manifest.origins[group.location]);
    }
  }
  return Partitioner(mapping, capacity, boardCores).run();
}

}  // namespace spk::mapping
