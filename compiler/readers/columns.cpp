// Counts the lines of each chunk, so that all chunks can write to the final arrays at once, and
// then closes the gaps that comments and empty rows left.
#include "compiler/readers/columns.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "compiler/readers/chunk_reader.h"
#include "runtime/support/limits.h"
#include "runtime/support/parallel.h"

namespace spk {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

size_t countOf(char wanted, std::string_view text) {
  constexpr size_t kBlock = 128;  // A fixed length and a narrow sum let the compiler vectorise.
  size_t count = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    uint8_t inBlock = 0;
    for (size_t i = 0; i < kBlock; ++i) inBlock += text[i] == wanted;
    count += inBlock;
  }
  return count + std::ranges::count(text, wanted);
}

struct Piece {
  std::string_view text;
  size_t lines = 0;
};

std::vector<Piece> cutAtLines(std::string_view text) {
  std::vector<Piece> pieces;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(pieces.back().text.size())) {
    pieces.push_back({rest.substr(0, std::min(rest.find('\n', kChunkBytes), rest.size()) + 1)});
  }
  std::atomic<bool> cutsQuote = false;
  forEachPart(pieces.size(), [&](size_t i) {
    Piece& piece = pieces[i];
    piece.lines = countOf('\n', piece.text) + !piece.text.ends_with('\n');
    if (countOf('"', piece.text) % 2 != 0) cutsQuote = true;
  });
  if (cutsQuote) return {{text, countOf('\n', text) + 1}};
  return pieces;
}

/// Moves each chunk's rows up to the end of the chunk before.
template <typename Array>
void closeGaps(Array& array, size_t stride, llvm::ArrayRef<ChunkReader> chunks) {
  size_t size = 0;
  for (const ChunkReader& chunk : chunks) {
    const auto first = array.begin() + chunk.firstRow * stride;
    if (first != array.begin() + size)
      std::move(first, first + chunk.rows * stride, array.begin() + size);
    size += chunk.rows * stride;
  }
  array.resize(size);
}

class Pass {
 public:
  /// With `interleaved`, all numbers go row by row into the first array.
  Pass(const Body& body, llvm::ArrayRef<Role> roles, bool interleaved)
      : body_(body), interleaved_(interleaved), numbers_(roles.size()) {
    result_.roles = roles;
    result_.texts.resize(roles.size());
    stride_ = interleaved ? llvm::count(roles, Role::Number) : 1;
  }

  /// Leaves out the arrays if a NumberOrText column turned out to be Text.
  std::pair<Columns, bool> run() && {
    allocate();
    forEachPart(chunks_.size(), [&](size_t i) {
      // On the stack, its counters share no cache line with another thread's.
      ChunkReader chunk = std::move(chunks_[i]);
      connect(chunk);
      chunk.read();
      chunks_[i] = std::move(chunk);
    });
    const bool complete = settleRoles();
    if (complete) gather();
    return {std::move(result_), complete};
  }

 private:
  bool holdsNumbers(size_t column) const {
    return result_.roles[column] == Role::Number || result_.roles[column] == Role::NumberOrText;
  }

  void allocate() {
    const size_t width = result_.roles.size();
    const size_t leastRowBytes = std::max<size_t>(1, llvm::count(result_.roles, Role::Number));
    size_t rows = 0;
    for (const Piece& piece : cutAtLines(body_.text)) {
      chunks_.push_back({{body_.file, piece.text, body_.separator, body_.tag}, rows});
      rows += std::min(piece.lines, piece.text.size() / leastRowBytes + 1);
    }
    if (rows * (width - llvm::count(result_.roles, Role::Skip)) > 4 * kMaxElements ||
        rows * stride_ > kMaxElements) {
      throw Error(Fault::Limit, "{} lines of {} columns are too many to read", rows, width)
          .at({body_.file->name()});
    }
    if (interleaved_) numbers_[0].resize(rows * stride_);
    for (size_t i = 0; i < width && !interleaved_; ++i) {
      if (holdsNumbers(i)) numbers_[i].resize(rows);
      if (result_.roles[i] == Role::Text) result_.texts[i].resize(rows);
    }
  }

  void connect(ChunkReader& chunk) {
    chunk.runs.resize(numbers_.size());
    size_t offset = 0;
    for (size_t i = 0; i < numbers_.size(); ++i) {
      Slot& slot = chunk.slots.emplace_back(Slot{result_.roles[i]});
      if (slot.role == Role::Text) slot.texts = result_.texts[i].data() + chunk.firstRow;
      if (!holdsNumbers(i)) continue;
      const size_t array = interleaved_ ? 0 : i;
      slot.run = &chunk.runs[array];
      *slot.run = {numbers_[array].data() + chunk.firstRow * stride_, stride_};
      if (interleaved_) slot.offset = offset++;
    }
  }

  bool settleRoles() {
    bool complete = true;
    for (size_t i = 0; i < result_.roles.size(); ++i) {
      if (result_.roles[i] != Role::NumberOrText) continue;
      const bool text = llvm::any_of(chunks_, [&](auto& chunk) { return chunk.slots[i].sawText; });
      result_.roles[i] = text ? Role::Text : Role::Number;
      complete &= !text;
    }
    return complete;
  }

  NumberBuffer gatherNumbers(size_t array) {
    Buffer<int64_t> stored = std::move(numbers_[array]);
    if (stored.empty()) return stored;
    if (llvm::none_of(chunks_, [&](auto& chunk) { return chunk.runs[array].real; })) {
      closeGaps(stored, stride_, chunks_);
      return stored;
    }
    Buffer<double> reals(stored.size());
    forEachPart(chunks_.size(), [&](size_t i) {
      const NumberRun run = chunks_[i].runs[array];
      std::transform(run.data, run.data + chunks_[i].rows * stride_,
                     reals.data() + chunks_[i].firstRow * stride_, [&](int64_t bits) {
                       return run.real ? std::bit_cast<double>(bits) : static_cast<double>(bits);
                     });
    });
    closeGaps(reals, stride_, chunks_);
    return reals;
  }

  void gather() {
    DecimalMarks marks;
    for (const ChunkReader& chunk : chunks_) {
      marks.merge(chunk.marks);
      result_.rows += chunk.rows;
      llvm::append_range(result_.untagged, chunk.untagged);
    }
    marks.check(*body_.file);
    for (std::string_view rest = body_.text; result_.rows == 0 && !rest.empty();) {
      const std::string_view line = takeLine(rest);
      if (startsWithComment(line)) refuseHashName(body_, line, result_.roles.size());
    }
    for (size_t i = 0; i < numbers_.size(); ++i) {
      result_.numbers.push_back(gatherNumbers(i));
      if (result_.roles[i] == Role::Text) closeGaps(result_.texts[i], 1, chunks_);
    }
  }

  Body body_;
  bool interleaved_;
  size_t stride_;
  std::vector<Buffer<int64_t>> numbers_;
  std::vector<ChunkReader> chunks_;
  Columns result_;
};

}  // namespace

Columns readColumns(const Body& body, llvm::ArrayRef<Role> roles) {
  // The first row usually shows which columns hold text, which saves reading the file twice.
  std::vector<Role> guessed = roles;
  const Cells first = body.firstRow();
  for (size_t i = 0; i < std::min(first.size(), roles.size()); ++i) {
    if (roles[i] == Role::NumberOrText && !isNumber(first[i])) guessed[i] = Role::Text;
  }
  auto [columns, complete] = Pass(body, guessed, false).run();
  return complete ? std::move(columns) : Pass(body, columns.roles, false).run().first;
}

Numbers readMatrix(const Body& body, llvm::ArrayRef<Role> roles) {
  Columns columns = Pass(body, roles, true).run().first;
  return {{static_cast<int64_t>(columns.rows), llvm::count(roles, Role::Number)},
          std::move(columns.numbers[0])};
}

}  // namespace spk
