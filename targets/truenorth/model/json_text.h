// Reads the JSON that IBM's tools write: comments, repeated keys, and one value after another.
// Every complaint is an Error that points at the nearest key.
#pragma once

#include <rapidjson/fwd.h>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/readers/text_file.h"

namespace spk::truenorth {

class JsonText;

/// A value, with the key that it stands under. It lasts until the text's next value is read.
class Json {
 public:
  Json(const JsonText& text, const rapidjson::Value& value, std::string_view key)
      : text_(&text), value_(&value), key_(key) {}

  std::string_view key() const { return key_; }
  bool isText() const;
  bool isList() const;

  int64_t integer(int64_t min, int64_t max) const;
  /// True, false, 1 or 0.
  bool flag() const;
  std::string_view text() const;
  std::vector<Json> items() const;
  std::vector<Json> items(size_t count) const;
  std::vector<Json> members() const;
  std::optional<Json> find(std::string_view key) const;
  Json operator[](std::string_view key) const;

  /// The value as compact text.
  std::string dump() const;

  /// Throws "'key' complaint".
  [[noreturn]] void reject(std::string_view complaint) const;

 private:
  const JsonText* text_;
  const rapidjson::Value* value_;
  std::string_view key_;
};

class JsonText {
 public:
  explicit JsonText(TextFile file, Fault fault = Fault::Data);
  ~JsonText();

  /// The next value at the top level, if there is one.
  std::optional<Json> next();
  /// The only value.
  Json whole();

  [[noreturn]] void reject(size_t offset, size_t length, std::string_view message) const;

 private:
  friend class Json;
  struct Tree;

  TextFile file_;
  Fault fault_;
  /// A copy that is parsed in place, so a string's address tells where in the file it stands.
  std::string scratch_;
  size_t position_ = 0;
  std::unique_ptr<Tree> tree_;
};

}  // namespace spk::truenorth
