#include "compiler/readers/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "compiler/readers/cells.h"

namespace spk {
namespace {

constexpr size_t kSampledRows = 64;
constexpr size_t kMostWordyTitles = 3;

struct SampleRow {
  Cells cells;
  size_t numbers = 0;
  std::string_view after;  ///< The rest of the file.
  bool endsBlock = false;  ///< Whether an empty row follows.
};
using Sample = std::vector<SampleRow>;

/// Obeys Excel's "sep=;" line, if there is one.
Body wholeFile(const TextFile& file) {
  std::string_view rest = file.text();
  llvm::StringRef line = llvm::StringRef(rest).ltrim('"');
  if (line.consume_front_insensitive("sep=") && !line.empty() && !llvm::isAlnum(line[0]) &&
      line[0] != '\r' && line[0] != '\n') {
    takeLine(rest);
    return {&file, rest, line[0]};
  }
  return {&file, rest, sniffSeparator(rest)};
}

/// R quotes its headings and the names of its rows, and writes no heading above those.
bool lacksIndexHeading(const TextFile& file, const Cells& header, const Cells& row) {
  const auto isQuoted = [&](std::string_view cell) {
    return cell.data() > file.text().data() && cell.data()[-1] == '"';
  };
  return header.size() + 1 == row.size() && llvm::all_of(header, isQuoted) &&
         isQuoted(row.front()) && !isQuoted(row.back());
}

Sample sampleOf(Body body) {
  Sample sample;
  for (Cells cells; sample.size() < kSampledRows && body.takeRow(cells);) {
    std::string_view after = body.text;
    sample.push_back({cells, static_cast<size_t>(llvm::count_if(cells, standsForNumber)), body.text,
                      split(takeLine(after), body.separator).empty()});
  }
  if (sample.size() > 1 && lacksIndexHeading(*body.file, sample[0].cells, sample[1].cells))
    sample[0].cells.insert(sample[0].cells.begin(), sample[0].cells[0].substr(0, 0));
  return sample;
}

/// A spreadsheet writes no separator in one column, so "23,75" may be one number or two. Two signs
/// of one column settle it, and one alone is an Error.
bool hasOneColumn(const Body& body, NamesColumns namesColumns) {
  const Sample lines = sampleOf({body.file, body.text, ';'});
  const auto isOneNumber = [](const SampleRow& line) {
    return line.cells.size() == 1 && isNumber(line.cells[0]);
  };
  const auto first = llvm::find_if(lines, isOneNumber);
  if (!std::all_of(first, lines.end(), isOneNumber)) return false;
  std::string_view doubtful;
  bool padded = false;
  bool whole = false;
  for (const SampleRow& line : llvm::make_range(first, lines.end())) {
    const llvm::StringRef fraction = llvm::StringRef(line.cells[0]).split(',').second;
    padded |= fraction.size() > 1 && fraction[0] == '0';
    whole |= fraction.empty();
    if (doubtful.empty() && !fraction.empty()) doubtful = line.cells[0];
  }
  if (doubtful.empty()) return false;
  const bool headed = first != lines.begin() && !first[-1].endsBlock;
  if (headed && split(first[-1].cells[0], ',').size() > 1) return false;
  if (headed && namesColumns(first[-1].cells)) return true;
  // Several words, less a unit in brackets, may as well be a title above two columns.
  const bool named = headed && !llvm::StringRef(first[-1].cells[0]).split(" (").first.contains(' ');
  if (padded + whole + named > 1) return true;
  if (!padded && !whole && !headed) return false;
  throw Error(Fault::Data, "{} may be one number or two", quote(doubtful))
      .at(body.file->locate(doubtful))
      .help("for one column, use decimal points; for two, put a header such as 'x,y' above them");
}

size_t typicalWidth(const Sample& sample) {
  std::map<size_t, size_t> rows;
  size_t typical = 0;
  for (const SampleRow& row : sample) {
    const size_t count = ++rows[row.cells.size()];
    if (count >= rows[typical]) typical = row.cells.size();
  }
  return typical;
}

std::vector<bool> numericColumns(const Sample& sample) {
  const size_t width = typicalWidth(sample);
  std::vector<int> votes(width);
  // Only the later half votes, as titles may outnumber the rows of a small table.
  for (const SampleRow& row : llvm::drop_begin(sample, sample.size() / 2)) {
    if (row.cells.size() != width) continue;
    for (size_t i = 0; i < width; ++i) votes[i] += standsForNumber(row.cells[i]) ? 2 : -1;
  }
  std::vector<bool> numeric(width);
  for (size_t i = 0; i < width; ++i) numeric[i] = votes[i] > 0;
  return numeric;
}

/// pandas heads a table without names ",0,1,2", and numbers its rows in the first column.
bool isIndexHeader(const Sample& sample) {
  const Cells& cells = sample[0].cells;
  for (size_t i = 1; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i - 1)) return false;
  }
  return cells[0].empty() && sample.size() > 1 && sample[1].cells[0] == "0";
}

class LayoutFinder {
 public:
  LayoutFinder(const Body& body, NamesColumns namesColumns)
      : namesColumns_(namesColumns), layout_{body}, sample_(sampleOf(body)) {
    layout_.numeric = numericColumns(sample_);
  }

  Layout find() {
    if (const SampleRow* header = findHeader()) {
      layout_.header = header->cells;
      layout_.body.text = header->after;
    } else {
      for (size_t i = 0; i + 1 < sample_.size() && isTitle(sample_[i]); ++i)
        layout_.body.text = sample_[i].after;
      layout_.header = commentedHeader();
    }
    if (sample_.empty() && layout_.header.empty()) {
      throw Error(Fault::Data, "the file holds no data").at({layout_.body.file->name()});
    }
    return layout_;
  }

 private:
  size_t width() const { return layout_.numeric.size(); }

  bool isData(const SampleRow& row) const {
    if (row.numbers == row.cells.size()) return true;
    if (row.cells.size() != width()) return false;
    for (size_t i = 0; i < width(); ++i) {
      if (layout_.numeric[i] && !row.cells[i].empty() && !standsForNumber(row.cells[i]))
        return false;
    }
    return true;
  }

  bool couldBeHeader(const SampleRow& row) const {
    const bool fits = layout_.body.separator == kBlanks ? row.cells.size() == width()
                                                        : row.cells.size() >= width();
    return fits && row.numbers == 0 && !llvm::all_of(row.cells, startsAsNumber);
  }

  /// If not, it is the header, and words right below it are a damaged row, not another header.
  bool mayBeTitle(const SampleRow& row) const {
    return layout_.body.separator == kBlanks || llvm::is_contained(row.cells, "") || row.endsBlock;
  }

  const SampleRow* findHeader() const {
    if (!sample_.empty() && isIndexHeader(sample_)) return sample_.data();
    const SampleRow* named = nullptr;
    const SampleRow* likely = nullptr;
    for (const SampleRow& row : sample_) {
      const bool data = isData(row);
      // A title may mention a column too, so a later line that fits the table wins.
      const bool better = !named || (!data && couldBeHeader(row));
      if (better && (!data || row.numbers == 0) && namesColumns_(row.cells)) named = &row;
      if (data) break;
      if (couldBeHeader(row) && (!likely || mayBeTitle(*likely))) likely = &row;
    }
    if (named || likely) return named ? named : likely;
    return headerBelowWords();
  }

  /// Where rows are all words, a title looks like one, and only a header below can expose it.
  const SampleRow* headerBelowWords() const {
    if (llvm::is_contained(layout_.numeric, true)) return nullptr;
    Cells above;
    for (const SampleRow& row : llvm::ArrayRef(sample_).take_front(kMostWordyTitles + 1)) {
      const bool isNew =
          llvm::none_of(row.cells, [&](auto cell) { return llvm::is_contained(above, cell); });
      if (isNew && row.numbers == 0 && namesColumns_(row.cells)) return &row;
      above.append(row.cells);
    }
    return nullptr;
  }

  /// In doubt a line is no title: it is then refused as a bad row, and not dropped unseen.
  bool isTitle(const SampleRow& row) const {
    if (row.cells[0].empty() || standsForNumber(row.cells[0]) || isData(row)) return false;
    if (row.numbers >= width() || (row.numbers + 1 == width() && width() > 2)) return false;
    if (row.cells.size() == 1) return width() > 1;
    if (row.endsBlock) return true;
    if (layout_.isNumeric(0)) return row.cells.size() != width();
    return row.cells.size() > width() + 1 && row.numbers == 0;
  }

  /// The last comment above the first row, if it names the columns.
  Cells commentedHeader() const {
    std::string_view comment;
    for (std::string_view rest = layout_.body.text; !rest.empty();) {
      const std::string_view line = takeLine(rest);
      if (!line.empty() && !startsWithComment(line)) break;
      if (!line.empty()) comment = llvm::StringRef(line).ltrim("#%/");
    }
    const Cells cells = split(comment, layout_.body.separator);
    const bool fits = sample_.empty() || cells.size() == width();
    return fits && llvm::none_of(cells, isNumber) && namesColumns_(cells) ? cells : Cells();
  }

  NamesColumns namesColumns_;
  Layout layout_;
  Sample sample_;
};

}  // namespace

Layout findLayout(const TextFile& file, size_t leastColumns, NamesColumns namesColumns) {
  Body body = wholeFile(file);
  if (body.separator == ',' && leastColumns < 2 && hasOneColumn(body, namesColumns))
    body.separator = ';';
  return LayoutFinder(body, namesColumns).find();
}

}  // namespace spk
