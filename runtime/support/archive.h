// Values as bytes, for checkpoints and messages. docs/formats.md gives the encoding.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

namespace spk {

template <typename T>
concept PlainNumber = (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&!std::is_same_v<T, bool>;

/// Either writes fields or reads them, so that one function lists a type's fields for both. That
/// function is `void transfer(Archive&, T&)`, in the type's namespace.
class Archive {
 public:
  /// One that writes.
  Archive() = default;
  /// One that reads. Whatever the bytes are, it stays within them or throws an Error.
  explicit Archive(std::string_view bytes) : reads_(true), rest_(bytes) {}

  void operator()(auto&... fields) { (field(fields), ...); }
  /// For a plain struct or a list of them, and only between processes of one build.
  template <typename T>
  void asInMemory(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes(&value, sizeof value);
    } else {
      constexpr size_t kItemBytes = sizeof(typename T::value_type);
      value.resize(count(value.size(), kItemBytes));
      bytes(value.data(), value.size() * kItemBytes);
    }
  }

  bool reads() const { return reads_; }
  bool atEnd() const { return rest_.empty(); }
  std::string written() && { return std::move(written_); }

 private:
  static_assert(std::endian::native == std::endian::little);

  void bytes(void* data, size_t size);
  /// Transfers the number of some items, each of which takes at least `itemBytes`.
  size_t count(size_t items, size_t itemBytes);

  void field(bool& flag);
  void field(auto& value) { transfer(*this, value); }
  void field(PlainNumber auto& number) { bytes(&number, sizeof number); }

  template <std::ranges::contiguous_range List>
  void field(List& list) {
    if constexpr (PlainNumber<typename List::value_type>) {
      asInMemory(list);
    } else {
      const size_t size = count(list.size(), 1);
      if (reads_) list.clear();
      for (size_t i = 0; i < size; ++i) field(reads_ ? list.emplace_back() : list[i]);
    }
  }

  template <typename T>
  void field(std::optional<T>& value) {
    bool present = value.has_value();
    field(present);
    if (reads_) value = present ? std::optional(T()) : std::nullopt;
    if (value) field(*value);
  }

  template <typename Key, typename T>
  void field(std::map<Key, T>& map) {
    const size_t size = count(map.size(), sizeof(Key));
    if (reads_) map.clear();
    auto entry = map.begin();
    for (size_t i = 0; i < size; ++i, ++entry) {
      Key key = reads_ ? Key() : entry->first;
      field(key);
      if (reads_) entry = map.try_emplace(map.end(), key);
      field(entry->second);
    }
  }

  bool reads_ = false;
  std::string_view rest_;
  std::string written_;
};

/// Throws an Error that says that saved data is damaged, and why, unless `sound`.
void requireIntact(bool sound, std::string_view otherwise);

template <typename... Fields>
std::string pack(const Fields&... fields) {
  Archive archive;
  archive(const_cast<Fields&>(fields)...);
  return std::move(archive).written();
}

void unpack(std::string_view bytes, auto&... fields) {
  Archive archive(bytes);
  archive(fields...);
  requireIntact(archive.atEnd(), "there are bytes after its end");
}

/// XXH3-64.
uint64_t digestOf(std::string_view bytes, uint64_t seed = 0);

}  // namespace spk
