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

/// Writes a file that appears whole or not at all.
void writeFile(const std::filesystem::path& path,
               llvm::function_ref<void(llvm::raw_ostream&)> write);

/// Fills a folder that appears whole or not at all. An existing folder is replaced only if it
/// holds nothing but files that the new one has too, so a user's own files are never lost.
void writeFolder(const std::filesystem::path& path,
                 llvm::function_ref<void(const std::filesystem::path&)> fill);

}  // namespace spk
