#include "tests/fuzz/targets.h"

#include <sys/time.h>

#include <csignal>

#include "compiler/nir/import.h"
#include "compiler/readers/array_file.h"
#include "compiler/readers/graph_file.h"
#include "compiler/readers/table.h"
#include "compiler/syntax/formatter.h"
#include "compiler/values/printing.h"
#include "runtime/session/checkpoint.h"
#include "runtime/support/archive.h"
#include "runtime/support/files.h"
#include "targets/registry.h"
#include "targets/truenorth/run_model.h"
#include "tests/fuzz/nir_text.h"
#include "tests/unit/test_files.h"
#include "tools/common/job.h"
#include "tools/recording/recording.h"

namespace spk::fuzz {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

constexpr int64_t kSteps = 40;
const fs::path kSeeds = "tests/fuzz/seeds";
const fs::path kFormats = "tests/data/formats";

const testing::ScratchFolder& scratch() {
  static const testing::ScratchFolder folder;
  return folder;
}

/// A program may loop for ever, so each gets a Ctrl-C after some processor time.
class ImpatientConsole : public Console {
 public:
  ImpatientConsole() {
    current = this;
    std::signal(SIGVTALRM, [](int) { current->interrupt(); });
    allow(300'000);
  }
  ~ImpatientConsole() override { allow(0); }

 private:
  static void allow(int microseconds) {
    const itimerval timer{.it_value = {.tv_usec = microseconds}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }

  static inline Console* current = nullptr;
};

void refusedOrDone(llvm::function_ref<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    error.render(false);
  } catch (const Interrupted&) {
  } catch (const std::bad_alloc&) {
  }
}

Options optionsFor(const Target& target) { return {.stdlib = "stdlib", .target = &target}; }

void run(const fs::path& file, const Target& target = *allTargets().front()) {
  refusedOrDone([&] {
    ImpatientConsole console;
    Job job(file, optionsFor(target), console);
    writeJson(job.run({.steps = kSteps}).outputs, llvm::nulls());
  });
}

void writeImage(const fs::path& source, std::string_view targetName, const fs::path& path) {
  const Target& target = targetNamed(targetName);
  Console console;
  Job job(source, optionsFor(target), console);
  fs::create_directories(path.parent_path());
  job.compile(job.lower(), target, {}, true).write(path);
}

void feedSource(std::string_view bytes) {
  run(scratch().write("main.spk", bytes), *allTargets()[bytes.size() % allTargets().size()]);
  std::string laidOut;
  refusedOrDone([&] { laidOut = formatted({"main.spk", std::string(bytes)}); });
  if (formatted({"main.spk", laidOut}) != laidOut) throw std::logic_error("the layout is unstable");
}

/// A simulator's image with its checksums made right, as a stranger could make them.
std::string resealedImage(std::string file) {
  constexpr size_t kFirstEntry = 16;
  constexpr size_t kHeaderBytes = 256;
  size_t section = kHeaderBytes;
  for (size_t entry = kFirstEntry; entry < kHeaderBytes && section <= file.size(); entry += 16) {
    uint64_t size = 0;
    unpack(file.substr(entry, 8), size);
    const std::string_view content = std::string_view(file).substr(section, size);
    file.replace(entry + 8, 8, pack(digestOf(content)));
    section += llvm::alignTo(content.size(), 64);
  }
  return file;
}

void feedImage(std::string_view bytes) {
  run(bytes.starts_with('{') ? scratch().write("image.json", bytes)
                             : scratch().write("image.spkb", resealedImage(std::string(bytes))));
}

void feedCheckpoint(std::string_view bytes) {
  constexpr size_t kHeaderBytes = 32;
  std::string file(bytes);
  if (bytes.size() >= kHeaderBytes) {
    const std::string_view body = bytes.substr(kHeaderBytes);
    file.replace(kHeaderBytes - 16, 16, pack(body.size(), digestOf(body)));
  }
  refusedOrDone([&] {
    ImpatientConsole console;
    Job job(kFormats / "mixed-1.spkb", optionsFor(*allTargets().front()), console);
    RunRequest request{.steps = 170};
    Checkpoint checkpoint({.path = scratch().write("run.checkpoint", file),
                           .resumes = true,
                           .recording = RecordingRequest().describe()},
                          job.image(), job.planFor(request));
    request.checkpoint = &checkpoint;
    writeJson(job.run(request).outputs, llvm::nulls());
  });
}

Folders imageSeeds() {
  const fs::path folder = scratch() / "images";
  for (const fs::path& source : fs::directory_iterator(kSeeds / "source")) {
    for (const char* target : {"sim", "loihi"})
      refusedOrDone([&] { writeImage(source, target, folder / (source.stem() += target)); });
  }
  return {folder, kSeeds / "image", kFormats};
}

const fs::path& soundCorelet() {
  static const fs::path folder = [] {
    writeImage(kSeeds / "source/adder.spk", "truenorth", scratch() / "corelet");
    return scratch() / "corelet";
  }();
  return folder;
}

/// The bytes take the place of the file of a sound image that they most begin like.
void feedTrueNorth(std::string_view bytes) {
  const fs::path folder = scratch() / "damaged";
  fs::copy(soundCorelet(), folder,
           fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  std::pair<ptrdiff_t, fs::path> closest = {-1, {}};
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const auto sound = readFile(file);
    const auto difference = std::ranges::mismatch(bytes, sound->getBuffer()).in1;
    closest = std::max(closest, {difference - bytes.begin(), file.filename()});
  }
  scratch().write(("damaged" / closest.second).string(), bytes);
  run(folder);
  refusedOrDone([&] {
    ImpatientConsole console;
    truenorth::runModel({folder / "model.json", folder / "input.sfti", kSteps}, llvm::nulls(),
                        console);
  });
}

void feedNir(std::string_view bytes) {
  refusedOrDone([&] {
    ImpatientConsole console;
    const Target& target = *allTargets().front();
    Interpreter interpreter(optionsFor(target), console);
    const nir::Request request{.subtracts = bytes.size() % 2 == 1};
    Lowered lowered = nir::importGraph(nirTreeOf(bytes), "graph.nir", request, interpreter);
    runBatch(*target.compile(std::move(lowered.program), {}, console), {.steps = kSteps}, console);
  });
}

void feedHdf5(std::string_view bytes) { run(scratch().write("graph.nir", bytes)); }

Folders hdf5Seeds() {
  const fs::path folder = scratch() / "hdf5";
  fs::create_directories(folder);
  for (const fs::path& text : fs::directory_iterator(kSeeds / "nir")) {
    scratch().write(("hdf5" / text.stem()).string(),
                    nir::encodeHdf5(nirTreeOf(readFile(text)->getBuffer())));
  }
  fs::copy("examples/data/motion.nir", folder, fs::copy_options::skip_existing);
  return {folder};
}

void feedGraph(std::string_view bytes) {
  refusedOrDone([&] {
    const GraphFile graph = readGraph(scratch().write("graph.txt", bytes), {.allowNegative = true});
    for (const int64_t vertex : llvm::concat<const int64_t>(graph.tail, graph.head))
      if (vertex < 0 || vertex >= graph.vertices) throw std::logic_error("no such vertex");
  });
}

void feedTable(std::string_view bytes) {
  const fs::path file = scratch().write(bytes.starts_with("\x93NUMPY") ? "a.npy" : "a.csv", bytes);
  refusedOrDone([&] { readArray(file); });
  refusedOrDone([&] { readTable(file, {{{"source"}, {"weight", 1.0}}}); });
  refusedOrDone([&] {
    const Table table = readTable(file);
    if (table.rows > 0 && !table.columns.empty()) table.locate(table.rows - 1, 0);
  });
}

constexpr std::array<FuzzTarget, 8> kTargets = {{
    {"source", feedSource, [] { return Folders{kSeeds / "source"}; }},
    {"image", feedImage, imageSeeds},
    {"checkpoint", feedCheckpoint, [] { return Folders{kFormats}; }},
    {"truenorth", feedTrueNorth, [] { return Folders{soundCorelet()}; }},
    {"nir", feedNir, [] { return Folders{kSeeds / "nir"}; }},
    {"hdf5", feedHdf5, hdf5Seeds},
    {"graph", feedGraph,
     [] {
       return Folders{kSeeds / "graph", "examples/data"};
     }},
    {"table", feedTable,
     [] {
       return Folders{kSeeds / "table", "examples/data"};
     }},
}};

}  // namespace

std::span<const FuzzTarget> fuzzTargets() { return kTargets; }

}  // namespace spk::fuzz
