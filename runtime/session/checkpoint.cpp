#include "runtime/session/checkpoint.h"

#include <algorithm>

#include "runtime/support/archive.h"
#include "runtime/support/files.h"

namespace spk {
namespace {

namespace fs = std::filesystem;

constexpr llvm::StringLiteral kMagic = "\x89SPKC\r\n\x1a";
constexpr uint64_t kVersion = 1;
constexpr size_t kHeaderBytes = 32;

/// The bytes after a file's header, once that has vouched for them.
std::string_view bodyOf(llvm::StringRef file) {
  if (!file.startswith(kMagic.take_front(file.size())))
    throw Error(Fault::Data, "this is not a checkpoint");
  uint64_t version = 0;
  uint64_t size = 0;
  uint64_t checksum = 0;
  unpack(file.slice(kMagic.size(), kHeaderBytes), version, size, checksum);
  if (version != kVersion) {
    throw Error(Fault::Data, "the checkpoint has version {}; this spk reads version {}", version,
                kVersion);
  }
  const std::string_view body = file.drop_front(kHeaderBytes);
  requireIntact(body.size() >= size, "it is cut short");
  requireIntact(body.size() == size, "there are bytes after its end");
  requireIntact(digestOf(body) == checksum, "its checksum does not match");
  return body;
}

}  // namespace

static void transfer(Archive& archive, Progress& progress) {
  archive(progress.finished, progress.stats, progress.paused);
  progress.readings.resize(progress.finished.size());
  for (size_t run = 0; run < progress.finished.size(); ++run) {
    if (progress.finished[run]) archive(progress.readings[run]);
  }
}

Checkpoint::Checkpoint(CheckpointOptions options, const Image& image, const BatchPlan& plan)
    : options_(std::move(options)), identity_(identityOf(image, plan)) {
  try {
    if (fs::is_other(fs::status(options_.path)))
      throw Error(Fault::File, "a checkpoint cannot go into a pipe or a device");
    resumed_ = options_.resumes && fs::exists(options_.path);
    resumed_ ? load(image.manifest()) : refuseToOverwrite();
  } catch (Error& error) {
    error.at({options_.path});
    throw;
  }
  // A folder that cannot be written to should show now, and not after the first interval.
  const OutputFile trial(options_.path);
}

void Checkpoint::refuseToOverwrite() const {
  if (!fs::exists(options_.path)) return;
  const auto file = readFile(options_.path);
  const llvm::StringRef bytes = file->getBuffer();
  if (bytes.empty()) return;
  if (!bytes.startswith(kMagic)) {
    throw Error(Fault::File, "this is not a checkpoint, and would be overwritten")
        .help("choose another name");
  }
  if (bytes.substr(kHeaderBytes, 1) == pack(true)) return;
  throw Error(Fault::File, "this checkpoint holds unfinished work, which would be overwritten")
      .help("add --resume to go on from it, or delete it to start again");
}

void Checkpoint::load(const Manifest& manifest) {
  const auto file = readFile(options_.path);
  Archive archive(bodyOf(file->getBuffer()));
  bool complete = false;
  BatchIdentity saved;
  std::string recording;
  archive(complete, saved, recording);
  requireSame(saved, recording);
  archive(progress_, listenerState_);

  const auto isRun = [&](const auto& entry) {
    return entry.first >= 0 && entry.first < identity_.runs;
  };
  requireIntact(archive.atEnd() && std::ssize(progress_.finished) == identity_.runs &&
                    std::ranges::all_of(progress_.paused, isRun),
                "its runs make no sense");
  for (int64_t run = 0; run < identity_.runs; ++run) {
    if (!progress_.finished[run]) continue;
    requireIntact(couldBeReadingsOf(progress_.readings[run], manifest),
                  "its results make no sense");
    if (saved.limit == identity_.limit) continue;
    throw Error(Fault::Data, "the checkpoint holds a run that ended under another limit on steps")
        .help("give the same --steps, or delete the checkpoint to start again");
  }
}

void Checkpoint::requireSame(const BatchIdentity& saved, std::string_view recording) const {
  const auto require = [](bool same, const std::string& otherwise) {
    if (same) return;
    throw Error(Fault::Data, "the checkpoint was saved {}", otherwise)
        .help("repeat the command that saved it, or delete it to start again");
  };
  require(saved.target == identity_.target, fmt::format("on the target {}", saved.target));
  require(recording == options_.recording, "with other options for recording");
  require(saved.network == identity_.network && saved.firstNumber == identity_.firstNumber,
          "by another program, or with other params");
  require(saved.seed == identity_.seed, fmt::format("with --seed {}", saved.seed));
  require(saved.inputs == identity_.inputs, "with other inputs");
  require(saved.runs == identity_.runs, fmt::format("with another number of runs, {}", saved.runs));
}

void Checkpoint::attach(std::function<void(Archive&)> listener) {
  listener_ = std::move(listener);
  if (!resumed_) return;
  Archive archive(listenerState_);
  try {
    listener_(archive);
  } catch (Error& error) {
    error.at({options_.path});
    throw;
  }
}

void Checkpoint::save(bool complete) {
  Archive listenerState;
  if (listener_) listener_(listenerState);
  const std::string body =
      pack(complete, identity_, options_.recording, progress_, std::move(listenerState).written());
  OutputFile file(options_.path, OutputFile::Draft::Durable);
  file.stream() << kMagic << pack(kVersion, body.size(), digestOf(body)) << body;
  file.commit();
  saved_ = Clock::now();
}

}  // namespace spk
