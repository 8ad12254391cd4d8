// Writes the MATLAB class: corelet_template.m, with the model as tables for it to read.
#include <llvm/ADT/StringExtras.h>

#include "targets/truenorth/compiled.h"

namespace spk::truenorth {
namespace {

constexpr llvm::StringLiteral kTemplate =
#include "corelet_template.m.inc"
    ;
constexpr llvm::StringLiteral kPlaceOfTables = "      % TABLES\n";

/// Anything but plain ASCII goes by its code, so that a name can never end its string or its line.
void writeText(llvm::StringRef text, llvm::raw_ostream& out) {
  const auto isPlain = [](char c) { return llvm::isPrint(c) && c != '\''; };
  if (llvm::all_of(text, isPlain)) {
    out << '\'' << text << '\'';
    return;
  }
  out << "native2unicode(uint8([";
  llvm::interleave(
      text.bytes(), out, [&](int byte) { out << byte; }, " ");
  out << "]), 'UTF-8')";
}

void writeTypes(const Model& model, llvm::raw_ostream& out) {
  out << "      m.types = [\n";
  for (const NeuronType& type : std::span(model.types).subspan(1)) {
    out << "        ";
    for (const Amount& weight : type.weights) out << int{weight.sign} << ' ';
    for (const Amount& weight : type.weights) out << int{weight.magnitude} << ' ';
    out << fmt::format("{} {} {} {} {} {:d} {:d} {:d} {} {}\n", type.leak.sign, type.leak.magnitude,
                       type.threshold, type.floor, static_cast<int>(type.resetMode), type.saturates,
                       type.leakReversal, type.leak.stochastic, type.noiseBits, type.initial);
  }
  out << "      ];\n";
}

void writeRows(const Crossbar& crossbar, llvm::raw_ostream& out) {
  std::span<const CoreBits> rows = crossbar.rows;
  while (!rows.empty() && rows.back() == CoreBits()) rows = rows.first(rows.size() - 1);
  for (const CoreBits& row : rows) {
    out << "        '" << llvm::StringRef(hexOf(row)).rtrim('0') << "'\n";
  }
}

void writeCore(size_t number, const Core& core, llvm::raw_ostream& out) {
  out << "      m.bricks{" << number << "} = ";
  writeText(core.corelet.name, out);
  out << ";\n      m.axonTypes{" << number << "} = '";
  for (const int type : core.crossbar.axonTypes) out << type;
  out << "';\n      m.neurons{" << number << "} = [\n";
  for (const CoreNeuron& neuron : core.neurons) {
    if (!neuron.used()) break;
    out << "        " << neuron.type << ' ' << (neuron.isOutput() ? -1 : neuron.destCore + 1) << ' '
        << neuron.destAxon + 1 << ' ' << int{neuron.delay} << '\n';
  }
  out << "      ];\n      m.rows{" << number << "} = {\n";
  writeRows(core.crossbar, out);
  out << "      };\n";
}

template <typename Pin, typename Place>
void writePins(std::string_view side, const std::vector<Pin>& pins, Place Pin::*place,
               NeuronId Pin::*source, const Origins& origins, llvm::raw_ostream& out) {
  out << "      m." << side << "s = [\n";
  for (const Pin& pin : pins) {
    out << "        " << pin.*place / kCoreSize + 1 << ' ' << pin.*place % kCoreSize + 1 << '\n';
  }
  out << "      ];\n      m." << side << "Names = {\n";
  for (const Pin& pin : pins) {
    writeText(origins.nameOf(pin.*source), out << "        ");
    out << '\n';
  }
  out << "      };\n";
}

}  // namespace

void writeCorelet(const Compiled& compiled, llvm::raw_ostream& out) {
  const auto& [chip, model, sites, ports, map, manifest] = compiled;
  const auto [before, after] = kTemplate.split(kPlaceOfTables);
  out << before;
  writeTypes(model, out);
  for (size_t core = 0; core < model.cores.size(); ++core)
    writeCore(core + 1, model.cores[core], out);
  writePins("input", ports.inputs, &InputPin::axon, &InputPin::input, manifest.origins, out);
  writePins("output", ports.outputs, &OutputPin::neuron, &OutputPin::source, manifest.origins, out);
  out << after;
}

}  // namespace spk::truenorth
