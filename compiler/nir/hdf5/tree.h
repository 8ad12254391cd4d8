// An HDF5 file as a plain tree of groups and arrays.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/network/shape.h"

namespace spk::nir {

/// In all the arrays of one file.
constexpr int64_t kMaxNumbers = 250'000'000;

struct Tree {
  enum class Kind : uint8_t { Group, Reals, Integers, Text, Other };

  std::string name;
  Kind kind = Kind::Group;
  Shape shape;
  std::vector<double> numbers;
  std::vector<std::string> strings;
  std::vector<Tree> children;  ///< When read, in order of name.

  bool holdsNumbers() const { return kind == Kind::Reals || kind == Kind::Integers; }
  /// Null if there is no such child.
  const Tree* find(std::string_view child) const;
};

/// Follows no link and reads no other file. Every Error names this one.
Tree readHdf5(const std::filesystem::path& path);

/// The bytes of a file whose root group has the tree's children. Arrays are compressed by gzip.
std::string encodeHdf5(const Tree& root);

}  // namespace spk::nir
