#include "runtime/support/files.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/support/error.h"

namespace spk {
namespace {

namespace fs = std::filesystem;

void check(std::error_code problem, std::string_view verb, const fs::path& path) {
  if (problem)
    throw Error(Fault::File, "cannot {} '{}': {}", verb, path.string(), problem.message());
}

/// A free name in the same folder, so that renaming it cannot cross file systems.
fs::path draftBeside(const fs::path& path) {
  llvm::SmallString<128> suffix;
  llvm::sys::fs::createUniquePath(".%%%%%%%%.partial", suffix, false);
  return path.string() + suffix.c_str();
}

bool isOpenOn(int descriptor, const fs::path& path) {
  llvm::sys::fs::file_status open;
  llvm::sys::fs::file_status named;
  return !llvm::sys::fs::status(descriptor, open) && !llvm::sys::fs::status(path.string(), named) &&
         llvm::sys::fs::equivalent(open, named);
}

/// A copy of standard output or error, if the shell has opened that on the file; otherwise -1.
int sharedStreamOn(const fs::path& path) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (isOpenOn(stream, path)) return dup(stream);
  }
  return -1;
}

/// Fails if another process holds the draft, or has just renamed it. Some cluster file systems
/// have no locks, which is no failure.
bool claim(int descriptor, const fs::path& draft) {
  return (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
         isOpenOn(descriptor, draft);
}

}  // namespace

std::unique_ptr<llvm::MemoryBuffer> readFile(const fs::path& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string(), false, false);
  check(buffer.getError(), "read", path);
  return std::move(*buffer);
}

OutputFile::OutputFile(fs::path path, Draft draft)
    : path_(std::move(path)), durable_(draft == Draft::Durable) {
  std::error_code problem;
  const fs::file_status status = fs::status(path_, problem);
  if (fs::is_directory(status))
    spk::check(make_error_code(std::errc::is_a_directory), "write", path_);
  const bool replaces = fs::is_regular_file(status);
  if (replaces) descriptor_ = sharedStreamOn(path_);
  if (descriptor_ < 0 && !fs::is_other(status)) {
    // A rename would take no notice that the file is read-only.
    if (replaces && access(path_.c_str(), W_OK) != 0)
      spk::check({errno, std::generic_category()}, "write", path_);
    target_ = fs::weakly_canonical(fs::absolute(path_), problem);
    spk::check(problem, "write", path_);
    draft_ = durable_ ? fs::path(target_.string() + ".partial") : draftBeside(target_);
    keepsDraft_ = durable_ && fs::exists(draft_, problem);
  }
  if (descriptor_ < 0) {
    spk::check(llvm::sys::fs::openFileForWrite((draft_.empty() ? path_ : draft_).string(),
                                               descriptor_, llvm::sys::fs::CD_OpenAlways),
               "write", path_);
  }
  if (durable_ && !draft_.empty() && !claim(descriptor_, draft_)) {
    close(descriptor_);
    throw Error(Fault::File, "another process is writing '{}'", path_.string())
        .help("stop it first, or choose another name");
  }
  if (replaces && !draft_.empty()) fs::permissions(draft_, status.permissions(), problem);
  stream_ = std::make_unique<llvm::raw_fd_ostream>(descriptor_, false);
  stream_->SetBufferSize(1 << 18);
}

OutputFile::~OutputFile() {
  // The stream aborts the process if it dies with an error pending.
  stream_->flush();
  stream_->clear_error();
  // After a commit, a file of that name would be another process's.
  if (!keepsDraft_ && isOpenOn(descriptor_, draft_)) llvm::sys::fs::remove(draft_.string());
  close(descriptor_);
}

void OutputFile::check() const { spk::check(stream_->error(), "write", path_); }

void OutputFile::syncDraft() {
  stream_->flush();
  check();
  if (!durable_ || draft_.empty()) return;
  if (ftruncate(descriptor_, stream_->tell()) == 0 && fsync(descriptor_) == 0) return;
  spk::check({errno, std::generic_category()}, "write", path_);
}

void OutputFile::keepDraft() {
  syncDraft();
  keepsDraft_ = true;
}

void OutputFile::commit() {
  syncDraft();
  std::error_code problem;
  if (!draft_.empty()) fs::rename(draft_, target_, problem);
  spk::check(problem, "write", path_);
}

void writeFile(const fs::path& path, llvm::function_ref<void(llvm::raw_ostream&)> write) {
  OutputFile file(path);
  write(file.stream());
  file.commit();
}

bool hasExtension(const fs::path& path, llvm::StringRef extension) {
  return extension.equals_insensitive(path.extension().string());
}

void writeFolder(const fs::path& path, llvm::function_ref<void(const fs::path&)> fill) {
  std::error_code problem;
  fs::path target = fs::weakly_canonical(fs::absolute(path), problem);
  check(problem, "write", path);
  if (!target.has_filename()) target = target.parent_path();
  const fs::path draft = draftBeside(target);
  const auto discard = llvm::make_scope_exit([&] { fs::remove_all(draft, problem); });
  fs::create_directory(draft, problem);
  check(problem, "write", path);
  try {
    fill(draft);
  } catch (const Error& error) {
    const auto [before, after] = llvm::StringRef(error.what()).split(draft.string());
    if (after.empty()) throw;
    // The draft's name would mean nothing to a user.
    throw Error(error.fault(), "{}{}{}", before.str(), path.string(), after.str());
  }

  if (fs::is_directory(target)) {
    for (const auto& entry : fs::directory_iterator(target)) {
      if (fs::exists(draft / entry.path().filename())) continue;
      throw Error(Fault::File, "cannot replace '{}': it holds '{}', which would be lost",
                  path.string(), entry.path().filename().string())
          .help("choose a new or empty folder");
    }
    if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) != 0) {
      problem.assign(errno, std::generic_category());
    }
  } else {
    fs::rename(draft, target, problem);
  }
  check(problem, "write", path);
}

}  // namespace spk
