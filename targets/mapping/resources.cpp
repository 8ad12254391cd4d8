#include "targets/mapping/resources.h"

#include <fmt/core.h>

namespace spk::mapping {
namespace {

double shareOf(int64_t used, int64_t available) {
  return available == 0 ? 0 : static_cast<double>(used) / static_cast<double>(available);
}

}  // namespace

void Resource::addCore(int64_t need, int64_t limit) {
  used += need;
  available += limit;
  fullest = std::max(fullest, shareOf(need, limit));
}

void printReport(std::span<const Resource> resources, const SourceMap& map,
                 llvm::raw_ostream& out) {
  out << fmt::format("{:<22}{:>12}{:>12}{:>8}{:>14}\n", "resource", "used", "available", "share",
                     "fullest core");
  for (const auto& [name, used, available, fullest] : resources) {
    out << fmt::format("{:<22}{:>12}{:>12}{:>7.1f}%", name, used, available,
                       100 * shareOf(used, available));
    if (fullest >= 0) out << fmt::format("{:>13.1f}%", 100 * fullest);
    out << '\n';
  }
  out << fmt::format("time scale {}, lead-in {}\n", map.time.scale, map.time.leadIn);
  for (const std::string& note : map.notes) out << note << '\n';
}

}  // namespace spk::mapping
