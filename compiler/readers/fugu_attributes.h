// What the attributes of a NetworkX node or edge mean, wherever the graph is held. Errors have no
// place: the caller adds it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <optional>
#include <span>

#include "runtime/network/network.h"

namespace spk {

constexpr std::array<llvm::StringLiteral, 10> kNodeKeys = {
    "id",   "threshold",     "potential", "voltage",    "decay", "leakage_constant",
    "bias", "reset_voltage", "p",         "spike_times"};
constexpr std::array<llvm::StringLiteral, 4> kLinkKeys = {"source", "target", "weight", "delay"};

/// Gathers a node's numbers, which may come in any order.
class NodeAttributes {
 public:
  /// Returns false, and does not call `number`, for a key that names no number of a neuron.
  bool take(std::string_view key, llvm::function_ref<double()> number);
  Neuron neuron(uint64_t identity, bool isInput) const;

 private:
  Neuron neuron_{.threshold = 1};
  std::optional<double> potential_;
  std::optional<double> kept_;
};

/// Fugu truncates.
Tick wholeSteps(double steps, std::string_view key, Tick least);

/// Other attributes are labels, but a slip in one that matters must not pass for its default.
void refuseMisspelt(llvm::StringRef key, std::span<const llvm::StringLiteral> known);

/// For a link into the input `name`.
[[noreturn]] void refuseLinkToInput(std::string_view name);

}  // namespace spk
