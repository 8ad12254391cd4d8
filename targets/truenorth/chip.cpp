#include "targets/truenorth/chip.h"

#include <cmath>

#include "targets/mapping/description.h"

namespace spk::truenorth {
namespace {

using nlohmann::json;

/// Calls `visit(key, member, least, most)`. The lowering's circuits need a quarter of a real core.
void forEachField(auto& chip, auto visit) {
  visit("axons_per_core", chip.axons, 64, kCoreSize);
  visit("neurons_per_core", chip.neurons, 64, kCoreSize);
  visit("mesh_side", chip.meshSide, 1, 64);
  visit("chips", chip.chips, 1, kMaxChips);
  visit("tick_seconds", chip.tickSeconds, 0, 1000);
  visit("idle_watts", chip.idleWatts, 0, 1000);
  visit("synaptic_event_joules", chip.synapticEventJoules, 0, 1);
  visit("hop_joules", chip.hopJoules, 0, 1);
}

mapping::Description descriptionOf(const Chip& chip) {
  mapping::Description description{"TrueNorth", {{"version", 1}}, {{"version", 1, 1}}};
  forEachField(chip, [&](const char* key, auto value, double least, double most) {
    description.builtIn[key] = value;
    description.bounds.push_back({key, least, most});
  });
  return description;
}

Chip chipOf(const json& described) {
  Chip chip;
  forEachField(chip, [&](const char* key, auto& value, auto...) { described[key].get_to(value); });
  return chip;
}

}  // namespace

std::vector<Site> Chip::sitesInOrder(size_t cores) const {
  const int chipsInRow = std::ceil(std::sqrt(chipsFor(cores)));
  std::vector<Site> sites;
  for (size_t core = 0; core < cores; ++core) {
    const int chip = core / coresOnChip();
    const int place = core % coresOnChip();
    sites.push_back({chip % chipsInRow * meshSide + place % meshSide,
                     chip / chipsInRow * meshSide + place / meshSide});
  }
  return sites;
}

Chip Chip::parse(std::string_view text) { return chipOf(descriptionOf({}).parse(text)); }

Chip Chip::load(const std::optional<std::filesystem::path>& file) {
  return chipOf(descriptionOf({}).load(file));
}

std::string Chip::serialize() const { return descriptionOf(*this).builtIn.dump(); }

}  // namespace spk::truenorth
