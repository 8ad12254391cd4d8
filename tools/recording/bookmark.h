#pragma once

#include "runtime/support/archive.h"
#include "runtime/support/files.h"

namespace spk {

/// How far a recording's file has got, so that another process can write on from there.
class Bookmark {
 public:
  /// The file has a durable draft, and its header has just been written. A header may change when
  /// the file is finished, so only what follows it is checked.
  explicit Bookmark(OutputFile& file);

  /// Saving puts the draft on the disk. Restoring finds the same bytes in the draft that a killed
  /// run left, or in the file that a stopped one did, and goes on after them.
  void transfer(Archive& archive);

 private:
  void restore();

  OutputFile& file_;
  uint64_t headerSize_;
  uint64_t size_;
  uint32_t checksum_ = 0;
};

}  // namespace spk
