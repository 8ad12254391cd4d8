#include "compiler/scaffold/printing.h"

#include <fmt/core.h>

#include "compiler/scaffold/templates.h"

namespace spk {
namespace {

std::string describe(Time time) {
  return fmt::format("{} {}", time.anchor == kNoNode ? "step" : "done +", time.offset);
}

bool isCast(const Instance& instance) {
  return instance.circuit->body->kind == ast::Function::Kind::Cast;
}

std::string describe(const Instance::Link& link) {
  return link.type + (link.slack > 0 ? fmt::format(", delayed {}", link.slack) : "");
}

void forEachSignal(const Output& output, llvm::function_ref<void(const Wiring&)> visit) {
  forEachLeaf(output.value, [&](const Value& leaf) {
    const auto* signal = leaf.as<Signal>();
    if (signal && !signal->wirings.empty()) visit(signal->wirings.front());
  });
}

void printBody(const Circuit& circuit, llvm::raw_ostream& out, int depth) {
  const auto line = [&](int extra, const std::string& text) {
    out.indent(2 * (depth + extra)) << text << '\n';
  };
  for (const InputSite& input : circuit.inputs) {
    line(0, fmt::format("input {}: {}", input.name, input.type.describe()));
  }
  for (const Population& population : circuit.populations) {
    if (population.kind != Population::Kind::Neurons) continue;
    line(0, fmt::format("population {}{}", population.name, formatShape(population.shape)));
  }
  for (const Instance& instance : circuit.instances) {
    line(0, fmt::format("{} {} at {}, {} neurons, body at {}", isCast(instance) ? "cast" : "brick",
                        instance.name, describe(instance.start), instance.circuit->neurons,
                        instance.circuit->body->span.location().brief()));
    for (const Instance::Link& link : instance.links) {
      line(1, fmt::format("{} <- {}: {}", link.parameter, link.producer, describe(link)));
    }
    printBody(*instance.circuit, out, depth + 1);
  }
  for (const Output& output : circuit.outputs) {
    bool shown = false;
    forEachSignal(output, [&](const Wiring& wiring) {
      shown = true;
      line(0, fmt::format("output {}: {} at {}", output.name, wiring.type.describe(),
                          describe(wiring.start)));
    });
    if (!shown) line(0, "output " + output.name);
  }
}

}  // namespace

void printScaffold(const Circuit& circuit, llvm::raw_ostream& out) { printBody(circuit, out, 0); }

// Names are identifiers, so they need no escaping.
void drawScaffold(const Circuit& circuit, llvm::raw_ostream& out) {
  const auto edge = [&](std::string_view from, std::string_view to, std::string_view label) {
    out << fmt::format("  \"{}\" -> \"{}\" [label=\"{}\"]\n", from, to, label);
  };
  out << "digraph scaffold {\n  rankdir=LR\n  node [fontname=Helvetica]\n"
         "  edge [fontname=Helvetica, fontsize=10]\n";
  for (const InputSite& input : circuit.inputs) out << fmt::format("  \"{}\"\n", input.name);
  for (const Instance& instance : circuit.instances) {
    out << fmt::format("  \"{0}\" [shape=box, style={1}, label=\"{0}\\n{2} neurons\\n{3}\"]\n",
                       instance.name, isCast(instance) ? "dashed" : "rounded",
                       instance.circuit->neurons, describe(instance.start));
    for (const Instance::Link& link : instance.links)
      edge(link.producer, instance.name, describe(link));
  }
  for (const Output& output : circuit.outputs) {
    const std::string node = "output " + output.name;
    out << fmt::format("  \"{}\" [peripheries=2, label=\"{}\"]\n", node, output.name);
    forEachSignal(
        output, [&](const Wiring& wiring) { edge(wiring.producer, node, wiring.type.describe()); });
  }
  out << "}\n";
}

}  // namespace spk
