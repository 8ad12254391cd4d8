// IEEE 1364's value change dump. A tick is a nanosecond, and runs follow one another.
#include <fmt/compile.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

#include "tools/recording/writers.h"

namespace spk {
namespace {

/// A variable's identifier: the shortest of printable characters that is its number's alone.
struct Code {
  size_t number;
};
Code spikeCode(size_t position) { return {2 * position}; }
Code voltageCode(size_t position) { return {2 * position + 1}; }

llvm::raw_ostream& operator<<(llvm::raw_ostream& out, Code code) {
  constexpr size_t kDigits = '~' - '!' + 1;
  for (size_t rest = code.number + 1; rest > 0; rest = (rest - 1) / kDigits)
    out << static_cast<char>('!' + (rest - 1) % kDigits);
  return out;
}

/// Viewers read blanks and `$` as syntax, and brackets as bits of a bus.
std::string wordOf(llvm::StringRef name) {
  std::string word = name.empty() ? "_" : name.str();
  for (char& c : word)
    c = c == '[' ? '(' : c == ']' ? ')' : c <= ' ' || c == '$' || c == '\x7f' ? '_' : c;
  return word;
}

class Waveforms : public Writer {
 public:
  Waveforms(OutputFile& file, const Subject& subject, bool withVoltages)
      : out_(file.stream()), withVoltages_(withVoltages), voltages_(subject.neurons.size(), 0) {
    out_ << fmt::format("$comment a step is {} ns $end\n$timescale 1ns $end\n",
                        subject.ticksPerStep);
    declare(subject);
    out_ << "$enddefinitions $end\n#0\n$dumpvars\n";
    for (size_t i = 0; i < voltages_.size(); ++i) {
      out_ << '0' << spikeCode(i) << '\n';
      if (withVoltages_) out_ << "r0 " << voltageCode(i) << '\n';
    }
    out_ << "$end\n";
  }

  void spikes(Tick tick, std::span<const uint32_t> positions) override {
    if (tick > lastSpike_ + 1) setFiring(lastSpike_ + 1, {});
    setFiring(tick, positions);
    lastSpike_ = tick;
  }

  void states(Tick first, Tick /*end*/, std::span<const NeuronState> states) override {
    std::vector<uint32_t> fired;
    for (uint32_t i = 0; i < states.size(); ++i) {
      if (states[i].fired) fired.push_back(i);
      if (std::exchange(voltages_[i], states[i].potential) == states[i].potential) continue;
      std::array<char, 32> text{};
      char* end = fmt::format_to(text.data(), FMT_COMPILE("r{} "), states[i].potential);
      at(first) << std::string_view(text.data(), end) << voltageCode(i) << '\n';
    }
    setFiring(first, fired);
  }

  void endRun(Tick end) override {
    setFiring(withVoltages_ ? end : lastSpike_ + 1, {});
    at(end);
    runStart_ += end;
    lastSpike_ = -1;
  }

  void transfer(Archive& archive) override {
    archive(firing_, runStart_, lastSpike_, stamped_);
    requireIntact(
        std::ranges::is_sorted(firing_) && (firing_.empty() || firing_.back() < voltages_.size()),
        "its recording does not fit the program");
  }

 private:
  void declare(const Subject& subject) {
    std::vector<std::string> open;
    const auto enter = [&](llvm::ArrayRef<llvm::StringRef> path) {
      const size_t shared =
          std::ranges::mismatch(open, path, [](auto& a, auto& b) { return b == a; }).in1 -
          open.begin();
      for (; open.size() > shared; open.pop_back()) out_ << "$upscope $end\n";
      for (const llvm::StringRef scope : path.drop_front(shared))
        out_ << "$scope module " << wordOf(open.emplace_back(scope)) << " $end\n";
    };
    for (size_t i = 0; i < subject.neurons.size(); ++i) {
      const Group& group = subject.origins.groupOf(subject.neurons[i]);
      const std::string name = subject.origins.nameOf(subject.neurons[i]);
      llvm::SmallVector<llvm::StringRef> path = {"spk"};
      llvm::StringRef(name).split(path, '.', group.labels.empty() ? -1 : 0);
      const std::string leaf = wordOf(path.pop_back_val());
      enter(path);
      out_ << "$var wire 1 " << spikeCode(i) << ' ' << leaf << " $end\n";
      if (withVoltages_)
        out_ << "$var real 64 " << voltageCode(i) << ' ' << leaf << "_voltage $end\n";
    }
    enter({});
  }

  llvm::raw_ostream& at(Tick tick) {
    if (std::exchange(stamped_, runStart_ + tick) != runStart_ + tick)
      out_ << '#' << stamped_ << '\n';
    return out_;
  }

  /// `fired` is sorted.
  void setFiring(Tick tick, std::span<const uint32_t> fired) {
    const auto setExcept = [&](char level, auto& positions, auto& others) {
      changed_.clear();
      std::ranges::set_difference(positions, others, std::back_inserter(changed_));
      for (const uint32_t position : changed_) at(tick) << level << spikeCode(position) << '\n';
    };
    setExcept('0', firing_, fired);
    setExcept('1', fired, firing_);
    firing_.assign(fired.begin(), fired.end());
  }

  llvm::raw_ostream& out_;
  bool withVoltages_;
  std::vector<uint32_t> firing_;
  std::vector<uint32_t> changed_;
  std::vector<double> voltages_;
  Tick runStart_ = 0;
  Tick lastSpike_ = -1;
  Tick stamped_ = 0;
};

}  // namespace

std::unique_ptr<Writer> waveforms(OutputFile& file, const Subject& subject, bool withVoltages) {
  return std::make_unique<Waveforms>(file, subject, withVoltages);
}

}  // namespace spk
