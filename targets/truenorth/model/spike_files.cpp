#include "targets/truenorth/model/spike_files.h"

#include <llvm/Support/Endian.h>

#include <algorithm>

#include "compiler/readers/numbers.h"
#include "compiler/readers/table.h"
#include "runtime/support/files.h"
#include "targets/truenorth/model/json_text.h"

namespace spk::truenorth {
namespace {

void writeHeader(std::string_view version, llvm::raw_ostream& out) {
  out << R"({"class":"SpikeWriter","encoding":"TEXT","nscsVersion":"1.4.0"})" << '\n'
      << R"({"version":")" << version << R"(","defaultDestinationDelay":1})" << '\n';
}

/// What describes one input spike, in any format.
struct Field {
  const char* name;
  int64_t min;
  int64_t max;
};
using Fields = std::array<Field, 4>;
constexpr size_t kDelay = 3;

Fields fieldsFor(const Model& model) {
  return {{{"srcTime", 0, kNever / 2},
           {"destCore", 0, std::ssize(model.cores) - 1},
           {"destAxon", 0, kCoreSize - 1},
           {"destDelay", 1, kMaxDelay}}};
}

/// `read` gives the value of a field, by its index.
Stimulus spikeOf(llvm::function_ref<int64_t(size_t)> read) {
  const std::array values = {read(0), read(1), read(2), read(kDelay)};
  const auto [tick, core, axon, delay] = values;
  return {tick + delay - 1, axonAt(core, axon)};
}

std::string rangeOf(const Field& field) {
  return fmt::format("'{}' must be a whole number from {} to {}", field.name, field.min, field.max);
}

/// Returns false if the line is not one of a header's.
bool readHeader(const Json& line, std::string_view encoding, int64_t& defaultDelay) {
  const auto stated = line.find("encoding");
  if (stated && stated->text() == "CONNPIN")
    stated->reject("is CONNPIN, which names pins; spk reads spikes by core and axon (TEXT, RAWI3)");
  if (stated && stated->text() != encoding) stated->reject(fmt::format("must be {}", encoding));
  const auto delay = line.find("defaultDestinationDelay");
  if (delay) defaultDelay = delay->integer(1, kMaxDelay);
  return stated || delay || line.find("version");
}

/// A header may be missing, or come again where files were joined.
std::vector<Stimulus> readLines(TextFile file, const Fields& fields) {
  JsonText text(std::move(file));
  std::vector<Stimulus> spikes;
  int64_t defaultDelay = 1;
  while (const std::optional<Json> line = text.next()) {
    if (!line->find("spike") && readHeader(*line, "TEXT", defaultDelay)) continue;
    const Json spike = (*line)["spike"];
    spikes.push_back(spikeOf([&](size_t index) {
      const auto [name, min, max] = fields[index];
      return index == kDelay && !spike.find(name) ? defaultDelay : spike[name].integer(min, max);
    }));
  }
  return spikes;
}

/// The records hold tick, core and axon, as big-endian 32-bit numbers.
std::vector<Stimulus> readBinary(const std::filesystem::path& path, llvm::StringRef header,
                                 llvm::StringRef records, const Fields& fields) {
  constexpr size_t kRecordBytes = 12;
  JsonText text(TextFile(path, llvm::MemoryBuffer::getMemBufferCopy(header)));
  int64_t delay = 1;
  while (const std::optional<Json> line = text.next()) readHeader(*line, "RAWI3", delay);
  if (records.size() % kRecordBytes != 0) text.reject(0, 0, "the last binary spike is cut short");

  std::vector<Stimulus> spikes;
  for (; !records.empty(); records = records.drop_front(kRecordBytes)) {
    spikes.push_back(spikeOf([&](size_t index) {
      if (index == kDelay) return delay;
      const int64_t value = llvm::support::endian::read32be(records.data() + 4 * index);
      if (value <= fields[index].max) return value;
      text.reject(0, 0, fmt::format("in spike {}, {}", spikes.size() + 1, rangeOf(fields[index])));
    }));
  }
  return spikes;
}

std::vector<Stimulus> readRows(const std::filesystem::path& path, const Fields& fields) {
  TableRequest request;
  for (const Field& field : fields) request.columns.push_back({field.name});
  request.columns[kDelay].fallback = 1;
  const Table table = readTable(path, request);

  std::vector<Stimulus> spikes;
  for (size_t row = 0; row < table.rows; ++row) {
    spikes.push_back(spikeOf([&](size_t index) {
      const auto& column = table.columns[index].values;
      const auto* whole = std::get_if<Buffer<int64_t>>(&column);
      const auto value = whole ? (*whole)[row] : asInteger(std::get<Buffer<double>>(column)[row]);
      if (value && *value >= fields[index].min && *value <= fields[index].max) return *value;
      throw Error(Fault::Data, "{}", rangeOf(fields[index])).at(table.locate(row, index));
    }));
  }
  return spikes;
}

std::vector<Stimulus> readUnsorted(const std::filesystem::path& path, const Fields& fields) {
  std::unique_ptr<llvm::MemoryBuffer> file = readFile(path);
  const llvm::StringRef bytes = file->getBuffer();
  // No UTF-8 text has the byte that ends a binary file's header.
  if (bytes.startswith("{") && bytes.contains('\xFF')) {
    const auto [header, records] = bytes.split('\xFF');
    return readBinary(path, header, records, fields);
  }
  TextFile text(path, std::move(file));
  const llvm::StringRef opening = llvm::StringRef(text.text()).ltrim();
  const bool isJson = opening.startswith("{") || opening.startswith("/");
  return isJson ? readLines(std::move(text), fields) : readRows(path, fields);
}

}  // namespace

std::vector<Stimulus> readStimulus(const std::filesystem::path& path, const Model& model) {
  std::vector<Stimulus> spikes = readUnsorted(path, fieldsFor(model));
  std::ranges::sort(spikes);
  return spikes;
}

void writeStimulus(std::span<const Stimulus> spikes, llvm::raw_ostream& out) {
  writeHeader("sfti1.0", out);
  for (const auto& [tick, axon] : spikes) {
    out << R"({"spike":{"srcTime":)" << tick << R"(,"destCore":)" << axon / kCoreSize
        << R"(,"destAxon":)" << axon % kCoreSize << "}}\n";
  }
}

OutputWriter::OutputWriter(const Model& model, SpikeFormat format, llvm::raw_ostream& out)
    : out_(out) {
  std::string_view ending = ",{},{},{},{},{}\n";
  if (format == SpikeFormat::Sfto) {
    writeHeader("sfto1.0", out);
    opening_ = R"({"spike":{"srcTime":)";
    ending = R"(,"srcCore":{},"srcNeuron":{},"destCore":{},"destAxon":{},"destDelay":{}}}}})"
             "\n";
  } else {
    out << "srcTime,srcCore,srcNeuron,destCore,destAxon,destDelay\n";
  }
  for (size_t id = 0; id < model.neuronSlots(); ++id) {
    if (const CoreNeuron& neuron = model[NeuronId(id)]; neuron.isOutput()) {
      for (const char c : fmt::format(fmt::runtime(ending), id / kCoreSize, id % kCoreSize,
                                      neuron.destCore, neuron.destAxon, neuron.delay))
        endings_.add(c);
    }
    endings_.endList();
  }
}

size_t OutputWriter::write(Tick tick, std::span<const NeuronId> neurons) {
  const std::string opening = fmt::format("{}{}", opening_, tick);
  size_t written = 0;
  for (const NeuronId neuron : neurons) {
    const std::span<const char> ending = endings_[neuron];
    if (ending.empty()) continue;
    out_ << llvm::StringRef(opening) << llvm::StringRef(ending.data(), ending.size());
    ++written;
  }
  return written;
}

}  // namespace spk::truenorth
