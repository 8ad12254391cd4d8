// A program compiled for Loihi.
#pragma once

#include "runtime/session/target.h"
#include "targets/loihi/registers.h"
#include "targets/mapping/source_map.h"

namespace spk::loihi {

constexpr std::string_view kImageFormat = "spk-loihi";
constexpr int kImageVersion = 1;

class LoihiImage final : public Image {
 public:
  /// Throws an Error if the configuration breaks one of the chip's limits.
  LoihiImage(Configuration configuration, mapping::SourceMap map, Manifest manifest);

  static std::unique_ptr<LoihiImage> compile(Program program, const TargetOptions& options,
                                             Console& console);
  static std::unique_ptr<LoihiImage> read(const std::filesystem::path& path);
  static bool isAt(const std::filesystem::path& path);

  const Manifest& manifest() const override { return manifest_; }
  ImageSummary summary() const override;
  std::unique_ptr<Machine> boot(int threads) const override;
  void write(const std::filesystem::path& path) const override;
  void report(llvm::raw_ostream& out) const override;
  /// Those of one run: the first copy, if there are several.
  std::vector<CoreUse> cores() const override;
  /// "mapped" and "sanafe".
  bool emit(std::string_view form, llvm::raw_ostream& out) const override;

  const Configuration& configuration() const { return configuration_; }
  const mapping::SourceMap& map() const { return map_; }

 private:
  void emitMapped(llvm::raw_ostream& out) const;
  void emitSanafe(llvm::raw_ostream& out) const;

  Configuration configuration_;
  mapping::SourceMap map_;
  Manifest manifest_;
};

}  // namespace spk::loihi
