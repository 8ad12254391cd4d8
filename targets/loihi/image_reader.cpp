// Reads what image.schema.json describes, in one pass and with no tree. Keys come in any order.
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "compiler/readers/text_file.h"
#include "targets/loihi/image.h"
#include "targets/loihi/limits.h"

namespace spk::loihi {
namespace {

/// Walks through a JSON text, and points at the place of each fault.
class Cursor {
 public:
  explicit Cursor(const TextFile& file) : file_(file), rest_(file.text()) {}

  /// The text from the next token on.
  std::string_view here() {
    const auto isSpace = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
    while (!rest_.empty() && isSpace(rest_.front())) rest_.remove_prefix(1);
    return rest_;
  }

  [[noreturn]] void reject(std::string_view where, std::string_view why) const {
    throw Error(Fault::Image, "{}", where.empty() ? "the file ends too soon" : why)
        .at(file_.locate(where.substr(0, 1)));
  }

  int32_t number() {
    const std::string_view start = here();
    int32_t value = 0;
    const auto [end, fault] = std::from_chars(start.begin(), start.end(), value);
    rest_ = {end, start.end()};
    if (fault != std::errc() || rest_.starts_with('.') || rest_.starts_with('e')) {
      reject(start, "expected a whole number of 32 bits");
    }
    return value;
  }

  /// Passes over any value, and returns its text.
  std::string_view value() {
    const std::string_view start = here();
    rapidjson::MemoryStream stream(start.data(), start.size());
    rapidjson::BaseReaderHandler<> ignore;
    constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseStopWhenDoneFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, ignore);
    if (result.IsError()) {
      reject(start.substr(result.Offset()),
             llvm::StringRef(rapidjson::GetParseError_En(result.Code())).rtrim('.').lower());
    }
    rest_.remove_prefix(stream.Tell());
    return start.substr(0, stream.Tell());
  }

  template <typename ReadItem>
  void list(ReadItem readItem, char opening = '[', char closing = ']') {
    expect(opening);
    if (take(closing)) return;
    do readItem();
    while (take(','));
    expect(closing);
  }

  /// Each of the names must be a key, once. Other keys are passed over.
  void object(std::vector<std::string_view> names,
              llvm::function_ref<void(std::string_view)> readMember) {
    const std::string_view start = here();
    std::vector<std::string_view> seen;
    const auto member = [&] {
      const std::string_view name = key();
      if (std::ranges::count(seen, name) > 0) reject(name, fmt::format("'{}' is repeated", name));
      if (std::erase(names, name) == 0) return static_cast<void>(value());
      seen.push_back(name);
      readMember(name);
    };
    list(member, '{', '}');
    if (!names.empty()) reject(start, fmt::format("'{}' is missing", names.front()));
  }

 private:
  bool take(char token) {
    if (!here().starts_with(token)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char token) {
    if (!take(token)) reject(rest_, fmt::format("expected '{}'", token));
  }

  std::string_view key() {
    if (!here().starts_with('"')) reject(rest_, "expected a key");
    const std::string_view quoted = value();
    expect(':');
    return quoted.substr(1, quoted.size() - 2);
  }

  const TextFile& file_;
  std::string_view rest_;
};

template <typename Row, typename ReadField>
void readFields(Cursor& in, ReadField readField) {
  static constexpr auto kFields = Row::fields();
  std::vector<std::string_view> names;
  names.reserve(kFields.size());
  for (const Field<Row>& field : kFields) names.push_back(field.name);
  in.object(std::move(names), [&](std::string_view name) {
    readField(*std::ranges::find(kFields, name, &Field<Row>::name));
  });
}

template <typename Row>
void readPart(Cursor& in, Row& row) {
  readFields<Row>(in, [&](Field<Row> field) { row.*field.member = in.number(); });
}

template <typename Row>
void readPart(Cursor& in, std::vector<Row>& rows) {
  bool isFirst = true;
  readFields<Row>(in, [&](Field<Row> field) {
    const std::string_view start = in.here();
    size_t count = 0;
    in.list([&] {
      const int32_t number = in.number();
      if (isFirst) rows.emplace_back();
      if (count < rows.size()) rows[count].*field.member = number;
      ++count;
    });
    if (count != rows.size()) {
      in.reject(start, fmt::format("'{}' is not as long as the rest of its table", field.name));
    }
    if (std::exchange(isFirst, false)) rows.shrink_to_fit();
  });
}

void readCore(Cursor& in, Core& core) {
  std::vector<std::string_view> names;
  forEachPart(core, [&](std::string_view name, const auto& /*part*/) { names.push_back(name); });
  in.object(std::move(names), [&](std::string_view key) {
    forEachPart(core, [&](std::string_view name, auto& part) {
      if (name == key) readPart(in, part);
    });
  });
}

class ImageReader {
 public:
  explicit ImageReader(const TextFile& file) : file_(file), in_(file) {}

  std::unique_ptr<LoihiImage> read() && {
    in_.object(
        {"format", "version", "chip", "manifest", "sourceMap", "copies", "inputs", "n2Cores"},
        [&](std::string_view name) { readMember(name); });
    if (!in_.here().empty()) in_.reject(in_.here(), "more follows its end");

    configuration_.chip = parse(chip_, Chip::parse);
    Manifest manifest = parse(manifest_, [](auto text) { return Manifest::parse(text); });
    mapping::SourceMap map = parse(sourceMap_, [&](std::string_view text) {
      return mapping::SourceMap::parse(text, manifest.origins.neuronCount());
    });
    try {
      return std::make_unique<LoihiImage>(std::move(configuration_), std::move(map),
                                          std::move(manifest));
    } catch (const BadCore& problem) {
      in_.reject(coreStarts_[problem.index], problem.what());
    }
  }

 private:
  void readMember(std::string_view name) {
    const std::string_view start = in_.here();
    if (name == "format" && in_.value() != fmt::format("\"{}\"", kImageFormat)) {
      in_.reject(start, fmt::format("its format is not \"{}\"", kImageFormat));
    }
    if (const int32_t version = name == "version" ? in_.number() : kImageVersion;
        version != kImageVersion) {
      in_.reject(start, fmt::format("it has version {}, and this spk reads version {}", version,
                                    kImageVersion));
    }
    if (name == "chip") chip_ = in_.value();
    if (name == "manifest") manifest_ = in_.value();
    if (name == "sourceMap") sourceMap_ = in_.value();
    if (name == "copies") readPart(in_, configuration_.copies);
    if (name == "inputs") readPart(in_, configuration_.inputs);
    if (name != "n2Cores") return;
    in_.list([&] {
      coreStarts_.push_back(in_.here());
      readCore(in_, configuration_.cores.emplace_back());
    });
  }

  template <typename Parser>
  std::invoke_result_t<Parser, std::string_view> parse(std::string_view text, Parser parser) const {
    try {
      return parser(text);
    } catch (Error& problem) {
      throw problem.at(file_.locate(text.substr(0, 1)));
    }
  }

  const TextFile& file_;
  Cursor in_;
  Configuration configuration_{};
  std::string_view chip_;
  std::string_view manifest_;
  std::string_view sourceMap_;
  std::vector<std::string_view> coreStarts_;
};

}  // namespace

std::unique_ptr<LoihiImage> LoihiImage::read(const std::filesystem::path& path) {
  const TextFile file(path);
  try {
    return ImageReader(file).read();
  } catch (const Error& problem) {
    throw Error(Fault::Image, "this Loihi image cannot be run: {}", problem.what())
        .at(problem.located() ? problem.where() : Location{file.name()})
        .help("compile it again with spkc");
  }
}

bool LoihiImage::isAt(const std::filesystem::path& path) {
  std::string head(4096, ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head.find(fmt::format("\"{}\"", kImageFormat)) != std::string::npos;
}

}  // namespace spk::loihi
