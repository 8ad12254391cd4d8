// Writes what image.schema.json describes. A table is an object of columns.
#include "runtime/support/files.h"
#include "targets/loihi/image.h"

namespace spk::loihi {
namespace {

/// Writes an object's keys, with what goes between them.
class ObjectWriter {
 public:
  explicit ObjectWriter(llvm::raw_ostream& out, const char* separator = ",")
      : out_(out), separator_(separator) {
    out << '{';
  }
  ObjectWriter(const ObjectWriter&) = delete;
  ~ObjectWriter() { out_ << '}'; }

  llvm::raw_ostream& key(std::string_view name) {
    if (!std::exchange(first_, false)) out_ << separator_;
    return out_ << '"' << name << "\":";
  }

 private:
  llvm::raw_ostream& out_;
  const char* separator_;
  bool first_ = true;
};

template <typename Row>
void writePart(llvm::raw_ostream& out, const Row& row) {
  ObjectWriter writer(out);
  for (const Field<Row>& field : Row::fields()) writer.key(field.name) << row.*field.member;
}

template <typename Row>
void writePart(llvm::raw_ostream& out, const std::vector<Row>& rows) {
  ObjectWriter writer(out);
  for (const Field<Row>& field : Row::fields()) {
    writer.key(field.name) << '[';
    for (const Row& row : rows) {
      if (&row != rows.data()) out << ',';
      out << row.*field.member;
    }
    out << ']';
  }
}

}  // namespace

void LoihiImage::write(const std::filesystem::path& path) const {
  writeFile(path, [&](llvm::raw_ostream& out) {
    ObjectWriter image(out, ",\n");
    image.key("format") << '"' << kImageFormat << '"';
    image.key("version") << kImageVersion;
    image.key("chip") << configuration_.chip.serialize();
    image.key("manifest") << manifest_.serialize();
    image.key("sourceMap") << map_.serialize();
    writePart(image.key("copies"), configuration_.copies);
    writePart(image.key("inputs"), configuration_.inputs);
    image.key("n2Cores") << '[';
    for (const Core& core : configuration_.cores) {
      out << (&core == configuration_.cores.data() ? "\n" : ",\n");
      ObjectWriter parts(out, ",\n ");
      forEachPart(
          core, [&](std::string_view name, const auto& part) { writePart(parts.key(name), part); });
    }
    out << "]\n";
  });
}

}  // namespace spk::loihi
