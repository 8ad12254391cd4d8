#include "targets/truenorth/model/json_text.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "runtime/support/limits.h"

namespace spk::truenorth {
namespace {

constexpr unsigned kParseFlags = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                                 rapidjson::kParseCommentsFlag | rapidjson::kParseStopWhenDoneFlag |
                                 rapidjson::kParseFullPrecisionFlag;

std::string_view viewOf(const rapidjson::Value& text) {
  return {text.GetString(), text.GetStringLength()};
}

/// Writing is recursive, so it stops before the stack could run out.
// NOLINTBEGIN(readability-identifier-naming): the names are rapidjson's.
struct ShallowWriter : rapidjson::Writer<rapidjson::StringBuffer> {
  using Writer::Writer;
  bool hasRoom() const { return level_stack_.GetSize() < kMaxNesting * sizeof(Level); }
  bool StartArray() { return hasRoom() && Writer::StartArray(); }
  bool StartObject() { return hasRoom() && Writer::StartObject(); }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

bool Json::isText() const { return value_->IsString(); }
bool Json::isList() const { return value_->IsArray(); }

int64_t Json::integer(int64_t min, int64_t max) const {
  if (!value_->IsInt64() || value_->GetInt64() < min || value_->GetInt64() > max) {
    reject(min == max ? fmt::format("must be {}", min)
                      : fmt::format("must be a whole number from {} to {}", min, max));
  }
  return value_->GetInt64();
}

bool Json::flag() const { return value_->IsBool() ? value_->GetBool() : integer(0, 1) == 1; }

std::string_view Json::text() const {
  if (!isText()) reject("must be a string");
  return viewOf(*value_);
}

std::vector<Json> Json::items() const {
  if (!isList()) reject("must be a list");
  std::vector<Json> items;
  items.reserve(value_->Size());
  for (const auto& item : value_->GetArray()) items.emplace_back(*text_, item, key_);
  return items;
}

std::vector<Json> Json::items(size_t count) const {
  std::vector<Json> all = items();
  if (all.size() != count) reject(fmt::format("has {} items, and needs {}", all.size(), count));
  return all;
}

std::vector<Json> Json::members() const {
  if (!value_->IsObject()) reject("must be an object");
  std::vector<Json> members;
  for (const auto& member : value_->GetObject()) {
    members.emplace_back(*text_, member.value, viewOf(member.name));
  }
  return members;
}

std::optional<Json> Json::find(std::string_view key) const {
  if (!value_->IsObject()) reject("must be an object");
  for (const auto& member : value_->GetObject()) {
    if (viewOf(member.name) == key) return Json(*text_, member.value, viewOf(member.name));
  }
  return std::nullopt;
}

Json Json::operator[](std::string_view key) const {
  const std::optional<Json> found = find(key);
  if (!found) reject(fmt::format("lacks '{}'", key));
  return *found;
}

std::string Json::dump() const {
  rapidjson::StringBuffer buffer;
  ShallowWriter writer(buffer);
  if (!value_->Accept(writer)) reject("is nested too deeply");
  return {buffer.GetString(), buffer.GetSize()};
}

void Json::reject(std::string_view complaint) const {
  const std::string subject = key_.empty() ? "this value" : fmt::format("'{}'", key_);
  text_->reject(key_.data() - text_->scratch_.data(), key_.size(),
                fmt::format("{} {}", subject, complaint));
}

struct JsonText::Tree {
  rapidjson::Document document;
};

JsonText::JsonText(TextFile file, Fault fault)
    : file_(std::move(file)),
      fault_(fault),
      scratch_(file_.text()),
      tree_(std::make_unique<Tree>()) {}

JsonText::~JsonText() = default;

std::optional<Json> JsonText::next() {
  position_ = std::min(scratch_.find_first_not_of(" \t\r\n", position_), scratch_.size());
  if (position_ == scratch_.size()) return std::nullopt;
  const std::string_view start = std::string_view(scratch_).substr(position_, 0);
  rapidjson::Document& document = tree_->document;
  document.GetAllocator().Clear();
  rapidjson::InsituStringStream stream(scratch_.data() + position_);
  if (document.ParseStream<kParseFlags>(stream).HasParseError()) {
    const size_t offset = position_ + document.GetErrorOffset();
    const bool onlyComments = document.GetParseError() == rapidjson::kParseErrorDocumentEmpty;
    if (onlyComments && offset == scratch_.size()) return std::nullopt;
    reject(offset, 1,
           fmt::format("this is not JSON. {}", GetParseError_En(document.GetParseError())));
  }
  position_ += stream.Tell();
  return Json(*this, document, start);
}

Json JsonText::whole() {
  const std::optional<Json> value = next();
  if (!value) reject(0, 0, "the file is empty");
  std::unique_ptr<Tree> kept = std::exchange(tree_, std::make_unique<Tree>());
  if (const std::optional<Json> extra = next()) extra->reject("comes after the file's one value");
  tree_ = std::move(kept);
  return *value;
}

void JsonText::reject(size_t offset, size_t length, std::string_view message) const {
  throw Error(fault_, "{}", message).at(file_.locate(offset, length));
}

}  // namespace spk::truenorth
