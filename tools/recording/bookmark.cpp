#include "tools/recording/bookmark.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>

#include "runtime/support/error.h"

namespace spk {

Bookmark::Bookmark(OutputFile& file)
    : file_(file), headerSize_(file.stream().tell()), size_(headerSize_) {
  if (!file.draft().empty()) return;
  throw Error(Fault::File, "spikes that go into a pipe or a device cannot be resumed")
      .at({file.path()})
      .help("write them to a file");
}

void Bookmark::transfer(Archive& archive) {
  if (!archive.reads()) {
    file_.keepDraft();
    const auto draft = readFile(file_.draft());
    checksum_ = llvm::crc32(checksum_, arrayRefFromStringRef(draft->getBuffer().substr(size_)));
    size_ = draft->getBufferSize();
  }
  archive(size_, checksum_);
  if (archive.reads()) restore();
}

void Bookmark::restore() {
  for (const std::filesystem::path& path : {file_.draft(), file_.path()}) {
    if (!std::filesystem::is_regular_file(path)) continue;
    const auto earlier = readFile(path);
    const llvm::StringRef bytes = earlier->getBuffer().slice(headerSize_, size_);
    if (headerSize_ + bytes.size() != size_ ||
        llvm::crc32(arrayRefFromStringRef(bytes)) != checksum_)
      continue;
    if (path == file_.draft()) {
      file_.stream().seek(size_);
    } else {
      file_.stream() << bytes;
    }
    return file_.check();
  }
  throw Error(Fault::Data, "the spikes up to the checkpoint are in neither '{}' nor '{}'",
              file_.path().string(), file_.draft().filename().string())
      .help("put that file back, or delete the checkpoint to start again");
}

}  // namespace spk
