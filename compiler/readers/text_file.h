// A file of text, with whichever line ends.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/support/error.h"

namespace spk {

class TextFile {
 public:
  /// Anything but UTF-8 is a located Error.
  explicit TextFile(const std::filesystem::path& path);
  /// For a file whose bytes have been read already.
  TextFile(const std::filesystem::path& path, std::unique_ptr<llvm::MemoryBuffer> bytes);

  /// UTF-8 without a byte-order mark, and with no terminator. Lines end with LF or CRLF. The view
  /// stays valid when the file is moved.
  std::string_view text() const { return text_; }
  const std::string& name() const { return name_; }

  Location locate(size_t offset, size_t length) const;
  /// `part` is a view into `text()`.
  Location locate(std::string_view part) const {
    return locate(part.data() - text_.data(), part.size());
  }

 private:
  std::string name_;
  std::unique_ptr<llvm::MemoryBuffer> bytes_;
  std::string_view text_;
};

}  // namespace spk
