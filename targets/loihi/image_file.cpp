// The stored form of an image, which image.schema.json describes. A table is an object of columns.
#include <simdjson.h>

#include <fstream>

#include "runtime/support/files.h"
#include "targets/loihi/image.h"

namespace spk::loihi {
namespace {

using simdjson::ondemand::object;
using simdjson::ondemand::value;

constexpr std::string_view kFormat = "spk-loihi";
constexpr int64_t kVersion = 1;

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

value member(object& parent, std::string_view name) {
  value found;
  const simdjson::error_code problem = parent[name].get(found);
  if (problem == simdjson::NO_SUCH_FIELD) throw Error(Fault::Image, "'{}' is missing", name);
  if (problem) throw simdjson::simdjson_error(problem);
  return found;
}

int32_t readNumber(value number, std::string_view name) {
  int64_t wide = 0;
  if (number.get(wide) || wide != static_cast<int32_t>(wide)) {
    throw Error(Fault::Image, "a value of '{}' is not a whole number of 32 bits", name);
  }
  return static_cast<int32_t>(wide);
}

template <typename Row>
void readPart(object in, Row& row) {
  for (const Field<Row>& field : Row::fields()) {
    row.*field.member = readNumber(member(in, field.name), field.name);
  }
}

template <typename Row>
void readPart(object in, std::vector<Row>& rows) {
  for (const Field<Row>& field : Row::fields()) {
    const bool isFirst = field.member == Row::fields().front().member;
    size_t count = 0;
    for (const value number : member(in, field.name).get_array()) {
      if (isFirst) rows.emplace_back();
      if (count < rows.size()) rows[count].*field.member = readNumber(number, field.name);
      ++count;
    }
    if (count != rows.size()) {
      throw Error(Fault::Image, "'{}' is not as long as the rest of its table", field.name);
    }
  }
}

std::string_view textOf(object& parent, std::string_view name) {
  return member(parent, name).get_object().value().raw_json();
}

std::unique_ptr<LoihiImage> readImage(object in) {
  if (const int64_t version = member(in, "version"); version != kVersion) {
    throw Error(Fault::Image, "it has version {}, and this spk reads version {}", version,
                kVersion);
  }
  Configuration configuration{Chip::parse(textOf(in, "chip"))};
  Manifest manifest = Manifest::parse(textOf(in, "manifest"));
  auto map = mapping::SourceMap::parse(textOf(in, "sourceMap"), manifest.origins.neuronCount());
  readPart(member(in, "copies"), configuration.copies);
  readPart(member(in, "inputs"), configuration.inputs);
  for (object core : member(in, "n2Cores").get_array()) {
    forEachPart(configuration.cores.emplace_back(),
                [&](std::string_view name, auto& part) { readPart(member(core, name), part); });
  }
  return std::make_unique<LoihiImage>(std::move(configuration), std::move(map),
                                      std::move(manifest));
}

}  // namespace

void LoihiImage::write(const std::filesystem::path& path) const {
  writeFile(path, [&](llvm::raw_ostream& out) {
    ObjectWriter image(out, ",\n");
    image.key("format") << '"' << kFormat << '"';
    image.key("version") << kVersion;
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

std::unique_ptr<LoihiImage> LoihiImage::read(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view why) {
    return Error(Fault::Image, "this Loihi image cannot be run: {}", why)
        .at({path.string()})
        .help("compile it again with spkc");
  };
  const simdjson::padded_string text(std::string_view(readFile(path)->getBuffer()));
  try {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(text);
    return readImage(document.get_object());
  } catch (const simdjson::simdjson_error& problem) {
    throw refuse(problem.what());
  } catch (const Error& problem) {
    throw refuse(problem.what());
  }
}

bool LoihiImage::isAt(const std::filesystem::path& path) {
  std::string head(4096, ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head.find(fmt::format("\"{}\"", kFormat)) != std::string::npos;
}

}  // namespace spk::loihi
