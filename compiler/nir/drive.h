// Only spikes pass between neurons, but NIR's edges carry real numbers. All that lies between one
// layer of spikes and the next is linear, so each number is a filtered sum of weighted spikes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/support/buffer.h"
#include "runtime/support/error.h"

namespace spk::nir {

/// Senders are numbered through the graph. The first two spell constants.
constexpr uint32_t kBegin = 0;  ///< Fires at step 0.
constexpr uint32_t kClock = 1;  ///< Fires at every later step.
constexpr uint32_t kFirstSender = 2;

constexpr uint32_t kMaxDelay = 1'000'000'000;
constexpr int64_t kMaxProducts = 4'000'000'000;  ///< In multiplying out one graph.

struct Term {
  uint32_t sender;
  uint32_t delay : 30;  ///< That of the Delay nodes on its path.
  uint32_t echo : 2;    ///< Further steps, for a term that undoes a filter.
  double weight;
};

/// Up to two filters y[t] = keep · y[t − 1] + x[t], one after the other. A keep of 0 is no filter,
/// and comes last.
using Keeps = std::array<double, 2>;

/// Like the other errors here, it is worded to follow a node's name.
Error tooManyFilters();

/// What an edge carries: for each element, some terms and the filters that their sum passes.
struct Drive {
  std::vector<size_t> starts = {0};
  Buffer<Term> terms;
  std::vector<Keeps> keeps;

  size_t size() const { return keeps.size(); }
  std::span<const Term> operator[](size_t element) const {
    return {terms.data() + starts[element], terms.data() + starts[element + 1]};
  }
  /// The spikes of `count` consecutive senders.
  static Drive ofSenders(uint32_t first, uint32_t count);
  /// Whether each element is the plain spikes of one neuron.
  bool holdsSpikes() const;
  /// Throws if the element has two already.
  void addFilter(size_t element, double keep);
};

/// Makes drives out of others, an element at a time.
class Mixer {
 public:
  struct Part {
    const Drive* drive;
    uint32_t element;
    uint32_t delay;
    double weight;
  };

  explicit Mixer(uint32_t senders) : latest_(senders) {}

  /// Adds an element: the sum of the parts, `constant` at every step, and `pulse` at step 0.
  void append(Drive& into, std::span<const Part> parts, double constant = 0, double pulse = 0);
  /// Throws if so many more products would pass the limit.
  void expect(double products) const;

 private:
  void addConstant(double constant, double pulse, Keeps keeps);
  void add(Term term);

  std::vector<Term> row_;
  /// Lists that find the row's terms by sender. A place counts only if its term has that sender.
  std::vector<uint32_t> latest_;
  std::vector<uint32_t> earlier_;
  int64_t work_ = 0;
};

}  // namespace spk::nir
