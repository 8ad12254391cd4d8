// Reading and writing whole files. Every failure is an Error that names the file.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <memory>

namespace spk {

/// The file's bytes, memory-mapped if it is large. No terminator follows them.
std::unique_ptr<llvm::MemoryBuffer> readFile(const std::filesystem::path& path);

/// A file that appears whole at `commit`, or not at all. It keeps the permissions that it had.
class OutputFile {
 public:
  enum class Draft : uint8_t {
    Private,  ///< It has a name of its own, and is always new.
    /// It is PATH.partial, where a later process finds it, and is written over from its start. It
    /// reaches the disk before it replaces PATH. Only one process can have it open.
    Durable,
  };

  explicit OutputFile(std::filesystem::path path, Draft draft = Draft::Private);
  OutputFile(const OutputFile&) = delete;
  ~OutputFile();

  llvm::raw_fd_ostream& stream() { return *stream_; }
  /// Throws if a write has failed, so that long work need not go on in vain.
  void check() const;
  void commit();

  const std::filesystem::path& path() const { return path_; }
  /// Empty for what cannot be replaced: a pipe, a device, or the file of standard output or error.
  const std::filesystem::path& draft() const { return draft_; }
  /// Puts a durable draft on the disk as far as it is written, to stay there even without `commit`.
  void keepDraft();

 private:
  void syncDraft();

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  bool durable_;
  bool keepsDraft_ = false;
  int descriptor_ = -1;
  std::unique_ptr<llvm::raw_fd_ostream> stream_;
};

/// The same, in one call.
void writeFile(const std::filesystem::path& path,
               llvm::function_ref<void(llvm::raw_ostream&)> write);

/// Fills a folder that appears whole or not at all. An existing folder is replaced only if it
/// holds nothing but files that the new one has too, so a user's own files are never lost.
void writeFolder(const std::filesystem::path& path,
                 llvm::function_ref<void(const std::filesystem::path&)> fill);

/// In any letter case. `extension` has its dot.
bool hasExtension(const std::filesystem::path& path, llvm::StringRef extension);

}  // namespace spk
