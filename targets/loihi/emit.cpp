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

/// A compartment's numbers in units, and what it keeps as fractions.
struct Soma {
  double threshold, bias, u, v, keepU, keepV;

  Soma(const Circuit& circuit, uint32_t id)
      : threshold(1.0 * at(circuit.registers, &BankRegisters::threshold, id) / kUnit),
        bias(1.0 * at(circuit.registers, &BankRegisters::bias, id) / kUnit),
        u(1.0 * at(circuit.initial, &BankState::u, id) / kUnit),
        v(1.0 * at(circuit.initial, &BankState::v, id) / kUnit),
        keepU(1.0 * at(circuit.registers, &BankRegisters::keepU, id) / kFullDecay),
        keepV(1.0 * at(circuit.registers, &BankRegisters::keepV, id) / kFullDecay) {}
};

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

/// Each core is a group. SANA-FE has no host, so the inputs go on the cores after the last.
class SanafeWriter {
 public:
  SanafeWriter(const Circuit& circuit, std::vector<std::string> trains, llvm::raw_ostream& out)
      : circuit_(circuit),
        configuration_(circuit.configuration),
        trains_(std::move(trains)),
        out_(out),
        hostPlace_(std::ssize(configuration_.coresByPlace())) {}

  bool fitsOneChip() const {
    const int64_t lastPlace =
        trains_.empty() ? hostPlace_ - 1 : placeOfInput(std::ssize(trains_) - 1);
    return lastPlace < configuration_.chip.board.coresPerChip();
  }

  void writeGroups() const {
    if (circuit_.longestDelay > 1) {
      out_ << "# The architecture's loihi_dendrites_delay needs update_every_timestep: true.\n";
    }
    out_ << "network:\n  name: spk\n  groups:\n";
    for (size_t core = 0; core < configuration_.cores.size(); ++core) {
      out_ << fmt::format("    - name: c{}\n      attributes: []\n      neurons:\n", core);
      for (uint32_t cx = 0; cx < configuration_.cores[core].cxCfg.size(); ++cx) {
        const Soma soma(circuit_, circuit_.firstCompartment[core] + cx);
        // SANA-FE rounds differently, so a decay that always clears v is written as complete.
        out_ << fmt::format(
            "        - {}: [threshold: {:#}, bias: {:#}, potential: {:#}, "
            "input_decay: {:#}, leak_decay: {:#}, reset: 0.0, reset_mode: hard]\n",
            cx, soma.threshold, soma.bias, soma.v, soma.keepU,
            soma.keepV * kFullDecay > 1 ? soma.keepV : 0);
      }
    }
    if (!trains_.empty()) out_ << "    - name: in\n      attributes: []\n      neurons:\n";
    for (size_t input = 0; input < trains_.size(); ++input) {
      out_ << fmt::format("        - {}: [spikes: [{}]]\n", input, trains_[input]);
    }
  }

  void writeEdges() const {
    out_ << (circuit_.routes.itemCount() == 0 ? "  edges: []\n" : "  edges:\n");
    for (uint32_t sender = 0; sender < circuit_.neuronOf.size(); ++sender) {
      forEachContact(circuit_, sender, [&](const Contact& contact) {
        out_ << fmt::format("    - {} -> {}: [weight: {}, delay: {}]\n", nameOf(sender),
                            nameOf(contact.compartment), contact.weight, contact.delay);
      });
    }
  }

  void writeMappings() const {
    out_ << "mappings:\n";
    for (size_t core = 0; core < configuration_.cores.size(); ++core) {
      out_ << fmt::format(
          "  - c{}: [core: {}, synapse: loihi_sparse_synapse, dendrite: loihi_dendrites{}]\n", core,
          addressOf(configuration_.placeOf(configuration_.cores[core])),
          circuit_.longestDelay > 1 ? "_delay" : "");
    }
    for (int64_t input = 0; input < std::ssize(trains_); ++input) {
      out_ << fmt::format("  - in.{}: [core: {}, soma: \"loihi_inputs[{}]\"]\n", input,
                          addressOf(placeOfInput(input)),
                          input % configuration_.chip.core.compartments);
    }
  }

 private:
  int64_t placeOfInput(int64_t input) const {
    return hostPlace_ + input / configuration_.chip.core.compartments;
  }
  std::string addressOf(int64_t place) const {
    const int cores = configuration_.chip.board.coresPerTile;
    return fmt::format("{}.{}", place / cores, place % cores);
  }
  std::string nameOf(uint32_t sender) const {
    if (sender >= circuit_.compartments())
      return fmt::format("in.{}", sender - circuit_.compartments());
    const uint32_t core = circuit_.coreOf(sender);
    return fmt::format("c{}.{}", core, sender - circuit_.firstCompartment[core]);
  }

  const Circuit& circuit_;
  const Configuration& configuration_;
  std::vector<std::string> trains_;
  llvm::raw_ostream& out_;
  int64_t hostPlace_;
};

}  // namespace

void LoihiImage::emitMapped(llvm::raw_ostream& out) const {
  const Circuit circuit(configuration_, map_.chipNeurons);
  const auto nameOf = [&](uint32_t sender) {
    const NeuronId neuron = circuit.neuronOf[sender];
    return neuron < map_.modelOf.size()
               ? manifest_.origins.nameOf(neuron)
               : fmt::format("{}%{}", manifest_.origins.nameOf(circuit.ownerOf(sender)),
                             uint32_t{neuron});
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
  for (size_t index = 0; index < configuration_.cores.size(); ++index) {
    const Core& core = configuration_.cores[index];
    out << fmt::format("chip {} core {}\n", core.address.chipId, core.address.coreId);
    for (uint32_t cx = 0, id = circuit.firstCompartment[index]; cx < core.cxCfg.size();
         ++cx, ++id) {
      const Soma soma(circuit, id);
      out << fmt::format("  {} threshold {} bias {} u {} v {} keeps u {:.3f} v {:.3f}{}\n",
                         nameOf(id), soma.threshold, soma.bias, soma.u, soma.v, soma.keepU,
                         soma.keepV,
                         core.cxProfileCfg[core.cxCfg[cx].cxProfile].enableNoise ? " noisy" : "");
      list(id);
    }
  }
}

void LoihiImage::emitSanafe(llvm::raw_ostream& out) const {
  const Circuit circuit(configuration_, map_.chipNeurons);
  const SanafeWriter writer(circuit, sanafeTrains(circuit, manifest_, map_.time), out);
  if (map_.draws || circuit.longestDelay > kLongestSanafeDelay || !writer.fitsOneChip()) {
    throw Error(Fault::Target, "SANA-FE's Loihi has one chip, delays of at most {}, and no coins",
                kLongestSanafeDelay)
        .help(fmt::format(
            R"(for shorter delays, give --chip a file with {{"core": {{"longestDelay": {}}}}})",
            kLongestSanafeDelay));
  }
  writer.writeGroups();
  writer.writeEdges();
  writer.writeMappings();
}

}  // namespace spk::loihi
