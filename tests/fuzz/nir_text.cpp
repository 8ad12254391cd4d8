#include "tests/fuzz/nir_text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "runtime/support/text.h"

namespace spk::fuzz {
namespace {

using nir::Tree;
using Words = llvm::SmallVector<llvm::StringRef>;

constexpr int64_t kMostElements = 1000;
constexpr size_t kMostParts = 12;

Words wordsOf(llvm::StringRef text, llvm::StringRef separators) {
  Words words;
  llvm::SplitString(text, words, separators);
  return words;
}

Tree& childOf(Tree& group, llvm::StringRef name) {
  if (group.kind != Tree::Kind::Group) group = {group.name};
  const auto place = std::ranges::lower_bound(group.children, name.str(), {}, &Tree::name);
  if (place != group.children.end() && place->name == name) return *place;
  return *group.children.insert(place, {name.str()});
}

void fill(Tree& array, llvm::StringRef shape, llvm::ArrayRef<llvm::StringRef> words) {
  double number = 0;
  array = {array.name, llvm::to_float(words[0], number) ? Tree::Kind::Reals : Tree::Kind::Text};
  for (const llvm::StringRef word : wordsOf(shape, "[,]")) {
    uint8_t extent = 0;
    if (llvm::to_integer(word, extent) && array.shape.size() < kMostParts &&
        sizeOf(array.shape) * extent <= kMostElements) {
      array.shape.push_back(extent);
    }
  }
  for (int64_t i = 0; i < sizeOf(array.shape); ++i) {
    const llvm::StringRef word = words[i % words.size()];
    llvm::to_float(word, number);
    array.holdsNumbers() ? array.numbers.push_back(number) : array.strings.push_back(word.str());
  }
}

}  // namespace

Tree nirTreeOf(std::string_view text) {
  Tree file;
  const std::string valid = validUtf8(text);
  for (const llvm::StringRef line : wordsOf(valid, "\n")) {
    const Words words = wordsOf(line, " ");
    if (words.size() < 3 || words[0].count('/') > kMostParts) continue;
    Tree* array = &childOf(file, "node");
    for (const llvm::StringRef name : wordsOf(words[0], "/")) array = &childOf(*array, name);
    fill(*array, words[1], llvm::makeArrayRef(words).drop_front(2));
  }
  return file;
}

}  // namespace spk::fuzz
