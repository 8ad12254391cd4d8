// Rows as programs write them are scanned in one pass. Any other line, and so every fault, goes
// through the general tokeniser.
#include "compiler/readers/chunk_reader.h"

#include <fast_float/fast_float.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace spk {

inline void NumberRun::store(size_t index, int64_t value) {
  data[index] = real ? std::bit_cast<int64_t>(static_cast<double>(value)) : value;
}

inline void NumberRun::store(size_t index, double value) {
  if (!real) {
    if (const auto whole = asInteger(value)) return store(index, *whole);
    real = true;
    for (size_t i = 0; i < index; ++i) store(i, data[i]);
  }
  data[index] = std::bit_cast<int64_t>(value + 0.0);  // -0 is whole, and so must equal 0.
}

const char* ChunkReader::scanFraction(const char* start, const char* end, char mark,
                                      const Slot& slot) {
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const char* next = fast_float::from_chars_advanced(start, end, value, options).ptr;
  if (!std::isfinite(value) || next[-1] == ',') return nullptr;
  marks.note({start, next});
  slot.run->store(rows * slot.run->stride + slot.offset, value);
  return next;
}

inline const char* ChunkReader::scanNumber(const char* at, const char* end, const Slot& slot) {
  constexpr int kSafeDigits = 18;
  const char* start = at;
  const bool negative = *at == '-';
  const char* digits = at += negative;
  uint64_t value = 0;
  for (unsigned digit = 0; (digit = *at - '0') < 10; ++at) value = value * 10 + digit;
  if (at == digits || at - digits > kSafeDigits) return nullptr;
  if (*at != body.separator && (*at == '.' || *at == ',' || *at == 'e' || *at == 'E')) {
    return scanFraction(start, end, *at == ',' ? ',' : '.', slot);
  }
  slot.run->store(rows * slot.run->stride + slot.offset,
                  static_cast<int64_t>(negative ? -value : value));
  return at;
}

inline const char* ChunkReader::scanText(const char* at, const Slot& slot) const {
  const char* start = at;
  if (!llvm::isAlnum(*at)) return nullptr;
  while (*at != body.separator && static_cast<unsigned char>(*at) >= ' ') ++at;
  if (at[-1] == ' ') return nullptr;
  if (slot.texts) slot.texts[rows] = {start, at};
  return at;
}

/// Gives the start of the next line, or null if this one is not plain. A newline precedes `end`.
inline const char* ChunkReader::scanPlainRow(const char* at, const char* end) {
  const char separator = body.separator;
  const char alternative = separator == kBlanks ? '\t' : separator;
  if (body.tag != 0 && (at[0] != body.tag || (at[1] != separator && at[1] != alternative)))
    return nullptr;
  const Slot* last = &slots.back();
  for (const Slot* slot = slots.data();; ++slot, ++at) {
    while (*at == ' ') ++at;
    at = slot->run ? scanNumber(at, end, *slot) : scanText(at, *slot);
    if (!at) return nullptr;
    if (slot == last) break;
    if (*at != separator && *at != alternative) return nullptr;
  }
  for (; *at != '\n'; ++at) {
    if (*at != '\r' && *at != ' ' && *at != separator) return nullptr;
  }
  return at + 1;
}

void ChunkReader::checkWidth(const Cells& cells) const {
  // Without a separator to show an empty cell, there is no telling which one is missing.
  const bool tooFew = cells.size() < slots.size() && body.separator == kBlanks;
  if (cells.size() <= slots.size() && !tooFew) return;
  Error error(Fault::Data, "this row has {} {}, where {} expected", cells.size(),
              cells.size() == 1 ? "cell" : "cells",
              slots.size() == 1 ? "1 is" : fmt::format("{} are", slots.size()));
  if (!tooFew && body.separator == ',') {
    error.help("a number or name that holds a comma must be in double quotes");
  } else {
    error.help("give every row the same cells, and start a title or a remark with #");
  }
  throw Error(error.at(body.file->locate(tooFew ? cells.back() : cells[slots.size()])));
}

void ChunkReader::storeRow(const Cells& cells) {
  checkWidth(cells);
  for (size_t i = 0; i < slots.size(); ++i) {
    Slot& slot = slots[i];
    const std::string_view cell =
        i < cells.size() ? cells[i] : cells.back().substr(cells.back().size());
    if (slot.texts) slot.texts[rows] = cell;
    if (!slot.run) continue;
    const auto number = parseNumber(cell);
    if (number) {
      marks.note(cell);
    } else if (slot.role == Role::Number) {
      throw notANumber(*body.file, cell);
    } else {
      slot.sawText = true;
    }
    std::visit([&](auto value) { slot.run->store(rows * slot.run->stride + slot.offset, value); },
               number.value_or(Number()));
  }
}

void refuseHashName(const Body& body, std::string_view line, size_t width) {
  if (line.size() < 2 || !llvm::isAlnum(line[1])) return;
  const Cells cells = split(line, body.separator);
  if (cells.size() != width) return;
  throw Error(Fault::Data, "{} may be a name or start a comment", quote(cells[0]))
      .at(body.file->locate(cells[0]))
      .help(fmt::format("put a name in double quotes, or a space after a comment's {}", line[0]));
}

void ChunkReader::read() {
  const char* end = body.text.data() + body.text.size();
  const char* linesEnd = body.text.data() + (body.text.rfind('\n') + 1);
  Body rest = body;
  Cells cells;
  for (const char* at = body.text.data(); at < end;) {
    if (const char* next = at < linesEnd ? scanPlainRow(at, linesEnd) : nullptr) {
      at = next;
      ++rows;
      continue;
    }
    rest.text = {at, end};
    if (startsWithComment(rest.text)) {
      const std::string_view line = takeLine(rest.text);
      if (slots[0].role == Role::Text) refuseHashName(body, line, slots.size());
    } else if (rest.takeRow(cells, &untagged)) {
      storeRow(cells);
      ++rows;
    }
    at = rest.text.data();
  }
}

}  // namespace spk
