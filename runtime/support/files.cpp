#include "runtime/support/files.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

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

void writeInPlace(const fs::path& path, const fs::path& shownAs,
                  llvm::function_ref<void(llvm::raw_ostream&)> write) {
  std::error_code problem;
  llvm::raw_fd_ostream out(path.string(), problem);
  check(problem, "write", shownAs);
  out.SetBufferSize(1 << 18);
  // The stream aborts the process if it dies with an error pending.
  const auto settle = llvm::make_scope_exit([&] {
    out.flush();
    out.clear_error();
  });
  write(out);
  out.flush();
  check(out.error(), "write", shownAs);
}

}  // namespace

std::unique_ptr<llvm::MemoryBuffer> readFile(const fs::path& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string(), false, false);
  check(buffer.getError(), "read", path);
  return std::move(*buffer);
}

void writeFile(const fs::path& path, llvm::function_ref<void(llvm::raw_ostream&)> write) {
  std::error_code problem;
  // A pipe or a device cannot be replaced.
  if (fs::is_other(fs::status(path, problem))) return writeInPlace(path, path, write);

  const fs::path target = fs::weakly_canonical(fs::absolute(path), problem);
  check(problem, "write", path);
  const fs::path draft = draftBeside(target);
  const auto discard = llvm::make_scope_exit([&] { llvm::sys::fs::remove(draft.string()); });
  writeInPlace(draft, path, write);
  fs::rename(draft, target, problem);
  check(problem, "write", path);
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
  fill(draft);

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
