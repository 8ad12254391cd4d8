#include "targets/truenorth/model/spike_files.h"

#include <llvm/Support/Endian.h>

#include <algorithm>

#include "targets/truenorth/model/json_text.h"

namespace spk::truenorth {
namespace {

void writeHeader(std::string_view version, llvm::raw_ostream& out) {
  out << R"({"class":"SpikeWriter","encoding":"TEXT","nscsVersion":"1.4.0"})" << '\n'
      << R"({"version":")" << version << R"(","defaultDestinationDelay":1})" << '\n';
}

std::vector<Stimulus> readText(JsonText& text, const Model& model) {
  std::vector<Stimulus> spikes;
  int64_t defaultDelay = 1;
  while (const std::optional<Json> line = text.next()) {
    if (line->find("version")) {
      if (const auto delay = line->find("defaultDestinationDelay")) {
        defaultDelay = delay->integer(1, kMaxDelay);
      }
      continue;
    }
    const Json spike = (*line)["spike"];
    const auto ownDelay = spike.find("destDelay");
    const int64_t delay = ownDelay ? ownDelay->integer(1, kMaxDelay) : defaultDelay;
    spikes.push_back({spike["srcTime"].integer(0, kNever / 2) + delay - 1,
                      axonAt(spike["destCore"].integer(0, std::ssize(model.cores) - 1),
                             spike["destAxon"].integer(0, kCoreSize - 1))});
  }
  return spikes;
}

/// After the byte 0xFF come tick, core and axon, as big-endian 32-bit numbers.
std::vector<Stimulus> readBinary(const JsonText& text, const Model& model) {
  constexpr size_t kRecordBytes = 12;
  const size_t mark = text.rest().find('\xFF');
  if (mark == std::string_view::npos) text.reject(0, 0, "the binary spikes are missing");
  std::string_view bytes = text.rest().substr(mark + 1);
  if (bytes.size() % kRecordBytes != 0) text.reject(0, 0, "the last binary spike is cut short");
  std::vector<Stimulus> spikes;
  for (; !bytes.empty(); bytes.remove_prefix(kRecordBytes)) {
    const auto field = [&](int i) { return llvm::support::endian::read32be(&bytes[4 * i]); };
    if (field(1) >= model.cores.size() || field(2) >= kCoreSize) {
      text.reject(0, 0,
                  fmt::format("spike {} goes to axon {} of core {}, which the model lacks",
                              spikes.size() + 1, field(2), field(1)));
    }
    spikes.push_back({field(0), axonAt(field(1), field(2))});
  }
  return spikes;
}

}  // namespace

std::vector<Stimulus> readStimulus(const std::filesystem::path& path, const Model& model) {
  JsonText text(path);
  const std::optional<Json> header = text.next();
  if (!header) text.reject(0, 0, "the file is empty");
  const Json encoding = (*header)["encoding"];
  const bool binary = encoding.text() == "RAWI3";
  if (!binary && encoding.text() != "TEXT") encoding.reject("must be TEXT or RAWI3 for an input");
  std::vector<Stimulus> spikes = binary ? readBinary(text, model) : readText(text, model);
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
    : model_(model), format_(format), out_(out) {
  if (format == SpikeFormat::Sfto) {
    writeHeader("sfto1.0", out);
  } else {
    out << "srcTime,srcCore,srcNeuron,destCore,destAxon,destDelay\n";
  }
}

void OutputWriter::write(Tick tick, NeuronId neuron) {
  static constexpr std::string_view kSfto =
      R"({{"spike":{{"srcTime":{},"srcCore":{},"srcNeuron":{},)"
      R"("destCore":{},"destAxon":{},"destDelay":{}}}}})";
  const CoreNeuron& sender = model_[neuron];
  out_ << fmt::format(fmt::runtime(format_ == SpikeFormat::Sfto ? kSfto : "{},{},{},{},{},{}"),
                      tick, neuron / kCoreSize, neuron % kCoreSize, sender.destCore,
                      sender.destAxon, sender.delay)
       << '\n';
}

}  // namespace spk::truenorth
