// The nodes and edges of a NIR file, with nested graphs opened up.
#pragma once

#include <optional>
#include <span>

#include "compiler/nir/hdf5/tree.h"
#include "runtime/support/console.h"

namespace spk::nir {

constexpr size_t kMaxNodes = 10'000;

enum class Type : uint8_t {
  Input,
  Output,
  Identity,  ///< Also the Input and Output of a nested graph.
  Affine,
  Linear,
  Scale,
  Conv1d,
  Conv2d,
  SumPool2d,
  AvgPool2d,
  Flatten,
  Delay,
  I,
  LI,
  CubaLI,
  Threshold,
  IF,
  LIF,
  CubaLIF,
};

std::string_view nameOf(Type type);
constexpr bool fires(Type type) { return type >= Type::Threshold; }

struct Node {
  std::string name;  ///< With its path of graphs: "lif1.lif".
  Type type = Type::Identity;
  const Tree* fields = nullptr;  ///< Null for an Input or Output that the file only implies.
  std::vector<size_t> sources;   ///< The nodes whose outputs it adds up.
  Shape in;
  Shape out;

  const Tree* find(std::string_view field) const { return fields ? fields->find(field) : nullptr; }
  /// A field of finite numbers.
  const Tree& array(std::string_view field) const;
  /// A field of whole numbers, from `least` up. With a `count`, one number may stand for that many.
  Shape integers(std::string_view field, int64_t least, size_t count = 0) const;
  /// A field's number for each element of `shape`, broadcast as NumPy would.
  std::vector<double> each(std::string_view field, const Shape& shape,
                           std::optional<double> fallback = {}) const;

  /// An error that names the node.
  template <typename... Args>
  Error fault(fmt::format_string<Args...> format, Args&&... args) const {
    return {Fault::Data, "the {} node '{}' {}", nameOf(type), name,
            fmt::vformat(format, fmt::make_format_args(args...))};
  }
};

struct Graph {
  /// Each comes after its sources, but for those that close a loop.
  std::vector<Node> nodes;
  std::optional<double> dt;  ///< From the metadata.
};

/// The graph points into the tree. Its shapes are still empty.
Graph graphIn(const Tree& file, const Location& where, Console& console);

}  // namespace spk::nir
