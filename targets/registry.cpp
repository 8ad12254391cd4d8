#include "targets/registry.h"

#include <array>

#include "targets/loihi/target.h"
#include "targets/sim/target.h"
#include "targets/truenorth/target.h"

namespace spk {

std::span<const Target* const> allTargets() {
  static const std::array targets = {&sim::target(), &loihi::target(), &truenorth::target()};
  return targets;
}

const Target& targetNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const Target* target : allTargets()) {
    if (target->name() == name) return *target;
    names.emplace_back(target->name());
  }
  throw Error(Fault::Name, "unknown target '{}'", name).help(suggestName(name, names));
}

const Target* targetOfImage(const std::filesystem::path& path) {
  for (const Target* target : allTargets()) {
    if (target->recognizes(path)) return target;
  }
  return nullptr;
}

}  // namespace spk
