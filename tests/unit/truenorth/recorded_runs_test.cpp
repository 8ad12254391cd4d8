// The emulator against runs of IBM's own simulator, NSCS 1.4.0.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BinaryStreamReader.h>

#include <set>

#include "runtime/support/files.h"
#include "targets/truenorth/model/model_file.h"
#include "targets/truenorth/run_model.h"
#include "tests/unit/test_files.h"
#include "tests/unit/truenorth/models.h"

namespace spk::truenorth {
namespace {

const std::filesystem::path kData = testing::kSharedData / "truenorth";

/// The big-endian numbers that follow a spike file's header.
class Recording {
 public:
  explicit Recording(std::string_view name)
      : file_(readFile(kData / name)),
        reader_(file_->getBuffer().split('\xFF').second, llvm::support::big) {}

  bool done() const { return reader_.empty(); }
  template <typename T = int32_t>
  T next() {
    T value{};
    llvm::cantFail(reader_.readInteger(value));
    return value;
  }

 private:
  std::unique_ptr<llvm::MemoryBuffer> file_;
  llvm::BinaryStreamReader reader_;
};

std::set<std::pair<int, int>> recordedPins(std::string_view name) {
  constexpr uint32_t kTickMark = 0xFEFCFEFC;
  std::set<std::pair<int, int>> spikes;
  Recording recording(name);
  for (int tick = 0; tick >= 0;) {
    const auto count = recording.next<uint32_t>();
    if (count == kTickMark) {
      if (tick = recording.next(); tick >= 0) recording.next<uint64_t>();
      continue;
    }
    for (uint32_t i = 0; i < count; ++i) spikes.emplace(tick, recording.next<uint8_t>());
    for (uint32_t i = 0; i < count; ++i) recording.next<uint8_t>();
  }
  return spikes;
}

TEST(RecordedRuns, MnistGivesEverySpike) {
  SKIP_WITHOUT_SHARED_DATA();
  std::string csv;
  llvm::raw_string_ostream out(csv);
  Console console;
  const ModelRunStats stats = runModel(
      {kData / "mnist_neil2.json", kData / "mnist_neil2_spikes.sfci", 1000, SpikeFormat::Csv}, out,
      console);
  std::set<std::pair<int, int>> spikes;
  for (const llvm::StringRef line :
       llvm::split(llvm::StringRef(csv).split('\n').second.trim(), '\n')) {
    llvm::SmallVector<llvm::StringRef> fields;
    line.split(fields, ',');
    spikes.emplace(std::stoi(fields[0].str()), std::stoi(fields[4].str()));
  }
  EXPECT_EQ(stats.outputSpikes, 118'086);
  EXPECT_TRUE(spikes == recordedPins("mnist_neil2_outputSpikes0.sfcp"));
}

// With the least noise where the file has a spike, and the most elsewhere, a stochastic neuron
// differs from the file only if it fired below α, or kept silent at α + 255.
TEST(RecordedRuns, SpatioTemporalFilterReplays) {
  SKIP_WITHOUT_SHARED_DATA();
  std::set<Spike> recorded;
  std::set<NeuronId> covered;
  for (Recording recording("spatioTemporalFilter_outputSpikes0.sfro"); !recording.done();) {
    std::array<int32_t, 6> fields;
    for (int32_t& field : fields) field = recording.next();
    recorded.insert({fields[0], neuronAt(fields[1], fields[2])});
    covered.insert(neuronAt(fields[1], fields[2]));
  }
  ASSERT_EQ(recorded.size(), 10'278);

  const Model model = readModel(kData / "spatioTemporalFilter.json");
  const auto noise = [&](NeuronId neuron, Tick tick) {
    return recorded.contains({tick, neuron}) ? 0 : 255;
  };
  auto spikes =
      spikesOf(model, readStimulus(kData / "spatioTemporalFilter_inputSpikes.sfti", model), 330,
               {.thresholdNoise = noise});
  std::erase_if(spikes, [&](Spike spike) {
    const CoreNeuron& neuron = model[spike.neuron];
    const bool mustBeRecorded = model.types[neuron.type].noiseBits > 0 && neuron.destCore != -2;
    return !covered.contains(spike.neuron) && !mustBeRecorded;
  });
  EXPECT_TRUE(std::ranges::equal(spikes, recorded));
}

}  // namespace
}  // namespace spk::truenorth
