// Writes model.json in the order and layout of IBM's own files. Equal crossbars are written once.

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "runtime/support/text.h"
#include "targets/truenorth/model/model_file.h"

namespace spk::truenorth {
namespace {

struct ByContent {
  bool operator()(const Crossbar* a, const Crossbar* b) const { return *a < *b; }
};
/// The number, from 1, of each crossbar that several cores have.
using Prototypes = std::map<const Crossbar*, int, ByContent>;

Prototypes findPrototypes(const Model& model) {
  Prototypes prototypes;
  for (const Core& core : model.cores) ++prototypes[&core.crossbar];
  std::erase_if(prototypes, [](const auto& entry) { return entry.second == 1; });
  int number = 0;
  for (auto& entry : prototypes) entry.second = ++number;
  return prototypes;
}

void writeRows(const Crossbar& crossbar, llvm::raw_ostream& out) {
  out << "\"rows\":[\n";
  std::string bytes(kCoreSize / 8 * 3 - 1, ' ');
  for (int axon = 0; axon < kCoreSize; ++axon) {
    const std::string hex = hexOf(crossbar.rows[axon]);
    for (size_t i = 0; i < hex.size(); ++i) bytes[i + i / 2] = hex[i];
    out << "\t\t\t{\"type\":\"S" << int{crossbar.axonTypes[axon]} << "\",\"synapses\":\"" << bytes
        << (axon + 1 < kCoreSize ? "\"},\n" : "\"}\n");
  }
  out << "\t\t]";
}

void writePrototypes(const Prototypes& prototypes, llvm::raw_ostream& out) {
  if (prototypes.empty()) return;
  out << "\t\"crossbarTypes\":[";
  llvm::ListSeparator comma(",");
  for (const auto& [crossbar, number] : prototypes) {
    out << comma << fmt::format("\n\t\t{{\"name\":\"coreProt{:07}\",\"crossbar\":{{", number);
    writeRows(*crossbar, out);
    out << "}}";
  }
  out << "\n\t],\n";
}

void writeNeuronType(size_t number, const NeuronType& type, llvm::raw_ostream& out) {
  const auto& [a, b, c, d] = type.weights;
  out << fmt::format(
      R"({{"name":"N{:08X}","class":"NeuronGeneral",)"
      R"("sigma0":{},"sigma1":{},"sigma2":{},"sigma3":{},"s0":{},"s1":{},"s2":{},"s3":{},)"
      R"("b0":{},"b1":{},"b2":{},"b3":{},"sigma_lambda":{},"lambda":{},"c_lambda":{},)"
      R"("epsilon":{},"alpha":{},"beta":{},"TM":{},"gamma":{},"kappa":{},)"
      R"("sigma_VR":{},"VR":{},"V":{}}})",
      number, a.sign, b.sign, c.sign, d.sign, a.magnitude, b.magnitude, c.magnitude, d.magnitude,
      a.stochastic, b.stochastic, c.stochastic, d.stochastic, type.leak.sign, type.leak.magnitude,
      type.leak.stochastic, type.leakReversal, type.threshold, type.floor, type.noiseBits,
      static_cast<int>(type.resetMode), type.saturates, type.resetSign, type.resetBits,
      type.initial);
}

/// One field of every neuron, with repeats as "VxN" and rising runs as "a:b".
template <typename Field>
void writeColumn(std::string_view key, const Core& core, Field CoreNeuron::*field,
                 llvm::raw_ostream& out) {
  const auto at = [&](int n) { return int64_t{core.neurons[n].*field}; };
  out << ",\n\t\t\t\"" << key << "\":[";
  llvm::ListSeparator comma(",");
  for (int first = 0, end = 0; first < kCoreSize; first = end) {
    const int step = first + 1 < kCoreSize && at(first) >= 0 && at(first + 1) == at(first) + 1;
    end = first + 1;
    while (end < kCoreSize && at(end) == at(end - 1) + step) ++end;
    out << comma;
    if (end == first + 1) {
      out << at(first);
    } else {
      out << '"' << at(first) << (step ? ':' : 'x') << (step ? at(end - 1) : end - first) << '"';
    }
  }
  out << ']';
}

void writeMetadata(const Corelet& corelet, int coreNumber, llvm::raw_ostream& out) {
  const std::string& name = corelet.name;
  out << "\t\t\"metadata\":{\"coreletClass\":" << jsonString(name)
      << ",\"coreletId\":" << corelet.id << ",\"coreNumber\":" << coreNumber
      << ",\"parentCoreletId\":[";
  llvm::interleave(corelet.ancestors, out, ",");
  out << (corelet.ancestors.empty() ? "-1]},\n" : "]},\n");
}

void writeCore(size_t id, const Core& core, const Prototypes& prototypes, llvm::raw_ostream& out) {
  out << "\t\t\"id\":" << id << ",\n\t\t\"timeScaleExponent\":0,\n\t\t\"rngSeed\":" << core.seed
      << ",\n\t\t\"neurons\":{\n\t\t\t\"dendrites\":[\"0:255\"]";
  writeColumn("types", core, &CoreNeuron::type, out);
  writeColumn("destCores", core, &CoreNeuron::destCore, out);
  writeColumn("destAxons", core, &CoreNeuron::destAxon, out);
  writeColumn("destDelays", core, &CoreNeuron::delay, out);
  out << "\n\t\t},\n\t\t\"crossbar\":{";
  if (const auto prototype = prototypes.find(&core.crossbar); prototype != prototypes.end()) {
    out << fmt::format(R"("name":"coreProt{:07}")", prototype->second);
  } else {
    writeRows(core.crossbar, out);
  }
  out << "}\n";
}

}  // namespace

void writeModel(const Model& model, llvm::raw_ostream& out) {
  out << "{\n\t\"model\":{\n\t\t\"coreCount\":" << model.cores.size() << R"(,
		"neuronclass":"NeuronGeneral",
		"crossbarSize":256,
		"crossbarclass":"CrossbarBinary",
		"networking":"INTRA",
		"useCrossbarPrototypes":true
	},
)";
  const Prototypes prototypes = findPrototypes(model);
  writePrototypes(prototypes, out);
  out << "\t\"neuronTypes\":[";
  for (size_t number = 1; number < model.types.size(); ++number) {
    out << (number > 1 ? ",\n\t\t" : "\n\t\t");
    writeNeuronType(number, model.types[number], out);
  }
  out << "\n\t]";
  llvm::DenseMap<int64_t, int> coresOfCorelet;
  for (size_t id = 0; id < model.cores.size(); ++id) {
    const Core& core = model.cores[id];
    out << ",\n\t\"core\":{\n";
    writeMetadata(core.corelet, coresOfCorelet[core.corelet.id]++, out);
    writeCore(id, core, prototypes, out);
    out << "\t}";
  }
  out << "\n}\n";
}

}  // namespace spk::truenorth
