#include "compiler/nir/maps.h"

#include <algorithm>
#include <array>

#include "runtime/support/limits.h"

namespace spk::nir {
namespace {

/// In floating point, as a hostile shape can overflow.
double roughSizeOf(llvm::ArrayRef<int64_t> shape) {
  double size = 1;
  for (const int64_t extent : shape) size *= static_cast<double>(extent);
  return size;
}

void checkLimit(const Node& node, double count, int64_t limit, std::string_view what) {
  if (count <= static_cast<double>(limit)) return;
  throw Error(Fault::Limit, "the {} node '{}' has {:.0f} {}, past the limit of {}",
              nameOf(node.type), node.name, count, what, limit);
}

const Tree& weightOf(const Node& node, size_t leastAxes, size_t mostAxes) {
  const Tree& weight = node.array("weight");
  if (weight.shape.size() >= leastAxes && weight.shape.size() <= mostAxes) return weight;
  throw node.fault("needs a weight with {} axes, but has the shape {}", leastAxes,
                   formatShape(weight.shape));
}

Error misfit(const Node& node, const std::string& wanted) {
  return node.fault("takes {}, but is given the shape {}", wanted, formatShape(node.in));
}

bool isDense(const Node& node) { return node.type == Type::Affine || node.type == Type::Linear; }

/// Matrices of [rows, columns]. Any axes before those are a batch.
struct Dense {
  explicit Dense(const Node& node)
      : weight(weightOf(node, 2, kMaxAxes)), in(weight.shape), columns(in.pop_back_val()) {
    rows = std::exchange(in.back(), columns);
  }

  Shape outputFor(const Node& node) const {
    // One matrix serves each row of a larger input.
    const bool repeats = in.size() == 1 && !node.in.empty() && node.in.back() == columns;
    if (!repeats && sizeOf(node.in) != sizeOf(in)) throw misfit(node, formatShape(in));
    Shape out = repeats ? node.in : in;
    out.back() = rows;
    checkLimit(node, roughSizeOf(out) * static_cast<double>(columns), kMaxSynapses, "weights");
    return out;
  }

  void forEachRow(const Node& node, RowVisitor visit) const {
    const std::vector<double> biases = node.type == Type::Affine
                                           ? node.each("bias", node.out)
                                           : std::vector<double>(sizeOf(node.out));
    std::vector<Entry> entries(columns);
    for (int64_t row = 0; row < std::ssize(biases); ++row) {
      const double* weights = &weight.numbers[row * columns % weight.numbers.size()];
      for (int64_t column = 0; column < columns; ++column)
        entries[column] = {static_cast<uint32_t>(row / rows * columns + column), weights[column]};
      visit(entries, biases[row]);
    }
  }

  const Tree& weight;
  Shape in;
  int64_t columns;
  int64_t rows;
};

/// A window that slides over channels of one or two axes: a convolution, or a pooling.
class Window {
 public:
  explicit Window(const Node& node) : node_(node), rank_(node.type == Type::Conv1d ? 1 : 2) {
    const bool pools = node.type == Type::SumPool2d || node.type == Type::AvgPool2d;
    if (!pools) weight_ = &weightOf(node, rank_ + 2, rank_ + 2);
    const Shape kernel = pools ? node.integers("kernel_size", 1, rank_)
                               : Shape(weight_->shape.begin() + 2, weight_->shape.end());
    const Shape in = inputShape();
    channels_ = in.front();
    groups_ = pools ? channels_ : groupsOf(node);
    filters_ = pools ? channels_ : weight_->shape[0];
    if (filters_ % groups_ != 0)
      throw node.fault("cannot share {} filters among {} groups", filters_, groups_);
    for (size_t axis = 0; axis < rank_; ++axis) readAxis(axis, in[axis + 1], kernel[axis]);
  }

  static Shape statedInput(const Node& node) {
    const size_t rank = node.type == Type::Conv1d ? 1 : 2;
    Shape shape = node.integers("input_shape", 1, rank);
    shape.insert(shape.begin(), channelsOf(node, weightOf(node, rank + 2, rank + 2)));
    return shape;
  }

  Shape output() const {
    Shape shape = {filters_};
    for (const Axis& axis : llvm::makeArrayRef(axes_).take_back(rank_)) shape.push_back(axis.out);
    checkLimit(node_, roughSizeOf(shape) * reach(), kMaxSynapses, "weights");
    return shape;
  }

  double reach() const {
    return roughSizeOf({channels_ / groups_, axes_[0].kernel, axes_[1].kernel});
  }

  void forEachRow(RowVisitor visit) const {
    const std::vector<double> biases = node_.each("bias", {filters_}, 0.0);
    std::vector<Entry> entries;
    for (int64_t filter = 0; filter < filters_; ++filter) {
      for (int64_t y = 0; y < axes_[0].out; ++y) {
        for (int64_t x = 0; x < axes_[1].out; ++x) {
          gather(filter, y, x, entries);
          visit(entries, biases[filter]);
        }
      }
    }
  }

 private:
  struct Axis {
    int64_t in = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t before = 0;  ///< The padding.
    int64_t out = 1;

    /// -1 in the padding.
    int64_t source(int64_t position, int64_t offset) const {
      const int64_t index = position * stride + offset * dilation - before;
      return index >= 0 && index < in ? index : -1;
    }
  };

  static int64_t groupsOf(const Node& node) { return node.integers("groups", 1, 1).front(); }
  static int64_t channelsOf(const Node& node, const Tree& weight) {
    return weight.shape[1] * groupsOf(node);
  }

  /// Channels, and then the axes that it slides along.
  Shape inputShape() const {
    Shape in = node_.in;
    while (in.size() > rank_ + 1 && in.front() == 1) in.erase(in.begin());
    if (in.size() == rank_) in.insert(in.begin(), 1);
    if (in.size() == rank_ + 1 && (!weight_ || in.front() == channelsOf(node_, *weight_)))
      return in;
    if (!weight_) throw misfit(node_, "channels of two axes");
    if (node_.find("input_shape") && node_.in.size() == 1) {
      in = statedInput(node_);
      if (roughSizeOf(in) == roughSizeOf(node_.in)) return in;
    }
    throw misfit(node_, fmt::format("{} channels of {} axes", channelsOf(node_, *weight_), rank_));
  }

  void readAxis(size_t index, int64_t in, int64_t kernel) {
    Axis& axis = axes_[axes_.size() - rank_ + index];
    axis = {in, kernel, node_.integers("stride", 1, rank_)[index],
            weight_ ? node_.integers("dilation", 1, rank_)[index] : 1};
    const int64_t span = axis.dilation * (kernel - 1);
    const Tree* named = node_.find("padding");
    const std::string mode = named && named->strings.size() == 1 ? named->strings.front() : "";
    if (mode == "same" && axis.stride > 1) throw node_.fault("has 'same' padding and a stride");
    const int64_t padding = mode == "same"    ? span
                            : mode == "valid" ? 0
                                              : 2 * node_.integers("padding", 0, rank_)[index];
    if (in + padding <= span) throw misfit(node_, "an input as large as its kernel");
    axis.before = padding / 2;
    axis.out = (in + padding - span - 1) / axis.stride + 1;
  }

  void gather(int64_t filter, int64_t y, int64_t x, std::vector<Entry>& entries) const {
    const auto& [down, across] = axes_;
    const int64_t depth = channels_ / groups_;
    const int64_t firstChannel = filter / (filters_ / groups_) * depth;
    const double share =
        node_.type == Type::AvgPool2d ? 1 / roughSizeOf({down.kernel, across.kernel}) : 1;
    entries.clear();
    for (int64_t channel = 0; channel < depth; ++channel) {
      for (int64_t i = 0; i < down.kernel; ++i) {
        const int64_t row = down.source(y, i);
        if (row < 0) continue;
        const int64_t firstWeight = ((filter * depth + channel) * down.kernel + i) * across.kernel;
        const int64_t firstSource = ((firstChannel + channel) * down.in + row) * across.in;
        for (int64_t j = 0; j < across.kernel; ++j) {
          const int64_t column = across.source(x, j);
          if (column < 0) continue;
          entries.push_back({static_cast<uint32_t>(firstSource + column),
                             weight_ ? weight_->numbers[firstWeight + j] : share});
        }
      }
    }
  }

  const Node& node_;
  size_t rank_;
  const Tree* weight_ = nullptr;
  int64_t channels_;
  int64_t groups_;
  int64_t filters_;
  std::array<Axis, 2> axes_;
};

Shape flattened(const Node& node) {
  Shape shape = node.in;
  const int64_t rank = std::ssize(shape);
  const auto axisIn = [&](std::string_view field) {
    const int64_t axis = node.integers(field, -static_cast<int64_t>(kMaxAxes), 1).front();
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank - 1);
  };
  if (rank == 0) return {1};
  for (int64_t first = axisIn("start_dim"), last = axisIn("end_dim"); first < last; --last) {
    shape[first] *= shape[first + 1];
    shape.erase(shape.begin() + first + 1);
  }
  return shape;
}

/// Of a node that works element by element.
Shape parameterShape(const Node& node) {
  const char* field = node.type == Type::Scale       ? "scale"
                      : node.type == Type::Delay     ? "delay"
                      : node.type == Type::Threshold ? "threshold"
                                                     : "r";
  return node.array(field).shape;
}

/// The input that the node's own fields ask for.
Shape statedInput(const Node& node) {
  switch (node.type) {
    case Type::Input:
    case Type::Output:
    case Type::Identity: {
      const Tree* shape = node.find("shape");
      return shape && shape->shape == Shape{0} ? Shape() : node.integers("shape", 1);
    }
    case Type::Flatten: return node.integers("input_type", 1);
    case Type::Affine:
    case Type::Linear: return Dense(node).in;
    case Type::Conv1d:
    case Type::Conv2d: return Window::statedInput(node);
    case Type::SumPool2d:
    case Type::AvgPool2d: throw node.fault("has nothing to give it a shape");
    default: return parameterShape(node);
  }
}

Shape outputOf(const Node& node) {
  switch (node.type) {
    case Type::Input:
    case Type::Output:
    case Type::Identity: return node.in;
    case Type::Flatten: return flattened(node);
    case Type::Affine:
    case Type::Linear: return Dense(node).outputFor(node);
    case Type::Conv1d:
    case Type::Conv2d:
    case Type::SumPool2d:
    case Type::AvgPool2d: return Window(node).output();
    default: {
      const Shape own = parameterShape(node);
      return !own.empty() && sizeOf(own) == sizeOf(node.in) ? own : node.in;
    }
  }
}

}  // namespace

void inferShapes(Graph& graph) {
  std::vector<Node>& nodes = graph.nodes;
  double total = 0;
  for (size_t id = 0; id < nodes.size(); ++id) {
    Node& node = nodes[id];
    if (!node.sources.empty() && node.sources.front() < id) {
      node.in = nodes[node.sources.front()].out;
    } else if (node.fields) {
      node.in = statedInput(node);
    } else {
      node.in = statedInput(*std::ranges::find(nodes, std::vector{id}, &Node::sources));
    }
    checkLimit(node, roughSizeOf(node.in), kMaxNeurons, "inputs");
    node.out = outputOf(node);
    checkLimit(node, roughSizeOf(node.out), kMaxNeurons, "outputs");
    total += roughSizeOf(node.out);
    if (total > kMaxNeurons)
      throw Error(Fault::Limit, "the nodes' outputs pass the limit of {} in all", kMaxNeurons);
  }
  for (const Node& node : nodes) {
    for (const size_t source : node.sources) {
      if (sizeOf(nodes[source].out) == sizeOf(node.in)) continue;
      throw node.fault("takes the shape {}, but '{}' gives it {}", formatShape(node.in),
                       nodes[source].name, formatShape(nodes[source].out));
    }
  }
}

double reachOf(const Node& node) {
  return isDense(node) ? static_cast<double>(Dense(node).columns) : Window(node).reach();
}

void forEachRow(const Node& node, RowVisitor visit) {
  isDense(node) ? Dense(node).forEachRow(node, visit) : Window(node).forEachRow(visit);
}

}  // namespace spk::nir
