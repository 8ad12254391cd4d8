#include "compiler/readers/text_file.h"

#include <llvm/Support/ConvertUTF.h>
#include <simdjson.h>

#include "runtime/support/files.h"

namespace spk {
namespace {

/// Excel for the Mac ends lines with CR alone.
size_t findLoneReturn(std::string_view text) {
  size_t at = text.find('\r');
  while (at < text.size() && text.substr(at).starts_with("\r\n")) at = text.find('\r', at + 2);
  return at;
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path) : TextFile(path, readFile(path)) {}

TextFile::TextFile(const std::filesystem::path& path, std::unique_ptr<llvm::MemoryBuffer> bytes)
    : name_(path.string()), bytes_(std::move(bytes)), text_(bytes_->getBuffer()) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());

  if (const size_t firstReturn = findLoneReturn(text_); firstReturn != std::string_view::npos) {
    std::string converted(text_);
    for (size_t i = firstReturn; i < converted.size(); ++i) {
      if (converted[i] == '\r' && converted[i + 1] != '\n') converted[i] = '\n';
    }
    bytes_ = llvm::MemoryBuffer::getMemBufferCopy(converted);
    text_ = bytes_->getBuffer();
  }

  if (!simdjson::validate_utf8(text_.data(), text_.size())) {
    const auto* begin = reinterpret_cast<const llvm::UTF8*>(text_.data());
    const llvm::UTF8* fault = begin;
    llvm::isLegalUTF8String(&fault, begin + text_.size());
    throw Error(Fault::File, "byte 0x{:02X} is not valid UTF-8", *fault)
        .at(locate(fault - begin, 1))
        .help("save it as UTF-8 text: not in UTF-16 or a code page, as a workbook, or compressed");
  }
}

Location TextFile::locate(size_t offset, size_t length) const {
  return Location::in(name_, text_, offset, length);
}

}  // namespace spk
