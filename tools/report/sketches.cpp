#include "tools/report/sketches.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/report/svg.h"

namespace spk {
namespace {

constexpr double kWidth = 760;
constexpr double kLeft = 140;
constexpr double kRight = kWidth - 20;
constexpr double kTop = 34;
constexpr size_t kMostMarks = 20'000;
constexpr int64_t kDrawnRows = 128;
constexpr int64_t kDrawnColumns = 256;
constexpr int kShades = 8;

void drawBands(const RasterSketch& sketch, const Scale& y, Svg& svg) {
  double labelled = 0;
  bool shaded = false;
  for (const auto& [name, first, count] : sketch.bands()) {
    const double top = y(static_cast<double>(first));
    const double height = y(static_cast<double>(first + count)) - top;
    if (height >= 2) shaded = !shaded;
    if (height >= 2 && shaded) {
      svg.add("<rect x=\"{}\" y=\"{:.1f}\" width=\"{}\" height=\"{:.1f}\" fill=\"#f1f5f9\"/>\n",
              kLeft, top, kRight - kLeft, height);
    }
    if (top + height / 2 < labelled + 12) continue;
    labelled = top + height / 2;
    svg.text(kLeft - 8, labelled + 4, name, "end", "font-size=\"11\"");
  }
}

/// One path for each shade keeps the file small.
void drawDensity(const RasterSketch& sketch, const Scale& y, Svg& svg) {
  const int64_t rows = std::min(sketch.rows, kDrawnRows);
  const int64_t used = sketch.columnsInUse();
  const int64_t columns = std::min(used, kDrawnColumns);
  std::vector<double> sums(rows * columns);
  std::vector<double> areas(rows * columns);
  for (int64_t i = 0; i < used * sketch.rows; ++i) {
    const int64_t cell =
        i % sketch.rows * rows / sketch.rows * columns + i / sketch.rows * columns / used;
    sums[cell] += sketch.counts[i];
    ++areas[cell];
  }
  std::ranges::transform(sums, areas, sums.begin(), std::divides());
  const double most = std::ranges::max(sums);
  std::array<std::string, kShades> paths;
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    if (sums[i] > 0)
      paths[std::min<int>(kShades - 1, std::sqrt(sums[i] / most) * kShades)] +=
          fmt::format("M{} {}h1v1h-1", i % columns, i / columns);
  }
  svg.add(
      "<g transform=\"translate({} {}) scale({:.4f} {:.4f})\" shape-rendering=\"crispEdges\">\n",
      kLeft, kTop, (kRight - kLeft) / columns, (y.to - y.from) / rows);
  for (int shade = 0; shade < kShades; ++shade)
    svg.add("<path d=\"{}\" fill=\"{}\"/>\n", paths[shade], heatColor((shade + 1.0) / kShades));
  svg.add("</g>\n");
}

}  // namespace

RasterSketch::RasterSketch(const Subject& subject)
    : subject(subject),
      rows(std::clamp<int64_t>(std::ssize(subject.neurons), 1, kMostRows)),
      counts(rows * kColumns) {}

void RasterSketch::widenTo(Tick ticks) {
  for (; (ticks - 1) / ticksPerColumn >= kColumns; ticksPerColumn *= 2) {
    for (int64_t i = 0; i < rows * kColumns; ++i) {
      const uint32_t count = std::exchange(counts[i], 0);
      counts[i / rows / 2 * rows + i % rows] += count;
    }
  }
}

void RasterSketch::spikes(Tick tick, std::span<const uint32_t> positions) {
  if (run_ > 0) return;
  widenTo(tick + 1);
  total += positions.size();
  uint32_t* column = &counts[tick / ticksPerColumn * rows];
  for (const uint32_t position : positions) ++column[position * rows / subject.neurons.size()];
  if (total > kMostSpikes) return exact.clear();
  for (const uint32_t position : positions) exact.emplace_back(tick, position);
}

void RasterSketch::endRun(Tick lastTick) {
  if (run_ == 0) widenTo(end = std::max<Tick>(lastTick, 1));
}

std::vector<RasterSketch::Band> RasterSketch::bands() const {
  std::vector<Band> result;
  for (size_t first = 0; first < subject.neurons.size(); first += result.back().count) {
    const Group& group = subject.origins.groupOf(subject.neurons[first]);
    const size_t last = std::ranges::lower_bound(subject.neurons, group.first + group.count) -
                        subject.neurons.begin();
    const bool singly = !group.labels.empty() && group.name.empty();
    result.push_back({singly ? subject.origins.nameOf(subject.neurons[first]) : group.name, first,
                      singly ? 1 : last - first});
  }
  return result;
}

std::string RasterSketch::draw() const {
  const auto neurons = static_cast<double>(std::max<size_t>(1, subject.neurons.size()));
  const auto stepOf = [&](Tick tick) {
    return static_cast<double>(tick) / static_cast<double>(subject.ticksPerStep);
  };
  const Scale x{-stepOf(1) / 2, stepOf(end) - stepOf(1) / 2, kLeft, kRight};
  const Scale y{0, neurons, kTop, kTop + std::clamp(16 * neurons, 64.0, 360.0)};
  Svg svg(kWidth, y.to + 44);
  svg.title(kLeft, fmt::format("{} spikes of {} neurons", total, subject.neurons.size()));
  drawBands(*this, y, svg);
  svg.bottomAxis(x, y.to, "step", subject.ticksPerStep == 1);
  if (total > kMostMarks) {
    drawDensity(*this, y, svg);
    return svg.finish();
  }
  const double row = y(1) - y(0);
  const double height = std::max(1.2, 0.7 * row);
  std::string marks;
  for (const auto& [tick, position] : exact) {
    marks += fmt::format("M{:.1f} {:.1f}v{:.1f}", x(stepOf(tick)), y(position + 0.5) - height / 2,
                         height);
  }
  svg.add("<path d=\"{}\" stroke=\"{}\" stroke-width=\"{:.1f}\"/>\n", marks, kAccentColor,
          std::clamp(0.5 * (x(stepOf(1)) - x(0)), 1.2, 4.0));
  return svg.finish();
}

void VoltageSketch::states(Tick first, Tick end, std::span<const NeuronState> states) {
  if (run_ > 0) return;
  const auto widen = [](Range& range, Range other) {
    range = {std::min(range.low, other.low), std::max(range.high, other.high)};
  };
  for (; (end - 1) / ticksPerColumn >= kColumns; ticksPerColumn *= 2) {
    for (std::vector<Range>& trace : traces) {
      for (int64_t i = 0; i < kColumns; ++i) widen(trace[i / 2], std::exchange(trace[i], {}));
    }
  }
  columnsInUse = (end - 1) / ticksPerColumn + 1;
  for (auto [trace, state] : llvm::zip(traces, states)) {
    const auto voltage = static_cast<float>(state.potential);
    for (int64_t i = first / ticksPerColumn; i < columnsInUse; ++i)
      widen(trace[i], {voltage, voltage});
  }
}

}  // namespace spk
