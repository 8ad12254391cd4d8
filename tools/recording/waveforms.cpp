// IEEE 1364's value change dump. A tick is a nanosecond, and runs follow one another.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "tools/recording/writers.h"

namespace spk {
namespace {

/// The shortest identifier of the printable characters that is this number's alone.
std::string codeOf(size_t number) {
  constexpr size_t kDigits = '~' - '!' + 1;
  std::string code;
  for (++number; number > 0; number = (number - 1) / kDigits)
    code += static_cast<char>('!' + (number - 1) % kDigits);
  return code;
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
      : out_(file.stream()),
        withVoltages_(withVoltages),
        high_(subject.neurons.size()),
        voltages_(subject.neurons.size(), 0) {
    out_ << fmt::format("$comment a step is {} ns $end\n$timescale 1ns $end\n",
                        subject.ticksPerStep);
    declare(subject);
    out_ << "$enddefinitions $end\n#0\n$dumpvars\n";
    for (size_t i = 0; i < high_.size(); ++i) {
      out_ << '0' << codeOf(2 * i) << '\n';
      if (withVoltages_) out_ << "r0 " << codeOf(2 * i + 1) << '\n';
    }
    out_ << "$end\n";
  }

  void spikes(Tick tick, std::span<uint32_t> positions) override {
    std::ranges::sort(positions);
    if (tick > lastSpike_ + 1) setFiring(lastSpike_ + 1, {});
    setFiring(tick, positions);
    lastSpike_ = tick;
  }

  void states(Tick first, Tick /*end*/, std::span<const NeuronState> states) override {
    std::vector<uint32_t> fired;
    for (uint32_t i = 0; i < states.size(); ++i) {
      if (states[i].fired) fired.push_back(i);
      if (std::exchange(voltages_[i], states[i].potential) == states[i].potential) continue;
      at(first) << fmt::format("r{} {}\n", states[i].potential, codeOf(2 * i + 1));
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
    for (const uint32_t position : firing_) {
      requireIntact(position < high_.size(), "its recording does not fit the program");
      high_[position] = true;
    }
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
      out_ << fmt::format("$var wire 1 {} {} $end\n", codeOf(2 * i), leaf);
      if (withVoltages_)
        out_ << fmt::format("$var real 64 {} {}_voltage $end\n", codeOf(2 * i + 1), leaf);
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
    for (const uint32_t position : firing_) {
      if (std::ranges::binary_search(fired, position)) continue;
      high_[position] = false;
      at(tick) << '0' << codeOf(2 * size_t{position}) << '\n';
    }
    for (const uint32_t position : fired) {
      if (!high_[position]) at(tick) << '1' << codeOf(2 * size_t{position}) << '\n';
      high_[position] = true;
    }
    firing_.assign(fired.begin(), fired.end());
  }

  llvm::raw_ostream& out_;
  bool withVoltages_;
  std::vector<bool> high_;
  std::vector<uint32_t> firing_;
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
