// Reads one run of whole lines into its share of the columns. This is the readers' inner loop.
#pragma once

#include <vector>

#include "compiler/readers/cells.h"
#include "compiler/readers/columns.h"

namespace spk {

/// A chunk's share of an array of numbers. It holds integers until the first fraction comes, and
/// the bits of doubles from then on.
struct NumberRun {
  int64_t* data = nullptr;
  size_t stride = 1;  ///< Numbers in a row.
  bool real = false;

  /// Everything before `index` has been stored.
  void store(size_t index, int64_t value);
  void store(size_t index, double value);
};

/// Where the cells of one of the file's columns go.
struct Slot {
  Role role = Role::Skip;
  NumberRun* run = nullptr;
  size_t offset = 0;  ///< In a row of the run.
  std::string_view* texts = nullptr;
  bool sawText = false;  ///< For NumberOrText.
};

struct ChunkReader {
  Body body;
  size_t firstRow = 0;  ///< Its place in the columns, if every line before it were a row.
  std::vector<NumberRun> runs;
  std::vector<Slot> slots;

  size_t rows = 0;
  DecimalMarks marks;
  std::vector<std::string_view> untagged;

  /// The runs and slots have room for every line.
  void read();

 private:
  const char* scanPlainRow(const char* at, const char* end);
  const char* scanNumber(const char* at, const char* end, const Slot& slot);
  const char* scanFraction(const char* start, const char* end, char mark, const Slot& slot);
  const char* scanText(const char* at, const Slot& slot) const;
  void checkWidth(const Cells& cells) const;
  void storeRow(const Cells& cells);
};

/// Throws if a comment such as "#rust,#cpp" may as well be a row of `width` cells.
void refuseHashName(const Body& body, std::string_view line, size_t width);

}  // namespace spk
