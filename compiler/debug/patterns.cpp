#include "compiler/debug/patterns.h"

#include <fnmatch.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/passes/time_grid.h"

namespace spk {
namespace {

/// In names, brackets are subscripts and never sets of characters.
bool matchesGlob(std::string_view pattern, const std::string& name) {
  std::string escaped;
  for (const char c : pattern)
    escaped += c == '[' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

/// The indices that a subscript picks along one axis.
struct Stretch {
  int64_t begin = 0;
  int64_t end = kNever;
};

/// From "3, 0:10, *]". Nothing, if a part is none of these.
std::optional<std::vector<Stretch>> stretchesIn(llvm::StringRef subscripts) {
  if (!subscripts.consume_back("]")) return std::nullopt;
  std::vector<Stretch> stretches;
  for (const llvm::StringRef part : llvm::split(subscripts, ',')) {
    Stretch& stretch = stretches.emplace_back();
    const auto read = [](llvm::StringRef text, int64_t& bound) {
      return text.trim().empty() || (llvm::to_integer(text.trim(), bound, 10) && bound >= 0);
    };
    if (part.trim() == "*") continue;
    const auto [begin, end] = part.split(':');
    if (part.trim().empty() || !read(begin, stretch.begin) || !read(end, stretch.end))
      return std::nullopt;
    if (!part.contains(':')) stretch.end = std::min(stretch.begin, kNever) + 1;
  }
  return stretches;
}

/// Axes without a stretch are picked whole.
bool liesIn(llvm::ArrayRef<Stretch> stretches, const Shape& shape, int64_t position) {
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    const int64_t index = position % shape[axis];
    if (axis < stretches.size() && (index < stretches[axis].begin || index >= stretches[axis].end))
      return false;
  }
  return stretches.size() <= shape.size();
}

void addMatches(const Origins& origins, const Group& group, const std::string& pattern,
                std::vector<NeuronId>& into) {
  const bool labelled = !group.labels.empty();
  const bool whole = (!labelled || !group.name.empty()) && picks(pattern, group.name);
  auto [stem, subscripts] = llvm::StringRef(pattern).split('[');
  if (!whole && !labelled && (subscripts.empty() || !matchesGlob(stem, group.name))) return;
  const auto stretches = labelled ? std::nullopt : stretchesIn(subscripts);
  std::string element = pattern;
  if (!labelled) std::erase(element, ' ');
  for (uint32_t i = 0; i < group.count; ++i) {
    const NeuronId id{group.first + i};
    const int64_t position = group.positions.empty() ? i : group.positions[i];
    if (whole || (stretches ? liesIn(*stretches, group.shape, position)
                            : matchesGlob(element, origins.nameOf(id))))
      into.push_back(id);
  }
}

Error nothingMatches(const Origins& origins, const std::string& pattern) {
  const std::string_view stem = llvm::StringRef(pattern).split('[').first;
  std::vector<std::string> names;
  for (const Group& group : origins.groups) {
    if (group.name == stem) {
      return Error(Fault::Name, "there is no neuron '{}'", pattern)
          .note(origins[group.location],
                fmt::format("'{}' has the shape {}", stem, formatShape(group.shape)));
    }
    names.push_back(group.name);
    llvm::append_range(names, group.labels);
  }
  return Error(Fault::Name, "no neuron matches '{}'", pattern).help(suggestName(stem, names));
}

}  // namespace

bool picks(std::string_view pattern, std::string_view name) {
  return std::ranges::any_of(std::array{"", ".*", "#*"}, [&](const char* inside) {
    return matchesGlob(fmt::format("{}{}", pattern, inside), std::string(name));
  });
}

std::vector<NeuronId> neuronsMatching(const Origins& origins,
                                      llvm::ArrayRef<std::string> patterns) {
  std::vector<NeuronId> neurons;
  for (const std::string& pattern : patterns) {
    const size_t before = neurons.size();
    for (const Group& group : origins.groups) addMatches(origins, group, pattern, neurons);
    if (neurons.size() == before) throw nothingMatches(origins, pattern);
  }
  std::ranges::sort(neurons);
  neurons.erase(std::ranges::unique(neurons).begin(), neurons.end());
  return neurons;
}

Spike spikeNamed(const Origins& origins, Tick ticksPerStep, std::string_view text) {
  const auto [name, step] = llvm::StringRef(text).rsplit('@');
  if (step.empty())
    throw Error(Fault::Value, "expected a neuron and a step, as in 'cell[3]@17', found '{}'", text);
  std::vector<NeuronId> neurons = neuronsMatching(origins, {name.trim().str()});
  const auto exact = std::ranges::find_if(
      neurons, [&, name = name](NeuronId id) { return origins.nameOf(id) == name.trim(); });
  if (exact == neurons.end() && neurons.size() > 1) {
    throw Error(Fault::Value, "'{}' is {} neurons", name.str(), neurons.size())
        .help(fmt::format("pick one, such as '{}'", origins.nameOf(neurons.front())));
  }
  return {tickFromText(step, ticksPerStep), exact == neurons.end() ? neurons.front() : *exact};
}

std::string stepText(Tick tick, Tick ticksPerStep) {
  if (tick % ticksPerStep == 0) return std::to_string(tick / ticksPerStep);
  return fmt::format("{}", static_cast<double>(tick) / static_cast<double>(ticksPerStep));
}

Tick tickFromText(std::string_view text, Tick ticksPerStep) {
  double steps = 0;
  if (text.empty() || !llvm::to_float(llvm::StringRef(text).trim(), steps) || !(steps >= 0)) {
    throw Error(Fault::Value, "'{}' is not a step", text);
  }
  return TimeGrid(ticksPerStep).ticksIn(steps);
}

}  // namespace spk
