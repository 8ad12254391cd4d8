// Writes the MATLAB class: a fixed piece of code, and the model as tables for it to read.
#include <llvm/ADT/StringExtras.h>

#include "targets/truenorth/compiled.h"

namespace spk::truenorth {
namespace {

constexpr std::string_view kClass = R"(% Written by spkc. It builds the same cores as model.json.
classdef SpkCorelet < corelet
  properties
    inputNames = {};   % the source neuron of each pin
    outputNames = {};
    coreBricks = {};   % the brick that each core belongs to
  end

  methods
    function obj = SpkCorelet()
      obj.name = 'SpkCorelet';
      model = SpkCorelet.tables();
      obj.inputNames = model.inputNames;
      obj.outputNames = model.outputNames;
      obj.coreBricks = model.bricks;
      obj.setUpNeuronTypes(model.types);
      obj.setUpCores(model);
      obj.setUpConnectors(model.inputs, model.outputs);
      obj.setUndocumented(model);
    end

    function setUpNeuronTypes(obj, types)
      obj.addNeuronTypes(size(types, 1), 'linear');
      for t = 1:size(types, 1)
        obj.neuron(t).sigma = types(t, 1:4);
        obj.neuron(t).S = types(t, 5:8);
        obj.neuron(t).sigma_l = types(t, 9);
        obj.neuron(t).lmda = types(t, 10);
        obj.neuron(t).alpha = types(t, 11);
        obj.neuron(t).beta = types(t, 12);
        obj.neuron(t).gamma = types(t, 13);
      end
    end

    function setUpCores(obj, model)
      obj.addCores(numel(model.neurons));
      for c = 1:numel(model.neurons)
        neurons = model.neurons{c};
        used = size(neurons, 1);
        clear types;
        types(1:256) = obj.neuron(1).nID * 0;
        for n = 1:used
          types(n) = obj.neuron(neurons(n, 1)).nID;
        end
        obj.core(c).setAllNeurons(types);
        obj.core(c).setAllG_i(model.axonTypes{c} - '0');
        obj.core(c).setW_ij(SpkCorelet.crossbar(model.rows{c}));
        wired = find(neurons(:, 2) > 0)';
        if ~isempty(wired)
          obj.core(c).setDest(wired, obj.coreIds(neurons(wired, 2)), neurons(wired, 3)');
        end
        idle = [find(neurons(:, 2) == 0)', used + 1:256];
        if ~isempty(idle)
          obj.core(c).setDisconnected(idle);
        end
      end
    end

    function setUpConnectors(obj, inputs, outputs)
      if ~isempty(inputs)
        obj.inputs(1) = connector(size(inputs, 1), 'input');
        obj.inputs(1).wireTgtCores(obj.coreIds(inputs(:, 1)), inputs(:, 2)');
      end
      if ~isempty(outputs)
        obj.outputs(1) = connector(size(outputs, 1), 'output');
        obj.outputs(1).wireSrcCores(obj.coreIds(outputs(:, 1)), outputs(:, 2)');
      end
    end

    % No public corelet sets these, so their names are guesses from model.json. If IBM's
    % environment spells them otherwise, only this method needs to change.
    function setUndocumented(obj, model)
      for t = 1:size(model.types, 1)
        obj.neuron(t).kappa = model.types(t, 14);
        obj.neuron(t).epsilon = model.types(t, 15);
        obj.neuron(t).c_lambda = model.types(t, 16);
        obj.neuron(t).TM = model.types(t, 17);
        obj.neuron(t).V = model.types(t, 18);
      end
      for c = 1:numel(model.neurons)
        late = find(model.neurons{c}(:, 4) > 1)';
        if ~isempty(late)
          obj.core(c).setDestDelay(late, model.neurons{c}(late, 4)');
        end
      end
    end

    function ids = coreIds(obj, cores)
      for i = numel(cores):-1:1
        ids(i) = obj.core(cores(i)).coreID;
      end
    end

    function dispThis(obj, depth)
      fprintf('Corelet %s: %d cores\n', obj.name, numel(obj.coreBricks));
    end

    function verified = verifyThis(obj, depth)
      verified = numel(obj.core) == numel(obj.coreBricks);
    end
  end

  methods (Static)
    % Axons by neurons, from a row of hexadecimal digits for each axon up to the last in use.
    function w = crossbar(rows)
      w = zeros(256, 256, 'uint8');
      for a = 1:numel(rows)
        if ~isempty(rows{a})
          bits = dec2bin(hex2dec(rows{a}(:)), 4)' - '0';
          w(a, 1:numel(bits)) = bits(:)';
        end
      end
    end

    % types:   sigma (4), S (4), sigma_l, lmda, alpha, beta, gamma, kappa, epsilon, c_lambda, TM, V
    % neurons: type, destination core (0 for none, -1 for a pin), axon, delay
    % inputs:  core, axon
    % outputs: core, neuron
    function m = tables()
      m = struct('neurons', {{}}, 'rows', {{}}, 'axonTypes', {{}}, 'bricks', {{}});
)";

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
  out << kClass;
  writeTypes(model, out);
  for (size_t core = 0; core < model.cores.size(); ++core)
    writeCore(core + 1, model.cores[core], out);
  writePins("input", ports.inputs, &InputPin::axon, &InputPin::input, manifest.origins, out);
  writePins("output", ports.outputs, &OutputPin::neuron, &OutputPin::source, manifest.origins, out);
  out << "    end\n  end\nend\n";
}

}  // namespace spk::truenorth
