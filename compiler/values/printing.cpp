#include "compiler/values/printing.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/values/array.h"
#include "runtime/support/parallel.h"
#include "runtime/support/text.h"

namespace spk {
namespace {

/// Room for any number, and the comma before it.
constexpr size_t kMostDigits = 32;

class Printer {
 public:
  Printer(llvm::raw_ostream& out, bool json, int64_t limit)
      : out_(out), json_(json), limit_(limit) {}

  void print(const Value& value, int depth = 0) {
    checkNesting(depth);
    if (value.isNull()) {
      out_ << "null";
    } else if (value.boolean()) {
      out_ << (*value.boolean() ? "true" : "false");
    } else if (value.integer()) {
      out_ << *value.integer();
    } else if (value.real()) {
      std::array<char, kMostDigits> digits;
      out_ << std::string_view(digits.data(), writeReal(digits.data(), *value.real()));
    } else if (const auto* string = value.as<String>()) {
      printString(string->text);
    } else if (const auto* list = value.as<List>()) {
      printEach("[]", std::ssize(list->items),
                [&](int64_t i) { print(list->items[i], depth + 1); });
    } else if (const auto* record = value.as<Record>()) {
      printEach("{}", std::ssize(record->fields), [&](int64_t i) {
        json_ ? printString(record->fields[i].first) : void(out_ << record->fields[i].first);
        out_ << ": ";
        print(record->fields[i].second, depth + 1);
      });
    } else if (const auto* array = value.as<Array>(); array && !array->holdsNeurons()) {
      printAxis(*array, 0, 0);
    } else if (json_) {
      throw typeError("data", value);
    } else {
      out_ << '<' << typeNameOf(value) << (array ? formatShape(array->shape) : "") << '>';
    }
  }

 private:
  /// Returns the end of the text.
  char* writeReal(char* text, double real) const {
    // JSON has no word for infinity, but every reader rounds this to it.
    if (json_ && std::isinf(real)) return fmt::format_to(text, "{}1e999", real > 0 ? "" : "-");
    char* end = fmt::format_to(text, FMT_COMPILE("{}"), real);
    const auto marksReal = [](char c) { return c == '.' || c == 'e' || c == 'n'; };
    return std::any_of(text, end, marksReal) ? end : std::copy_n(".0", 2, end);
  }

  /// What printEach would write for these elements, many times faster.
  void printNumbers(const Array& array, int64_t first, int64_t count) {
    constexpr int64_t kAtOnce = 16 * kStretch;
    texts_.resize(std::min(count, kAtOnce) / kStretch + 1);
    out_ << '[';
    for (int64_t done = 0; done < count; done += kAtOnce) {
      forEachStretch(std::min(count - done, kAtOnce), [&](int64_t begin, int64_t end) {
        Buffer<char>& text = texts_[begin / kStretch];
        text.resize((end - begin) * kMostDigits);
        char* next = text.data();
        for (int64_t i = first + done + begin; i < first + done + end; ++i) {
          if (i > first) next = std::copy_n(", ", 2, next);
          next = array.isNull(i) ? std::copy_n("null", 4, next)
                 : array.dtype == Dtype::Float
                     ? writeReal(next, array.real(i))
                     : fmt::format_to(next, FMT_COMPILE("{}"), array.words[i]);
        }
        text.resize(next - text.data());
      });
      for (Buffer<char>& text : texts_) {
        out_.write(text.data(), text.size());
        text.clear();
      }
    }
    out_ << ']';
  }

  void printString(const std::string& text) { out_ << jsonString(text); }

  void printEach(std::string_view brackets, int64_t count, llvm::function_ref<void(int64_t)> item) {
    out_ << brackets.front();
    for (int64_t i = 0; i < count; ++i) {
      if (i > 0) out_ << ", ";
      if (limit_ > 0 && count > limit_ && i == limit_ / 2) {
        out_ << "… " << count - 2 * i << " more …, ";
        i = count - i;
      }
      item(i);
    }
    out_ << brackets.back();
  }

  void printAxis(const Array& array, int64_t axis, int64_t row) {
    if (axis == array.axes()) return print(array.at(row));
    const int64_t extent = array.shape[axis];
    if (axis + 1 == array.axes() && array.dtype != Dtype::Bool && limit_ == 0) {
      return printNumbers(array, row * extent, extent);
    }
    printEach("[]", extent, [&](int64_t i) { printAxis(array, axis + 1, row * extent + i); });
  }

  llvm::raw_ostream& out_;
  bool json_;
  int64_t limit_;
  std::vector<Buffer<char>> texts_;  ///< One for each stretch of a row.
};

}  // namespace

std::string toText(const Value& value, int64_t limit) {
  std::string text;
  llvm::raw_string_ostream out(text);
  writeText(value, out, limit);
  return text;
}

void writeText(const Value& value, llvm::raw_ostream& out, int64_t limit) {
  Printer(out, false, limit).print(value);
}

void writeJson(const Value& value, llvm::raw_ostream& out) { Printer(out, true, 0).print(value); }

}  // namespace spk
