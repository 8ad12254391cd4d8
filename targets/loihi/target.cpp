#include "targets/loihi/target.h"

#include "targets/loihi/image.h"

namespace spk::loihi {
namespace {

class LoihiTarget final : public Target {
 public:
  std::string_view name() const override { return "loihi"; }
  std::unique_ptr<Image> compile(Program program, const TargetOptions& options,
                                 Console& console) const override {
    return LoihiImage::compile(std::move(program), options, console);
  }
  bool recognizes(const std::filesystem::path& path) const override {
    return LoihiImage::isAt(path);
  }
  std::unique_ptr<Image> open(const std::filesystem::path& path) const override {
    return LoihiImage::read(path);
  }
};

}  // namespace

const Target& target() {
  static const LoihiTarget instance;
  return instance;
}

}  // namespace spk::loihi
