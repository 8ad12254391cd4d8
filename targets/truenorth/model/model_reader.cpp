// Reads model.json. A model that comes back is safe to run, whoever wrote the file.

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "targets/truenorth/model/json_text.h"
#include "targets/truenorth/model/model_file.h"

namespace spk::truenorth {
namespace {

constexpr int32_t kLastOutputCore = kFirstOutputCore - kMaxCores;

int8_t readSign(const Json& sign) {
  const int64_t value = sign.integer(-1, 1);
  if (value == 0) sign.reject("must be 1 or -1");
  return value;
}

Amount readAmount(const Json& sign, const Json& magnitude, const Json& stochastic) {
  return {readSign(sign), static_cast<uint8_t>(magnitude.integer(0, kMaxWeight)),
          stochastic.flag()};
}

NeuronType readNeuronType(const Json& json) {
  NeuronType type;
  for (int g = 0; g < kAxonTypes; ++g) {
    const std::string digit = std::to_string(g);
    type.weights[g] = readAmount(json["sigma" + digit], json["s" + digit], json["b" + digit]);
  }
  type.leak = readAmount(json["sigma_lambda"], json["lambda"], json["c_lambda"]);
  type.leakReversal = json["epsilon"].flag();
  type.threshold = json["alpha"].integer(0, kMaxThreshold);
  type.floor = json["beta"].integer(0, kMaxThreshold);
  type.saturates = json["kappa"].flag();
  type.noiseBits = json["TM"].integer(0, kMaxThresholdBits);
  type.resetMode = static_cast<ResetMode>(json["gamma"].integer(0, 2));
  type.resetSign = readSign(json["sigma_VR"]);
  type.resetBits = json["VR"].integer(0, kMaxThresholdBits);
  type.initial = json["V"].integer(-kMaxPotential, kMaxPotential);
  return type;
}

/// 32 bytes in hexadecimal. Neuron 0 is the first byte's top bit.
CoreBits readRow(const Json& synapses) {
  CoreBits row;
  int neuron = 0;
  for (const char c : synapses.text()) {
    if (c == ' ') continue;
    if (!llvm::isHexDigit(c) || neuron == kCoreSize) synapses.reject("must be 32 bytes in hex");
    const uint64_t bits = llvm::reverseBits<uint8_t>(llvm::hexDigitValue(c)) >> 4;
    row.words[neuron / 64] |= bits << (neuron % 64);
    neuron += 4;
  }
  if (neuron < kCoreSize) synapses.reject("must be 32 bytes in hex");
  return row;
}

Crossbar readCrossbar(const Json& json) {
  Crossbar crossbar;
  int axon = 0;
  for (const Json& row : json["rows"].items(kCoreSize)) {
    const std::string_view type = row["type"].text();
    if (type.size() != 2 || type[0] != 'S' || type[1] < '0' || type[1] > '3') {
      row["type"].reject("must be S0, S1, S2 or S3");
    }
    crossbar.axonTypes[axon] = type[1] - '0';
    crossbar.rows[axon++] = readRow(row["synapses"]);
  }
  return crossbar;
}

struct Run {
  int64_t first;
  int64_t step;
  int64_t count;
};

/// "VxN", "a:b" or "a:step:b"
Run readRun(const Json& item) {
  const llvm::StringRef text = item.text();
  const bool repeats = text.contains('x');
  llvm::SmallVector<int32_t, 3> numbers;
  for (const llvm::StringRef part : llvm::split(text, repeats ? 'x' : ':')) {
    if (part.trim().getAsInteger(10, numbers.emplace_back())) {
      item.reject(fmt::format("holds \"{}\", which is none of VxN, a:b and a:step:b", text.str()));
    }
  }
  if (repeats && numbers.size() == 2) return {numbers[0], 0, numbers[1]};
  const int64_t step = numbers.size() == 3 ? numbers[1] : 1;
  const int64_t span = int64_t{numbers.back()} - numbers.front();
  if (repeats || numbers.size() > 3 || step == 0 || span * step < 0) {
    item.reject(fmt::format("holds \"{}\", which is an empty or endless range", text.str()));
  }
  return {numbers.front(), step, span / step + 1};
}

/// A number for each neuron of a core.
std::vector<int32_t> readColumn(const Json& list, int32_t min, int32_t max) {
  std::vector<int32_t> column;
  for (const Json& item : list.items()) {
    const Run run = item.isText() ? readRun(item) : Run{item.integer(min, max), 0, 1};
    if (run.count > kCoreSize - std::ssize(column)) list.reject("has more than 256 values");
    for (int64_t i = 0; i < run.count; ++i) {
      const int64_t value = run.first + i * run.step;
      if (value < min || value > max) {
        list.reject(fmt::format("holds {}, which is not from {} to {}", value, min, max));
      }
      column.push_back(value);
    }
  }
  if (column.size() < kCoreSize) list.reject(fmt::format("has {} of 256 values", column.size()));
  return column;
}

/// IBM's tools leave out the class of a corelet that has none.
Corelet readCorelet(const Json& metadata) {
  Corelet corelet;
  if (const auto name = metadata.find("coreletClass")) corelet.name = name->text();
  if (const auto id = metadata.find("coreletId")) corelet.id = id->integer(0, INT32_MAX);
  const auto parents = metadata.find("parentCoreletId");
  if (!parents) return corelet;
  for (const Json& parent : parents->isList() ? parents->items() : std::vector{*parents}) {
    if (const int64_t id = parent.integer(-1, INT32_MAX); id >= 0) corelet.ancestors.push_back(id);
  }
  return corelet;
}

/// `axon` and `delay` are where those were written.
void checkDestination(const CoreNeuron& neuron, const Json& axon, const Json& delay) {
  if (!neuron.used() || (neuron.destCore < 0 && !neuron.isOutput())) return;
  if (neuron.destAxon < 0) axon.reject("holds -1 for a connected neuron");
  if (neuron.delay == 0) delay.reject("holds 0 for a connected neuron");
}

class ModelReader {
 public:
  Model read(const Json& root) {
    const Json header = root["model"];
    if (const auto size = header.find("crossbarSize")) size->integer(kCoreSize, kCoreSize);
    if (const auto crossbars = root.find("crossbarTypes")) readCrossbarTypes(*crossbars);
    readNeuronTypes(root["neuronTypes"]);

    std::vector<Json> cores = root.members();
    std::erase_if(cores, [](const Json& member) { return member.key() != "core"; });
    if (const Json count = header["coreCount"]; count.integer(0, kMaxCores) != std::ssize(cores)) {
      count.reject(fmt::format("does not match the {} cores in the file", cores.size()));
    }
    model_.cores.resize(cores.size());
    std::vector<bool> seen(cores.size());
    for (const Json& core : cores) {
      const int64_t id = core["id"].integer(0, std::ssize(cores) - 1);
      if (seen[id]) core["id"].reject("is also another core's");
      seen[id] = true;
      readCore(core, model_.cores[id]);
    }
    return std::move(model_);
  }

 private:
  int32_t lastCore() const { return std::ssize(model_.cores) - 1; }

  void readCrossbarTypes(const Json& list) {
    for (const Json& entry : list.items()) {
      if (!crossbars_.try_emplace(entry["name"].text(), readCrossbar(entry["crossbar"])).second) {
        entry["name"].reject("is also another crossbar's");
      }
    }
  }

  /// Columns refer to a type by the number in its name: "N" and hexadecimal digits.
  void readNeuronTypes(const Json& list) {
    for (const Json& entry : list.items()) {
      llvm::StringRef name = entry["name"].text();
      uint32_t number = 0;
      const bool numbered = name.startswith("N") && !name.drop_front().getAsInteger(16, number);
      if (numbered && number == 0) continue;
      if (!typeNamed_.try_emplace(name, model_.types.size()).second ||
          (numbered && !typeNumbered_.try_emplace(number, model_.types.size()).second)) {
        entry["name"].reject("is also another neuron type's");
      }
      model_.types.push_back(readNeuronType(entry));
    }
  }

  void readCore(const Json& json, Core& core) const {
    if (const auto exponent = json.find("timeScaleExponent")) exponent->integer(0, 0);
    if (const auto metadata = json.find("metadata")) core.corelet = readCorelet(*metadata);
    core.seed = json["rngSeed"].integer(0, UINT32_MAX);
    const Json neurons = json["neurons"];
    neurons.isList() ? readNeuronList(neurons, core) : readNeuronColumns(neurons, core);
    if (const auto name = json["crossbar"].find("name")) {
      const auto found = crossbars_.find(name->text());
      if (found == crossbars_.end()) name->reject("is not among the crossbarTypes");
      core.crossbar = found->second;
    } else {
      core.crossbar = readCrossbar(json["crossbar"]);
    }
  }

  /// The simulator's other form, which pytruenorth writes.
  void readNeuronList(const Json& list, Core& core) const {
    for (int n = 0; const Json& json : list.items(kCoreSize)) {
      json["dendrite"].integer(n, n);
      const auto type = typeNamed_.find(json["type"].text());
      if (type == typeNamed_.end()) json["type"].reject("is not among the neuronTypes");
      core.neurons[n] = {
          type->second, static_cast<int32_t>(json["destCore"].integer(kLastOutputCore, lastCore())),
          static_cast<int16_t>(json["destAxon"].integer(-1, kCoreSize - 1)),
          static_cast<uint8_t>(json["delay"].integer(0, kMaxDelay))};
      checkDestination(core.neurons[n++], json["destAxon"], json["delay"]);
    }
  }

  void readNeuronColumns(const Json& json, Core& core) const {
    const auto dendrites = readColumn(json["dendrites"], 0, kCoreSize - 1);
    const auto types = readColumn(json["types"], 0, INT32_MAX);
    const auto cores = readColumn(json["destCores"], kLastOutputCore, lastCore());
    const auto axons = readColumn(json["destAxons"], -1, kCoreSize - 1);
    const auto delays = readColumn(json["destDelays"], 0, kMaxDelay);
    for (int n = 0; n < kCoreSize; ++n) {
      if (dendrites[n] != n) json["dendrites"].reject("must run from 0 to 255");
      const auto type = typeNumbered_.find(types[n]);
      if (type == typeNumbered_.end()) {
        json["types"].reject(fmt::format("holds {0}, but no type is named N{0:08X}", types[n]));
      }
      core.neurons[n] = {type->second, cores[n], static_cast<int16_t>(axons[n]),
                         static_cast<uint8_t>(delays[n])};
      checkDestination(core.neurons[n], json["destAxons"], json["destDelays"]);
    }
  }

  Model model_;
  llvm::StringMap<Crossbar> crossbars_;
  llvm::StringMap<uint32_t> typeNamed_ = {{"N00000000", 0}};
  llvm::DenseMap<int64_t, uint32_t> typeNumbered_ = {{0, 0}};
};

}  // namespace

Model readModel(const std::filesystem::path& path, Fault fault) {
  JsonText text(TextFile{path}, fault);
  return ModelReader().read(text.whole());
}

}  // namespace spk::truenorth
