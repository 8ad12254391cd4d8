#include "targets/mapping/description.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "compiler/readers/text_file.h"

namespace spk::mapping {
namespace {

using nlohmann::json;

class Checker {
 public:
  Checker(const Description& description, std::string_view text, const std::string& file)
      : description_(description), text_(text), file_(file) {}

  void check(const json& given, const json& model, const std::string& path) const {
    if (model.is_number()) return checkNumber(given, model.is_number_integer(), path);
    if (given.type() != model.type()) {
      throw fault(path, model.is_array() ? "must be a list" : "must be an object");
    }
    if (model.is_object()) return checkMembers(given, model, path);
    for (const json& item : given) {
      check(item, model.front(), path);
      for (const auto& member : model.front().items()) {
        if (!item.contains(member.key())) throw fault(path, "lacks a '" + member.key() + "'");
      }
    }
  }

 private:
  void checkMembers(const json& given, const json& model, const std::string& path) const {
    for (const auto& member : given.items()) {
      const std::string name = path.empty() ? member.key() : path + "." + member.key();
      if (!model.contains(member.key())) {
        std::vector<std::string> keys;
        for (const auto& known : model.items()) keys.push_back(known.key());
        throw fault(name, fmt::format("is not part of {}'s description", description_.chipName))
            .help(suggestName(member.key(), keys));
      }
      check(member.value(), model[member.key()], name);
    }
  }

  void checkNumber(const json& given, bool whole, const std::string& path) const {
    const auto own = std::ranges::find(description_.bounds, path, &Description::Bounds::key);
    const auto [key, least, most] =
        own == description_.bounds.end() ? Description::Bounds{path, 0, 1e9} : *own;
    const bool isOfKind = whole ? given.is_number_integer() : given.is_number();
    if (isOfKind && given >= least && given <= most) return;
    throw fault(path, least == most ? fmt::format("must be {}", least)
                                    : fmt::format("must be a {}number from {} to {}",
                                                  whole ? "whole " : "", least, most));
  }

  /// The parser keeps no places, so each key of the path is looked for after the one before.
  Error fault(const std::string& path, std::string_view complaint) const {
    size_t offset = 0;
    size_t length = 0;
    for (llvm::StringRef rest = path; !rest.empty(); rest = rest.split('.').second) {
      const std::string key = '"' + rest.split('.').first.str() + '"';
      const size_t found = text_.find(key, offset);
      if (found != std::string_view::npos) std::tie(offset, length) = std::pair(found, key.size());
    }
    return Error(Fault::Data, "{} {}", path.empty() ? "a description" : "'" + path + "'", complaint)
        .at(Location::in(file_, text_, offset, length));
  }

  const Description& description_;
  std::string_view text_;
  const std::string& file_;
};

}  // namespace

json Description::parse(std::string_view text, const std::string& file) const {
  json given;
  try {
    given = json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::parse_error& problem) {
    throw Error(Fault::Data, "this is not JSON: {}",
                std::string_view(llvm::StringRef(problem.what()).split(" - ").second))
        .at(Location::in(file, text, std::min(problem.byte - 1, text.size())));
  } catch (const json::out_of_range&) {
    throw Error(Fault::Data, "a number in the description is too large").at({file});
  }
  Checker(*this, text, file).check(given, builtIn, "");
  json merged = builtIn;
  merged.merge_patch(given);
  return merged;
}

json Description::load(const std::optional<std::filesystem::path>& file) const {
  if (!file) return builtIn;
  const TextFile text(*file);
  return parse(text.text(), text.name());
}

}  // namespace spk::mapping
