// Each output, drawn as suits it. The report and `--plot` share these.
#pragma once

#include "compiler/values/array.h"

namespace spk {

struct Figure {
  enum class Kind : uint8_t { Line, HeatMap, Table };
  Kind kind;
  std::string name;  ///< "result.u" for a field of a record.
  Value value;
  // For a line, from outputs of the same length beside it:
  Value x;  ///< `x`, `t` or `time`.
  std::string xName;
  Value error;  ///< `NAME_stderr` or `stderr`.
  std::string errorName;
};

std::vector<Figure> figuresOf(const Value& outputs);

/// For a line or a heat map.
std::string drawFigure(const Figure& figure);

}  // namespace spk
