#include "compiler/readers/vertex_names.h"

#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <utf8proc.h>

#include "compiler/readers/cells.h"
#include "runtime/support/archive.h"
#include "runtime/support/parallel.h"

namespace spk {
namespace {

/// The same for texts that look alike: accents composed, full-width letters and control characters
/// plain, and nothing invisible.
std::string normalForm(llvm::StringRef text, bool foldsCase) {
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                                     UTF8PROC_STRIPCC | (foldsCase ? UTF8PROC_CASEFOLD : 0));
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(text.bytes_begin(), std::ssize(text), &mapped, options);
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? text.str() : std::string(mapped, mapped + size);
}

/// "Rome" and "rome." are more likely a slip than two places, which "A" and "a" are not.
void refuseLookalikes(const TextFile& file, llvm::ArrayRef<std::string_view> names) {
  llvm::StringMap<std::string_view> spellings;
  const bool allPlain =
      llvm::all_of(names, [](std::string_view name) { return llvm::all_of(name, llvm::isPrint); });
  for (const llvm::StringRef name : names) {
    const bool isWord = name.size() >= 3 && llvm::none_of(name, llvm::isDigit);
    if (allPlain && !isWord) continue;
    const auto [first, isNew] =
        spellings.try_emplace(normalForm(isWord ? name.rtrim('.') : name, isWord), name);
    if (isNew) continue;
    throw Error(Fault::Data, "{} may or may not be the vertex {}", quote(name),
                quote(first->second))
        .at(file.locate(name))
        .note(file.locate(first->second), "the other spelling")
        .help("spell them alike, or make them differ by more than case, encoding or a full stop");
  }
}

/// For each edge, whether it touches no other.
std::vector<bool> loneEdges(const GraphFile& graph) {
  std::vector<size_t> degrees(graph.vertices);
  for (const int64_t vertex : llvm::concat<const int64_t>(graph.tail, graph.head))
    ++degrees[vertex];
  std::vector<bool> lone;
  for (const auto [tail, head] : llvm::zip(graph.tail, graph.head))
    lone.push_back(degrees[tail] == 1 && degrees[head] == 1);
  return lone;
}

/// Among rows of two names, a header or a title of two words looks just like an edge. As one, it
/// would touch no other, and either be the only such edge or stand above an empty line.
void refuseDoubtfulTop(const Layout& layout, const GraphFile& graph) {
  const TextFile& file = *layout.body.file;
  for (const std::string_view heading : layout.header) {
    if (!llvm::is_contained(graph.names, heading)) continue;
    throw Error(Fault::Data, "{} is a vertex, so this line may be a header or an edge",
                quote(heading))
        .at(file.locate(heading))
        .help("start the file with one header whose names are no vertices, such as 'node1 node2'");
  }
  if (!layout.header.empty() || graph.tail.size() < 2) return;

  Body rest = layout.body;
  Cells first;
  rest.takeRow(first);
  const std::vector<bool> lone = loneEdges(graph);
  if (!lone[0] || isNumber(first[0])) return;
  if (llvm::count(lone, true) > 1 && !takeLine(rest.text).empty()) return;
  throw Error(Fault::Data, "this line may be a title, a header or an edge")
      .at(file.locate(first[0]))
      .help("if it is an edge, put a header of 'from' and 'to' above it; if not, start it with #");
}

}  // namespace

void takeNames(GraphFile& graph, const Layout& layout, const Columns& read,
               const EdgeColumns& columns) {
  const TextFile& file = *layout.body.file;
  const std::array ends = {&read.texts[columns.tail], &read.texts[columns.head]};
  const auto nameAt = [&](size_t end) -> std::string_view { return (*ends[end % 2])[end / 2]; };
  // With the hashes ready, several look-ups can wait for memory at once.
  Buffer<uint32_t> hashes(2 * read.rows);
  setEach(hashes, [&](size_t end) { return digestOf(nameAt(end)); });
  llvm::DenseMap<llvm::CachedHashStringRef, int64_t> vertexNamed;
  std::vector<std::string_view> names;
  for (size_t end = 0; end < hashes.size(); ++end) {
    const std::string_view name = nameAt(end);
    if (name.empty()) throw Error(Fault::Data, "a vertex is missing").at(file.locate(name));
    const auto [entry, isNew] = vertexNamed.try_emplace({name, hashes[end]}, names.size());
    if (isNew) names.push_back(name);
    (end % 2 == 0 ? graph.tail : graph.head).push_back(entry->second);
  }
  refuseLookalikes(file, names);
  llvm::transform(names, std::back_inserter(graph.names), textOf);
  graph.vertices = std::ssize(names);
  if (layout.width() == 2) refuseDoubtfulTop(layout, graph);
}

}  // namespace spk
