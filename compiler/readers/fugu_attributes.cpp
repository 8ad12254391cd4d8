#include "compiler/readers/fugu_attributes.h"

#include "compiler/readers/cells.h"
#include "runtime/support/error.h"

namespace spk {

bool NodeAttributes::take(std::string_view key, llvm::function_ref<double()> number) {
  const auto fraction = [&] {
    const double value = number();
    if (value >= 0 && value <= 1) return value;
    throw Error(Fault::Data, "'{}' must be from 0 to 1", key);
  };
  if (key == "threshold") {
    neuron_.threshold = number();
  } else if (key == "potential") {
    potential_ = number();
  } else if (key == "voltage") {
    neuron_.initial = number();
  } else if (key == "decay") {
    neuron_.decay = fraction();
  } else if (key == "leakage_constant") {
    kept_ = fraction();
  } else if (key == "bias") {
    neuron_.bias = number();
  } else if (key == "reset_voltage") {
    neuron_.reset = number();
  } else if (key == "p") {
    neuron_.p = fraction();
  } else {
    return false;
  }
  return true;
}

Neuron NodeAttributes::neuron(uint64_t identity, bool isInput) const {
  if (isInput) return {.identity = identity, .isInput = true};
  Neuron neuron = neuron_;
  neuron.identity = identity;
  neuron.initial = potential_.value_or(neuron.initial);
  if (kept_) neuron.decay = 1 - *kept_;
  return neuron;
}

Tick wholeSteps(double steps, std::string_view key, Tick least) {
  if (steps >= static_cast<double>(least) && steps < static_cast<double>(kNever))
    return static_cast<Tick>(steps);
  throw Error(Fault::Data, "'{}' must be at least {} and below 2^62", key, least);
}

void refuseMisspelt(llvm::StringRef key, std::span<const llvm::StringLiteral> known) {
  for (const llvm::StringRef name : known) {
    const bool near = name.size() > 5 && key.size() + 1 - name.size() <= 2 &&
                      key.edit_distance(name, true, 1) <= 1;
    if (!near && !key.trim().equals_insensitive(name)) continue;
    throw Error(Fault::Data, "the attribute {} is unknown", quote(key))
        .help(fmt::format("did you mean '{}'? If not, give it a name less alike", name.str()));
  }
}

void refuseLinkToInput(std::string_view name) {
  throw Error(Fault::Data, "this link ends at {}, which is an input", quote(name))
      .help("a node with 'spike_times' fires only when told");
}

}  // namespace spk
