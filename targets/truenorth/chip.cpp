#include "targets/truenorth/chip.h"

#include <algorithm>
#include <cmath>

#include "targets/truenorth/model/json_text.h"

namespace spk::truenorth {
namespace {

template <typename T>
struct Field {
  std::string_view key;
  T Chip::*member;
  T min;
  T max;
};

// The lowering's circuits need a quarter of a real core.
constexpr std::array<Field<int>, 4> kCounts = {{
    {"axons_per_core", &Chip::axons, 64, kCoreSize},
    {"neurons_per_core", &Chip::neurons, 64, kCoreSize},
    {"mesh_side", &Chip::meshSide, 1, 64},
    {"chips", &Chip::chips, 1, kMaxChips},
}};
constexpr std::array<Field<double>, 4> kCosts = {{
    {"tick_seconds", &Chip::tickSeconds, 0, 1e3},
    {"idle_watts", &Chip::idleWatts, 0, 1e3},
    {"synaptic_event_joules", &Chip::synapticEventJoules, 0, 1},
    {"hop_joules", &Chip::hopJoules, 0, 1},
}};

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

Chip Chip::parse(const Json& description) {
  Chip chip;
  for (const Json& value : description.members()) {
    const auto* count = std::ranges::find(kCounts, value.key(), &Field<int>::key);
    const auto* cost = std::ranges::find(kCosts, value.key(), &Field<double>::key);
    if (count != kCounts.end()) {
      chip.*count->member = value.integer(count->min, count->max);
    } else if (cost != kCosts.end()) {
      chip.*cost->member = value.number(cost->min, cost->max);
    } else if (value.key() == "version") {
      value.integer(1, 1);
    } else {
      value.reject("is not part of a TrueNorth board's description");
    }
  }
  return chip;
}

Chip Chip::load(const std::optional<std::filesystem::path>& description) {
  return description ? parse(JsonText(TextFile(*description)).whole()) : Chip();
}

std::string Chip::serialize() const {
  std::string json = R"({"version":1)";
  for (const auto& field : kCounts)
    json += fmt::format(",\"{}\":{}", field.key, this->*field.member);
  for (const auto& field : kCosts)
    json += fmt::format(",\"{}\":{}", field.key, this->*field.member);
  return json + "}";
}

}  // namespace spk::truenorth
