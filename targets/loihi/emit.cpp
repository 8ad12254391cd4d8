// Two more forms of an image: a listing for people, and a mapped network for SANA-FE.
#include <algorithm>

#include "targets/loihi/circuit.h"
#include "targets/loihi/image.h"

namespace spk::loihi {
namespace {

/// The longest delay that SANA-FE's dendrite takes, in ticks.
constexpr int kLongestSanafeDelay = 6;

/// Calls `visit` with each contact that a sender reaches.
template <typename Visit>
void forEachContact(const Circuit& circuit, uint32_t sender, Visit visit) {
  for (const Route& route : circuit.routes[sender]) {
    for (uint32_t index = 0; index < route.contacts; ++index) {
      visit(circuit.contacts[route.firstContact + index]);
    }
  }
}

double inUnits(int32_t voltage) { return static_cast<double>(voltage) / kUnit; }
double kept(int32_t keep) { return static_cast<double>(keep) / kFullDecay; }

/// A 0 or 1 for each tick of each input, in the first run.
std::vector<std::string> sanafeTrains(const Circuit& circuit, const Manifest& manifest,
                                      mapping::TimeMap time) {
  constexpr Tick kLongestTrain = 10'000'000;
  std::vector<std::vector<Tick>> ticks(circuit.neuronOf.size() - circuit.compartments());
  for (const Input& input : manifest.inputs) {
    for (const auto& [tick, neuron] : input.trains.front()) {
      if (circuit.senderOf[neuron] < circuit.compartments()) continue;
      if (time.chipTick(tick) >= kLongestTrain) {
        throw Error(Fault::Limit, "SANA-FE lists every tick of an input, and '{}' has over {}",
                    input.name, kLongestTrain);
      }
      ticks[circuit.senderOf[neuron] - circuit.compartments()].push_back(time.chipTick(tick));
    }
  }
  std::vector<std::string> trains;
  for (const std::vector<Tick>& own : ticks) {
    std::string& train = trains.emplace_back("0");
    for (const Tick tick : own) {
      while (std::ssize(train) <= 2 * tick) train += ",0";
      train[2 * tick] = '1';
    }
  }
  return trains;
}

}  // namespace

void LoihiImage::emitMapped(llvm::raw_ostream& out) const {
  const Circuit circuit(configuration_, map_.chipNeurons);
  const auto nameOf = [&](uint32_t sender) {
    const NeuronId neuron = circuit.neuronOf[sender];
    return neuron < map_.modelOf.size() ? manifest_.origins.nameOf(neuron)
                                        : fmt::format("%{}", uint32_t{neuron});
  };
  const auto list = [&](uint32_t sender) {
    forEachContact(circuit, sender, [&](const Contact& contact) {
      out << fmt::format("    -> {} weight {} delay {}\n", nameOf(contact.compartment),
                         contact.weight, contact.delay);
    });
  };
  for (uint32_t input = circuit.compartments(); input < circuit.neuronOf.size(); ++input) {
    out << (input == circuit.compartments() ? "host\n  " : "  ") << nameOf(input) << '\n';
    list(input);
  }
  for (uint32_t cx = 0; cx < circuit.compartments(); ++cx) {
    const Soma& soma = circuit.somas[cx];
    if (const Core& core = configuration_.cores[soma.core];
        cx == circuit.firstCompartment[soma.core]) {
      out << fmt::format("chip {} core {}\n", core.address.chipId, core.address.coreId);
    }
    out << fmt::format("  {} threshold {} bias {} u {} v {} keeps u {:.3f} v {:.3f}{}\n",
                       nameOf(cx), inUnits(soma.threshold), inUnits(soma.bias),
                       inUnits(circuit.initial[cx].u), inUnits(circuit.initial[cx].v),
                       kept(soma.keepU), kept(soma.keepV), soma.noisy ? " noisy" : "");
    list(cx);
  }
}

void LoihiImage::emitSanafe(llvm::raw_ostream& out) const {
  const Circuit circuit(configuration_, map_.chipNeurons);
  const mapping::Board& board = configuration_.chip.board;
  const uint32_t compartments = circuit.compartments();
  const std::vector<std::string> trains = sanafeTrains(circuit, manifest_, map_.time);
  // SANA-FE has no host, so inputs go on the cores after the last.
  const int hostPlace = static_cast<int>(configuration_.coresByPlace().size());
  const int inputsInCore = configuration_.chip.core.compartments;
  const int places =
      hostPlace + (static_cast<int>(trains.size()) + inputsInCore - 1) / inputsInCore;
  const bool delays =
      std::ranges::any_of(circuit.contacts, [](auto& each) { return each.delay > 1; });
  if (places > board.coresPerChip() || map_.draws ||
      std::ranges::any_of(circuit.contacts,
                          [](auto& each) { return each.delay > kLongestSanafeDelay; })) {
    throw Error(Fault::Target, "SANA-FE's Loihi has one chip, delays of at most {}, and no coins",
                kLongestSanafeDelay);
  }

  out << "network:\n  name: spk\n  groups:\n    - name: cx\n      attributes: []\n      neurons:\n";
  for (uint32_t cx = 0; cx < compartments; ++cx) {
    const Soma& soma = circuit.somas[cx];
    out << fmt::format(
        "        - {}: [threshold: {:#}, bias: {:#}, potential: {:#}, "
        "input_decay: {:#}, leak_decay: {:#}, reset: 0.0, reset_mode: hard]\n",
        cx, inUnits(soma.threshold), inUnits(soma.bias), inUnits(circuit.initial[cx].v),
        kept(soma.keepU), kept(soma.keepV == 1 ? 0 : soma.keepV));
  }
  if (!trains.empty()) out << "    - name: in\n      attributes: []\n      neurons:\n";
  for (size_t input = 0; input < trains.size(); ++input) {
    out << fmt::format("        - {}: [spikes: [{}]]\n", input, trains[input]);
  }

  out << (circuit.contacts.empty() ? "  edges: []\n" : "  edges:\n");
  for (uint32_t sender = 0; sender < circuit.neuronOf.size(); ++sender) {
    const bool isInput = sender >= compartments;
    forEachContact(circuit, sender, [&](const Contact& contact) {
      out << fmt::format("    - {}.{} -> cx.{}: [weight: {}, delay: {}]\n", isInput ? "in" : "cx",
                         isInput ? sender - compartments : sender, contact.compartment,
                         contact.weight, contact.delay - 1);
    });
  }

  out << "mappings:\n";
  const auto at = [&](int place) {
    return fmt::format("core: {}.{}", place / board.coresPerTile, place % board.coresPerTile);
  };
  for (uint32_t cx = 0; cx < compartments; ++cx) {
    out << fmt::format(
        "  - cx.{}: [{}, synapse: loihi_sparse_synapse, dendrite: loihi_dendrites{}]\n", cx,
        at(configuration_.placeOf(configuration_.cores[circuit.somas[cx].core])),
        delays ? "_delay" : "");
  }
  for (int input = 0; input < std::ssize(trains); ++input) {
    out << fmt::format("  - in.{}: [{}, soma: \"loihi_inputs[{}]\"]\n", input,
                       at(hostPlace + input / inputsInCore), input % inputsInCore);
  }
}

}  // namespace spk::loihi
