#include "tools/python/networkx.h"

#include <llvm/ADT/StringSet.h>

#include "compiler/readers/fugu_attributes.h"
#include "compiler/readers/node_link_graph.h"
#include "runtime/support/limits.h"

namespace spk::python {
namespace {

constexpr const char* kName = "<graph>";

/// Empty for a key that is no string.
std::string_view keyOf(py::handle key) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(key.ptr(), &size);
  if (text) return {text, static_cast<size_t>(size)};
  PyErr_Clear();
  return {};
}

double numberIn(py::handle value, std::string_view key) {
  const double number = PyFloat_AsDouble(value.ptr());
  if (std::isfinite(number) && (number != -1 || !PyErr_Occurred())) return number;
  PyErr_Clear();
  throw Error(Fault::Data, "'{}' must be a finite number, not {}", key,
              std::string(py::repr(value)));
}

/// Views of a graph hold mappings that are no dictionaries.
py::dict dictIn(py::handle mapping) { return py::reinterpret_borrow<py::object>(mapping); }

class GraphReader {
 public:
  /// `fuguInputs` may be null.
  explicit GraphReader(py::handle fuguInputs) : fuguInputs_(fuguInputs) {}

  Program read(py::handle source) && {
    if (!py::bool_(source.attr("is_directed")()))
      throw Error(Fault::Data, "a network must be a directed graph").at({kName});
    if (py::len(source) > kMaxNeurons)
      throw Error(Fault::Limit, "a network may have at most {} neurons", kMaxNeurons).at({kName});
    const bool parallel = py::bool_(source.attr("is_multigraph")());
    graph_.multigraph = true;  // NetworkX has merged whatever was to be merged.
    graph_.writtenBySpk = source.attr("graph").contains(kNodeLinkVersionKey);
    for (const py::handle entry : source.attr("nodes").attr("data")())
      readNode(PyTuple_GetItem(entry.ptr(), 0), PyTuple_GetItem(entry.ptr(), 1));
    for (const py::handle entry : source.attr("adjacency")()) {
      const NeuronId pre = idOf(PyTuple_GetItem(entry.ptr(), 0));
      for (const auto& [target, edge] : dictIn(PyTuple_GetItem(entry.ptr(), 1))) {
        if (!parallel) {
          readLink(pre, idOf(target), edge);
          continue;
        }
        for (const auto& keyed : dictIn(edge)) readLink(pre, idOf(target), keyed.second);
      }
    }
    return programOf(std::move(graph_), kName);
  }

 private:
  NeuronId idOf(py::handle node) const {
    PyObject* position = PyDict_GetItem(positions_.ptr(), node.ptr());
    if (!position) throw std::logic_error("an edge ends outside its graph");
    return static_cast<NeuronId>(PyLong_AsLong(position));
  }

  void readNode(py::handle node, py::handle attributes) {
    const auto id = static_cast<NeuronId>(graph_.nodes.size());
    positions_[node] = graph_.nodes.size();
    graph_.ids.push_back(py::str(node));
    NodeAttributes numbers;
    uint64_t identity = id;
    std::optional<std::vector<Tick>> times;
    if (fuguInputs_ && PySet_Contains(fuguInputs_.ptr(), node.ptr()) == 1) times.emplace();
    try {
      for (const auto& field : dictIn(attributes)) {
        const std::string_view key = keyOf(field.first);
        if (numbers.take(key, [&] { return numberIn(field.second, key); }) || fuguInputs_) continue;
        if (key == "spike_times") {
          times = spikeTimesIn(field.second);
        } else if (key == "spk_identity") {
          identity = field.second.cast<uint64_t>();
        } else if (key != "id") {
          refuseMisspelt(key, kNodeKeys);
        }
      }
    } catch (Error& error) {
      error.at({fmt::format("{}, node '{}'", kName, graph_.ids.back())});
      throw;
    }
    graph_.nodes.push_back(numbers.neuron(identity, times.has_value()));
    if (times) graph_.stimuli.push_back({id, std::move(*times)});
  }

  static std::vector<Tick> spikeTimesIn(py::handle list) {
    if (!py::isinstance<py::iterable>(list)) throw Error(Fault::Data, "expected a list of steps");
    std::vector<Tick> times;
    for (const py::handle item : list) {
      const double time = numberIn(item, "spike_times");
      if (time != std::floor(time))
        throw Error(Fault::Data, "a spike's time must be a whole number");
      times.push_back(wholeSteps(time, "spike_times", 0));
    }
    return times;
  }

  void readLink(NeuronId pre, NeuronId post, py::handle attributes) {
    Synapse synapse{pre, post, NodeLinkGraph::kNoWeight, NodeLinkGraph::kNoDelay};
    try {
      if (graph_.nodes[post].isInput) refuseLinkToInput(graph_.ids[post]);
      for (const auto& [name, value] : dictIn(attributes)) {
        const std::string_view key = keyOf(name);
        if (key == "weight") {
          synapse.weight = numberIn(value, key);
        } else if (key == "delay") {
          synapse.delay = wholeSteps(numberIn(value, key), key, 1);
        } else if (!fuguInputs_ && key != "source" && key != "target") {
          refuseMisspelt(key, kLinkKeys);
        }
      }
    } catch (Error& error) {
      error.at({fmt::format("{}, edge '{}' -> '{}'", kName, graph_.ids[pre], graph_.ids[post])});
      throw;
    }
    graph_.links.push_back(synapse);
  }

  py::handle fuguInputs_;
  py::dict positions_;
  NodeLinkGraph graph_;
};

}  // namespace

Program programOfGraph(py::handle graph) {
  Program program = GraphReader({}).read(graph);
  llvm::StringSet<> names;
  for (const std::string& name : program.manifest.origins.groups.front().labels) {
    if (!names.insert(name).second)
      throw Error(Fault::Data, "two nodes have the name '{}'", name).at({kName});
  }
  return program;
}

Program programOfFuguGraph(py::handle graph, py::handle inputs) {
  return GraphReader(inputs).read(graph);
}

}  // namespace spk::python
