#include "targets/sim/target.h"

#include "targets/sim/fingerprint.h"
#include "targets/sim/image_file.h"
#include "targets/sim/lower.h"
#include "targets/sim/machine.h"

namespace spk::sim {
namespace {

constexpr std::string_view kName = "sim";

class SimImage final : public Image {
 public:
  SimImage(Tables tables, Manifest manifest)
      : tables_(std::move(tables)), manifest_(std::move(manifest)) {}

  const Tables& tables() const { return tables_; }
  const Manifest& manifest() const override { return manifest_; }

  ImageSummary summary() const override {
    return {.target = std::string(kName),
            .neurons = tables_.neuronCount(),
            .synapses = tables_.routes.size(),
            .timeScale = tables_.figures.ticksPerStep,
            .exact = tables_.identities.empty(),
            .sourceSynapses = tables_.routes.size()};
  }

  std::unique_ptr<Machine> boot(int threads) const override {
    return makeMachine(tables_, {.threads = threads});
  }

  void write(const std::filesystem::path& path) const override {
    writeImage(path, tables_, manifest_);
  }

  uint64_t fingerprint() const override { return fingerprintOf(tables_); }

 private:
  Tables tables_;
  Manifest manifest_;
};

class SimTarget final : public Target {
 public:
  std::string_view name() const override { return kName; }

  std::unique_ptr<Image> compile(Program program, const TargetOptions& /*options*/,
                                 Console& console) const override {
    return std::make_unique<SimImage>(lower(program.network, console), std::move(program.manifest));
  }

  bool recognizes(const std::filesystem::path& path) const override { return looksLikeImage(path); }

  std::unique_ptr<Image> open(const std::filesystem::path& path) const override {
    auto [tables, manifest] = readImage(path);
    return std::make_unique<SimImage>(std::move(tables), std::move(manifest));
  }
};

}  // namespace

const Target& target() {
  static const SimTarget instance;
  return instance;
}

const Tables* tablesOf(const Image& image) {
  const auto* own = dynamic_cast<const SimImage*>(&image);
  return own ? &own->tables() : nullptr;
}

std::unique_ptr<Image> openToPassOn(const std::filesystem::path& path) {
  auto [tables, manifest] = readImage(path, true);
  return std::make_unique<SimImage>(std::move(tables), std::move(manifest));
}

std::unique_ptr<Machine> boot(const Image& image, const BootOptions& options) {
  return makeMachine(dynamic_cast<const SimImage&>(image).tables(), options);
}

}  // namespace spk::sim
