// Tables of numbers that are written a row at a time, as CSV or as NumPy's .npy.
#pragma once

#include "runtime/network/shape.h"
#include "runtime/support/files.h"

namespace spk {

/// One CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csvCell(std::string_view text);

/// Its first axis grows as elements are added, and is filled in by `finish`.
class NpyWriter {
 public:
  enum class Type : uint8_t { Integer, Real };

  NpyWriter(OutputFile& file, Type type, Shape rowShape);

  void add(int64_t integer) { write(&integer); }
  void add(double real) { write(&real); }
  void finish();
  int64_t& elements() { return elements_; }

  /// For an array whose whole shape is known.
  static std::string header(Type type, const Shape& shape);

 private:
  void write(const void* element) {
    out_.write(static_cast<const char*>(element), 8);
    ++elements_;
  }

  llvm::raw_fd_ostream& out_;
  Type type_;
  Shape shape_;
  int64_t elements_ = 0;
};

}  // namespace spk
