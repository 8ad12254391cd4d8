// How numbers are written in spikes. docs/bricks.md has the table.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "runtime/network/shape.h"

namespace spk {

enum class Coding : uint8_t {
  TemporalL,
  TemporalB,
  UnaryL,
  UnaryB,
  BinaryL,
  BinaryB,
  Rate,
  Population,
  Word,
  OneHot,
  Current,
  Raster,
  Undefined,
};
constexpr size_t kCodingCount = static_cast<size_t>(Coding::Undefined) + 1;

/// Stands for null in an array of integers.
constexpr int64_t kNullInteger = std::numeric_limits<int64_t>::min();

std::string_view nameOf(Coding coding);
std::optional<Coding> codingNamed(std::string_view name);

constexpr bool isNumeric(Coding coding) { return coding < Coding::Raster; }
/// Whether silence means null, and not 0.
constexpr bool carriesNull(Coding coding) {
  return coding == Coding::TemporalL || coding == Coding::TemporalB || coding == Coding::OneHot;
}
/// Whether each value has a row of neurons, which forms a last axis.
constexpr bool hasLanes(Coding coding) {
  return coding == Coding::Population || coding == Coding::Word || coding == Coding::OneHot;
}
/// Whether the window's length is free, and does not follow from `max`.
constexpr bool hasFreeLength(Coding coding) { return coding == Coding::Rate || !isNumeric(coding); }

/// One spike of one value: which of its neurons, and at which step of the window.
struct CodedSpike {
  int64_t lane;
  int64_t step;
};

/// All that is known of a signal before it runs, except when it starts.
struct SignalType {
  Coding coding = Coding::Undefined;
  Shape shape;  ///< Of the values.
  int64_t max = 0;
  int64_t min = 0;  ///< Below 0 only for `current`.
  bool nullable = false;
  int64_t freeSteps = 0;  ///< The window's length, if the coding leaves it free.

  /// The binary digits of `max`; at least one.
  int64_t bits() const;
  /// Neurons for each value.
  int64_t lanes() const;
  /// The window's length; at least one step.
  int64_t steps() const;
  Shape neuronShape() const;
  /// The same values in another coding.
  SignalType as(Coding other) const;
  /// "binary_l[4] max 15"
  std::string describe() const;

  /// For a numeric coding other than `current`. Null gives no spike.
  void encode(int64_t value, llvm::function_ref<void(CodedSpike)> emit) const;
  /// The value of a window without spikes.
  int64_t silence() const { return carriesNull(coding) ? kNullInteger : 0; }
  /// The value once `spike` is added to those that made `value`. Spikes come in time order.
  int64_t decode(int64_t value, CodedSpike spike) const;

  bool operator==(const SignalType&) const = default;
};

}  // namespace spk
