#include "compiler/values/printing.h"

#include <fmt/format.h>

#include "compiler/values/array.h"
#include "runtime/support/text.h"

namespace spk {
namespace {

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
      printReal(*value.real());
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
  void printReal(double real) {
    // JSON has no word for infinity, but every reader rounds this to it.
    const std::string text =
        json_ && std::isinf(real) ? (real > 0 ? "1e999" : "-1e999") : fmt::to_string(real);
    out_ << text << (text.find_first_of(".en") == std::string::npos ? ".0" : "");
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
    printEach("[]", extent, [&](int64_t i) { printAxis(array, axis + 1, row * extent + i); });
  }

  llvm::raw_ostream& out_;
  bool json_;
  int64_t limit_;
};

}  // namespace

std::string toText(const Value& value, int64_t limit) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(out, false, limit).print(value);
  return text;
}

void writeJson(const Value& value, llvm::raw_ostream& out) { Printer(out, true, 0).print(value); }

}  // namespace spk
