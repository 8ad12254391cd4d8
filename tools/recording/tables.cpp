#include "tools/recording/tables.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "runtime/support/error.h"

namespace spk {

std::string csvCell(std::string_view text) {
  double number = 0;
  const bool isFormula =
      text.find_first_of("=+-@\t\r") == 0 && !llvm::to_float(llvm::StringRef(text), number);
  std::string cell = isFormula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

// The header has one length whatever the shape, so that it can be written again in place.
std::string NpyWriter::header(Type type, const Shape& shape) {
  constexpr size_t kTextBytes = 512 - 10;
  const std::string text = fmt::format(
      "{{'descr': '<{}8', 'fortran_order': False, 'shape': ({}{})}}",
      type == Type::Integer ? 'i' : 'f', fmt::join(shape, ", "), shape.empty() ? "" : ",");
  const std::string start = {
      '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, static_cast<char>(kTextBytes % 256), kTextBytes / 256};
  return start + fmt::format("{:<{}}\n", text, kTextBytes - 1);
}

NpyWriter::NpyWriter(OutputFile& file, Type type, Shape rowShape)
    : out_(file.stream()), type_(type), shape_(std::move(rowShape)) {
  if (!out_.supportsSeeking()) throw Error(Fault::File, "a .npy recording cannot go into a pipe");
  shape_.insert(shape_.begin(), 1);
  out_ << header(type_, shape_);
}

void NpyWriter::finish() {
  shape_.front() = elements_ / std::max<int64_t>(1, sizeOf(shape_));
  const std::string text = header(type_, shape_);
  out_.pwrite(text.data(), text.size(), 0);
}

}  // namespace spk
