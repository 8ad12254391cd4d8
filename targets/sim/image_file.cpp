#include "targets/sim/image_file.h"

#include <llvm/Support/MathExtras.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>

#include "runtime/support/files.h"
#include "runtime/support/pages.h"
#include "targets/sim/verify.h"

namespace spk::sim {
namespace {

static_assert(std::endian::native == std::endian::little, "the file holds memory as it is");

using Bytes = std::span<const std::byte>;
using Magic = std::array<char, 8>;

/// As in PNG, the odd bytes show up a transfer that took the file for text.
constexpr Magic kMagic = {'\x89', 'S', 'P', 'K', 'B', '\r', '\n', '\x1a'};
constexpr uint64_t kVersion = 1;
constexpr size_t kAlignment = 64;
constexpr size_t kSectionCount = 15;

struct Section {
  uint64_t size;
  uint64_t checksum;
};

struct Header {
  Magic magic;
  uint64_t version;
  std::array<Section, kSectionCount> sections;
};
static_assert(sizeof(Header) % kAlignment == 0);

/// Calls `visit` with each section's span, in the file's order.
void forEachSection(auto& figures, auto& manifest, auto& t, auto&& visit) {
  const auto each = [&](auto&... sections) {
    static_assert(sizeof...(sections) == kSectionCount);
    (visit(sections), ...);
  };
  each(figures, manifest, t.models, t.modelOfChunk, t.initials, t.identities, t.variedNeurons,
       t.variedInitials, t.rowStarts, t.routes, t.weightBytes, t.delays, t.knobs, t.rules,
       t.learning);
}

uint64_t checksumOf(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

/// The same, for mapped bytes that are to leave memory again.
uint64_t checksumInPassing(Bytes bytes) {
  constexpr size_t kAtOnce = size_t{4} << 20;
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  for (size_t done = 0; done < bytes.size();) {
    const size_t size = std::min(kAtOnce, bytes.size() - done);
    XXH3_64bits_update(state.get(), bytes.data() + done, size);
    releasePages(bytes.first(done += size));
  }
  return XXH3_64bits_digest(state.get());
}

size_t paddingAfter(size_t size) { return llvm::alignTo(size, kAlignment) - size; }

/// Takes bytes from the front of a file.
class Cursor {
 public:
  Cursor(llvm::StringRef file, bool passesThrough)
      : rest_(std::as_bytes(std::span(file.data(), file.size()))),
        checksumOf_(passesThrough ? checksumInPassing : checksumOf) {}

  Bytes take(uint64_t size) {
    requireSound(size <= rest_.size(), "it is cut short");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <typename T>
  void take(const Section& section, std::span<const T>& values) {
    const Bytes bytes = take(section.size);
    const Bytes padding = take(paddingAfter(bytes.size()));
    requireSound(checksumOf_(bytes) == section.checksum, "a checksum does not match");
    requireSound(std::count(padding.begin(), padding.end(), std::byte{0}) == std::ssize(padding) &&
                     bytes.size() % sizeof(T) == 0,
                 "a section has the wrong size");
    values = {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  bool atEnd() const { return rest_.empty(); }

 private:
  Bytes rest_;
  uint64_t (*checksumOf_)(Bytes);
};

std::pair<Tables, Manifest> parseImage(llvm::StringRef file, bool passesThrough) {
  if (!file.startswith({kMagic.data(), std::min(kMagic.size(), file.size())})) {
    throw Error(Fault::Image, "this is not a simulator image").help("make one with spkc");
  }
  Cursor cursor(file, passesThrough);
  Header header;
  std::memcpy(&header, cursor.take(sizeof header).data(), sizeof header);
  if (header.version != kVersion) {
    throw Error(Fault::Image, "the image has version {}; this spk reads version {}", header.version,
                kVersion)
        .help("compile its source again");
  }

  Tables tables{.passesThrough = passesThrough};
  std::span<const Figures> figures;
  std::span<const char> manifestText;
  const Section* section = header.sections.data();
  forEachSection(figures, manifestText, tables,
                 [&](auto& values) { cursor.take(*section++, values); });
  requireSound(cursor.atEnd(), "there are bytes after its end");
  requireSound(figures.size() == 1, "a section has the wrong size");
  tables.figures = figures[0];
  Manifest manifest = Manifest::parse({manifestText.data(), manifestText.size()});
  verify(tables, manifest);
  return {std::move(tables), std::move(manifest)};
}

}  // namespace

void writeImage(const std::filesystem::path& path, const Tables& tables, const Manifest& manifest) {
  const std::string manifestText = manifest.serialize();
  const std::span figures(&tables.figures, 1);
  Header header{kMagic, kVersion, {}};
  std::vector<Bytes> parts = {std::as_bytes(std::span(&header, 1))};
  Section* section = header.sections.data();
  forEachSection(figures, manifestText, tables, [&](const auto& values) {
    const Bytes bytes = parts.emplace_back(std::as_bytes(std::span(values)));
    *section++ = {bytes.size(), checksumOf(bytes)};
  });
  writeFile(path, [&](llvm::raw_ostream& out) {
    for (const Bytes part : parts) {
      out.write(reinterpret_cast<const char*>(part.data()), part.size());
      out.write_zeros(paddingAfter(part.size()));
    }
  });
}

std::pair<Tables, Manifest> readImage(const std::filesystem::path& path, bool passThrough) {
  const std::shared_ptr<const llvm::MemoryBuffer> file = readFile(path);
  try {
    const bool isMapped = file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap;
    auto image = parseImage(file->getBuffer(), passThrough && isMapped);
    image.first.storage.push_back(file);
    return image;
  } catch (Error& error) {
    error.at({path.string()});
    throw;
  }
}

bool looksLikeImage(const std::filesystem::path& path) {
  if (path.extension() == ".spkb") return true;
  std::error_code problem;
  if (!std::filesystem::is_regular_file(path, problem)) return false;  // A look would drain a pipe.
  Magic magic{};
  std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
  return magic == kMagic;
}

}  // namespace spk::sim
