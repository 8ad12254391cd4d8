#include "targets/truenorth/target.h"

#include "targets/truenorth/usage.h"

namespace spk::truenorth {
namespace {

constexpr std::string_view kName = "truenorth";

class TrueNorthImage final : public Image {
 public:
  explicit TrueNorthImage(Compiled compiled) : compiled_(std::move(compiled)) {}

  const Manifest& manifest() const override { return compiled_.manifest; }

  ImageSummary summary() const override {
    const auto& [chip, model, sites, ports, map, manifest] = compiled_;
    return {.target = std::string(kName),
            .neurons = model.neuronCount(),
            .synapses = model.synapseCount(),
            .cores = model.cores.size(),
            .chips = static_cast<uint64_t>(chip.chipsFor(model.cores.size())),
            .timeScale = compiled_.timeScale(),
            .exact = !map.rounded && !map.draws,
            .sourceSynapses = map.sourceSynapses()};
  }

  std::unique_ptr<Machine> boot(int threads) const override {
    return truenorth::boot(compiled_, threads);
  }
  void write(const std::filesystem::path& path) const override { writeImage(compiled_, path); }

  void report(llvm::raw_ostream& out) const override {
    mapping::printReport(resourcesOf(compiled_), compiled_.map, out);
  }

  std::vector<CoreUse> cores() const override { return useOfCores(compiled_); }

  bool emit(std::string_view form, llvm::raw_ostream& out) const override {
    if (form != "mapped") return false;
    printCores(compiled_, out);
    return true;
  }

 private:
  Compiled compiled_;
};

class TrueNorthTarget final : public Target {
 public:
  std::string_view name() const override { return kName; }

  std::unique_ptr<Image> compile(Program program, const TargetOptions& options,
                                 Console& console) const override {
    return std::make_unique<TrueNorthImage>(lower(std::move(program), options, console));
  }

  bool recognizes(const std::filesystem::path& path) const override {
    std::error_code ignored;
    return exists(path / kModelFile, ignored) || exists(path / kManifestFile, ignored);
  }

  std::unique_ptr<Image> open(const std::filesystem::path& path) const override {
    return std::make_unique<TrueNorthImage>(readImage(path));
  }
};

}  // namespace

const Target& target() {
  static const TrueNorthTarget kTarget;
  return kTarget;
}

}  // namespace spk::truenorth
