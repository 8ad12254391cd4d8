// Steps NIR's equations by Euler's method, as snnTorch and Norse do. docs/nir.md has the formulas.
#include "compiler/nir/model.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "compiler/nir/maps.h"

namespace spk::nir {
namespace {

/// Files mostly hold 32-bit floats, so a time that was meant as whole steps is off by this share.
constexpr double kFloatSlack = 1e-6;
/// A gain that is 1 but for the rounding of τ and R is taken as 1, so whole weights stay whole.
constexpr double kDoubleSlack = 1e-15;
/// Room for terms is made ahead, so that they are not copied as they grow; but they may merge.
constexpr double kMostReserved = 1 << 24;

/// For each element, v[t] = (1 − decay) · v[t − 1] + decay · rest + gain · x[t].
struct Integrator {
  std::vector<double> decay;
  std::vector<double> rest;
  std::vector<double> gain;
};

class Converter {
 public:
  Converter(const Graph& graph, const Request& request, Location where, Console& console)
      : nodes_(graph.nodes),
        request_(request),
        where_(std::move(where)),
        console_(console),
        dt_(request.dt ? request.dt : graph.dt),
        drives_(nodes_.size()),
        usesLeft_(nodes_.size()),
        started_(nodes_.size()) {
    if (dt_ && !isStepLength(*dt_))
      throw Error(Fault::Value, "dt must be a positive number, not {}", *dt_);
    for (size_t id = 0; id < nodes_.size(); ++id) {
      for (const size_t source : nodes_[id].sources) ++usesLeft_[source];
      usesLeft_[id] += nodes_[id].type == Type::Output;
    }
  }

  Model convert() {
    const std::vector<size_t> senders = sendersInOrder();
    model_.layerOf.resize(kFirstSender);
    for (const size_t id : senders) drives_[id] = addLayer(nodes_[id]);
    mixer_ = Mixer(model_.layerOf.size());
    for (size_t i = 0; i < senders.size(); ++i) {
      const Node& node = nodes_[senders[i]];
      if (fires(node.type)) fillLayer(model_.layers[i], node, inputOf(node));
    }
    for (size_t id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].type == Type::Output) addOutput(nodes_[id], take(id));
    }
    std::ranges::sort(model_.outputs, {}, &OutputPort::name);
    std::fill_n(model_.layerOf.begin(), kFirstSender, model_.layers.size());
    return std::move(model_);
  }

 private:
  using SharedDrive = std::shared_ptr<Drive>;

  std::vector<size_t> sendersInOrder() const {
    std::vector<size_t> senders;
    for (size_t id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].type == Type::Input) senders.push_back(id);
    }
    std::ranges::sort(senders, {}, [&](size_t id) { return std::string_view(nodes_[id].name); });
    for (size_t id = 0; id < nodes_.size(); ++id) {
      if (fires(nodes_[id].type)) senders.push_back(id);
    }
    return senders;
  }

  /// Returns its spikes.
  SharedDrive addLayer(const Node& node) {
    const auto first = static_cast<uint32_t>(model_.layerOf.size());
    model_.layerOf.resize(first + sizeOf(node.out), model_.layers.size());
    model_.layers.push_back({node.name, node.out, first});
    return std::make_shared<Drive>(Drive::ofSenders(first, sizeOf(node.out)));
  }

  void addOutput(const Node& node, SharedDrive drive) {
    if (const Tree* stated = node.find("shape");
        stated && std::reduce(stated->numbers.begin(), stated->numbers.end(), 1.0,
                              std::multiplies()) != static_cast<double>(drive->size()))
      warn(node.fault("is given the shape {}, and not the one it states", formatShape(node.in))
               .what());
    // Delayed spikes get neurons of their own, so that those due after the end are not counted.
    if (drive->holdsSpikes() && llvm::any_of(drive->terms, [](Term term) { return term.delay; })) {
      const SharedDrive delayed = std::exchange(drive, addLayer(node));
      model_.layers.back().neurons.assign(drive->size(), {.decay = 1});
      model_.layers.back().drive = *delayed;
    }
    model_.outputs.push_back({node.name, node.out, *drive});
  }

  SharedDrive inputOf(const Node& node) {
    std::vector<SharedDrive> addends(node.sources.size());
    std::ranges::transform(node.sources, addends.begin(), [&](size_t id) { return take(id); });
    if (addends.size() == 1) return addends.front();
    auto sum = std::make_shared<Drive>();
    std::vector<Mixer::Part> parts(addends.size());
    for (uint32_t i = 0; i < addends.front()->size(); ++i) {
      for (size_t j = 0; j < parts.size(); ++j) parts[j] = {addends[j].get(), i, 0, 1};
      naming(node, [&] { mixer_.append(*sum, parts); });
    }
    return sum;
  }

  /// A node's output, which is let go after its last use.
  SharedDrive take(size_t id) {
    const Node& node = nodes_[id];
    if (!drives_[id]) {
      if (started_[id]) throw node.fault("is in a loop that has no spiking node");
      started_[id] = true;
      drives_[id] = outputOf(node, inputOf(node));
    }
    return --usesLeft_[id] == 0 ? std::exchange(drives_[id], nullptr) : drives_[id];
  }

  /// The errors of drives say what went wrong, and this adds where.
  static void naming(const Node& node, llvm::function_ref<void()> work) {
    try {
      work();
    } catch (const Error& error) {
      throw Error(error.fault(), "{}", node.fault("{}", error.what()).what());
    }
  }

  SharedDrive outputOf(const Node& node, SharedDrive input) {
    const auto share = [](Drive drive) { return std::make_shared<Drive>(std::move(drive)); };
    switch (node.type) {
      case Type::Output:
      case Type::Identity:
      case Type::Flatten: return input;
      case Type::Scale: return share(scaled(node, *input, node.each("scale", node.out)));
      case Type::Delay: return share(delayed(node, *input));
      case Type::I:
      case Type::LI: return share(filtered(node, *input, membraneOf(node)));
      case Type::CubaLI:
        return share(filtered(node, filtered(node, *input, synapseOf(node)), membraneOf(node)));
      default: return share(mapped(node, *input));
    }
  }

  Drive mapped(const Node& node, const Drive& input) {
    const double terms =
        static_cast<double>(input.terms.size()) / static_cast<double>(input.size());
    const double products = static_cast<double>(sizeOf(node.out)) * reachOf(node) * terms;
    naming(node, [&] { mixer_.expect(products); });
    Drive drive;
    drive.terms.reserve(static_cast<size_t>(std::min(products, kMostReserved)) +
                        2 * sizeOf(node.out));
    std::vector<Mixer::Part> parts;
    forEachRow(node, [&](std::span<const Entry> entries, double bias) {
      parts.clear();
      for (const auto& [column, weight] : entries) parts.push_back({&input, column, 0, weight});
      naming(node, [&] { mixer_.append(drive, parts, bias); });
      console_.throwIfInterrupted();
    });
    return drive;
  }

  /// `constants` and `pulses` may be empty.
  Drive scaled(const Node& node, const Drive& input, std::span<const double> gains,
               std::span<const double> constants = {}, std::span<const double> pulses = {}) {
    Drive drive;
    drive.terms.reserve(input.terms.size());
    naming(node, [&] {
      for (uint32_t i = 0; i < input.size(); ++i) {
        mixer_.append(drive, std::array{Mixer::Part{&input, i, 0, gains[i]}},
                      constants.empty() ? 0 : constants[i], pulses.empty() ? 0 : pulses[i]);
      }
    });
    return drive;
  }

  Drive delayed(const Node& node, const Drive& input) {
    const std::vector<double> delays = node.each("delay", node.out);
    Drive drive;
    bool rounds = false;
    for (uint32_t i = 0; i < input.size(); ++i) {
      const double exact = delays[i] / dt();
      const double steps = std::round(exact);
      if (exact < 0 || steps > kMaxDelay)
        throw node.fault("delays by {} steps, outside 0 to {}", exact, kMaxDelay);
      rounds |= std::abs(exact - steps) > kFloatSlack * exact;
      const Mixer::Part part{&input, i, static_cast<uint32_t>(steps), 1};
      naming(node, [&] { mixer_.append(drive, {&part, 1}); });
    }
    if (rounds) warn(node.fault("is rounded to whole steps of {}", dt()).what());
    return drive;
  }

  Drive filtered(const Node& node, const Drive& input, const Integrator& integrator) {
    std::vector<double> constants(input.size());
    std::ranges::transform(integrator.decay, integrator.rest, constants.begin(), std::multiplies());
    Drive drive = scaled(node, input, integrator.gain, constants);
    naming(node, [&] {
      for (size_t i = 0; i < drive.size(); ++i) drive.addFilter(i, 1 - integrator.decay[i]);
    });
    return drive;
  }

  void fillLayer(Layer& layer, const Node& node, SharedDrive drive) {
    const bool compares = node.type == Type::Threshold;
    if (node.type == Type::CubaLIF)
      drive = std::make_shared<Drive>(filtered(node, *drive, synapseOf(node)));
    Drive& input = *drive;
    const Integrator membrane = compares ? lastFilterOf(input) : membraneOf(node);
    const std::vector<double> thresholds =
        node.each(compares ? "threshold" : "v_threshold", node.out);
    const std::vector<double> resets = node.each("v_reset", node.out, 0.0);

    std::vector<double> constants(input.size());
    std::vector<double> pulses(input.size());
    for (size_t i = 0; i < input.size(); ++i) {
      const double decay = membrane.decay[i];
      const double threshold = thresholds[i];
      const double start = threshold < 0 ? membrane.rest[i] : 0;
      // Until its lag has passed, the neuron is held at a voltage at which it does not fire.
      const double held = start < threshold || threshold >= 0 ? start : 2 * threshold;
      constants[i] = decay * (membrane.rest[i] - held);
      pulses[i] = (1 - decay) * (start - held);
      const bool subtracts = compares ? decay < 1 : request_.subtracts;
      layer.neurons.push_back({.threshold = threshold,
                               .decay = decay,
                               .bias = decay * held,
                               .reset = compares    ? 0
                                        : subtracts ? threshold - resets[i]
                                                    : (1 - decay) * resets[i],
                               .initial = (1 - decay) * held,
                               .subtracts = subtracts});
    }
    const auto allAre = [](const std::vector<double>& values, double value) {
      return std::ranges::count(values, value) == std::ssize(values);
    };
    if (compares) {
      layer.drive = scaled(node, withoutLastFilter(input), membrane.gain, constants, pulses);
    } else if (drive.use_count() == 1 && allAre(membrane.gain, 1) && allAre(constants, 0) &&
               allAre(pulses, 0)) {
      layer.drive = std::move(input);
    } else {
      layer.drive = scaled(node, input, membrane.gain, constants, pulses);
    }
    for (size_t i = 0; i < layer.drive.size(); ++i) {
      const Keeps& keeps = layer.drive.keeps[i];
      if (keeps[1] != 0) throw node.fault("{}", tooManyFilters().what());
      layer.neurons[i].currentDecay = 1 - keeps[0];
    }
  }

  // A Threshold after an integrator is one neuron that never resets.
  static Integrator lastFilterOf(const Drive& input) {
    Integrator membrane{.rest = std::vector(input.size(), 0.0),
                        .gain = std::vector(input.size(), 1.0)};
    for (const Keeps& keeps : input.keeps) membrane.decay.push_back(1 - keeps[keeps[1] != 0]);
    return membrane;
  }
  static Drive withoutLastFilter(Drive drive) {
    for (Keeps& keeps : drive.keeps) keeps[keeps[1] != 0] = 0;
    return drive;
  }

  Integrator synapseOf(const Node& node) {
    return leaky(node, "tau_syn", node.each("w_in", node.out, 1.0),
                 std::vector<double>(sizeOf(node.out)));
  }

  Integrator membraneOf(const Node& node) {
    std::vector<double> r = node.each("r", node.out);
    if (node.type != Type::I && node.type != Type::IF) {
      const bool hasTwo = node.type == Type::CubaLI || node.type == Type::CubaLIF;
      return leaky(node, hasTwo ? "tau_mem" : "tau", std::move(r), node.each("v_leak", node.out));
    }
    // Sinabs and snnTorch write r = 1 for a neuron that adds its input once in each step.
    if (llvm::any_of(r, [](double value) { return value != 1; })) {
      for (double& value : r) value = snapped(value * dt());
    } else if (request_.dt.value_or(1) != 1 && !std::exchange(warnedOfUnitR_, true)) {
      warn(node.fault("has r = 1, so it adds its input once in each step, whatever dt is").what());
    }
    return {std::vector<double>(r.size()), std::vector<double>(r.size()), r};
  }

  Integrator leaky(const Node& node, std::string_view field, std::vector<double> gains,
                   std::vector<double> rests) {
    std::vector<double> decays = node.each(field, node.out);
    for (size_t i = 0; i < decays.size(); ++i) {
      const double tau = decays[i];
      if (tau <= 0) throw node.fault("has {} for '{}', which must be positive", tau, field);
      if (dt() > tau * (1 + kFloatSlack)) {
        throw node.fault("has {} for '{}', which is less than a step of {}", tau, field, dt())
            .help("give a smaller dt");
      }
      decays[i] = std::min(dt() / tau, 1.0);
      gains[i] = snapped(gains[i] * decays[i]);
    }
    return {std::move(decays), std::move(rests), std::move(gains)};
  }

  static double snapped(double gain) { return std::abs(gain - 1) < kDoubleSlack ? 1 : gain; }

  double dt() {
    if (!dt_) warn(fmt::format("no dt is given, so a step is {}, as in snnTorch", kDefaultDt));
    return *(dt_ = dt_.value_or(kDefaultDt));
  }

  void warn(std::string message) { console_.warn({where_, std::move(message)}); }

  const std::vector<Node>& nodes_;
  const Request& request_;
  Location where_;
  Console& console_;
  std::optional<double> dt_;
  bool warnedOfUnitR_ = false;

  // For each node:
  std::vector<SharedDrive> drives_;
  std::vector<size_t> usesLeft_;
  std::vector<bool> started_;

  Mixer mixer_{0};
  Model model_;
};

}  // namespace

Model modelOf(const Tree& file, const Location& where, const Request& request, Console& console) {
  try {
    Graph graph = graphIn(file, where, console);
    inferShapes(graph);
    Model model = Converter(graph, request, where, console).convert();
    pipeline(model, where, console);
    return model;
  } catch (Error& error) {
    error.at(where);
    throw;
  }
}

}  // namespace spk::nir
