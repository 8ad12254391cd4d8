#include "tools/report/figures.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <span>

#include "compiler/values/convert.h"
#include "tools/report/svg.h"

namespace spk {
namespace {

constexpr std::array kAxisNames = {"x", "t", "time"};
constexpr int64_t kShortestLine = 8;
constexpr int64_t kSmallestHeatMap = 25;
/// A record with more fields is one table.
constexpr size_t kMostFields = 16;
constexpr int64_t kMostPoints = 1200;
constexpr int64_t kMostCells = 150;  ///< Along each side of a heat map.

constexpr double kWidth = 520;
constexpr double kHeight = 340;
constexpr double kLeft = 62;
constexpr double kTop = 34;
constexpr double kBottom = kHeight - 44;

/// Null unless the value is one array of numbers.
Ref<Array> numbersIn(const Value* value) {
  if (!value || !(value->as<Array>() || value->as<List>())) return nullptr;
  try {
    return toNumbers(*value);
  } catch (const Error&) {
    return nullptr;
  }
}

void findCompanions(Figure& figure, const std::string& field, Record& siblings) {
  const auto companion = [&](const std::string& name) -> Value {
    const Ref<Array> other = name == field ? nullptr : numbersIn(siblings.find(name));
    return other && other->shape == figure.value.as<Array>()->shape ? Value(other) : Value();
  };
  for (const char* name : kAxisNames) {
    if (!figure.x.isNull()) break;
    figure.x = companion(name);
    figure.xName = figure.x.isNull() ? "index" : name;
  }
  if (field.ends_with("stderr")) return;
  figure.errorName = siblings.find(field + "_stderr") ? field + "_stderr" : "stderr";
  figure.error = companion(figure.errorName);
}

void collect(Record& record, const std::string& path, std::vector<Figure>& figures) {
  const size_t first = figures.size();
  for (const auto& [field, value] : record.fields) {
    if (auto* inner = value.as<Record>(); inner && inner->fields.size() <= kMostFields) {
      collect(*inner, path + field + ".", figures);
      continue;
    }
    Figure& figure = figures.emplace_back(Figure{Figure::Kind::Table, path + field, value});
    const Ref<Array> numbers = numbersIn(&value);
    if (numbers && numbers->axes() == 1 && numbers->size() >= kShortestLine) {
      figure = {Figure::Kind::Line, figure.name, numbers};
      findCompanions(figure, field, record);
    } else if (numbers && numbers->axes() == 2 && numbers->size() >= kSmallestHeatMap) {
      figure = {Figure::Kind::HeatMap, figure.name, numbers};
    }
  }
  // What serves as another line's axis or band needs no figure of its own.
  std::vector<std::string> companions;
  for (const Figure& line : std::span(figures).subspan(first)) {
    if (llvm::is_contained(kAxisNames, line.name.substr(path.size()))) continue;
    if (!line.x.isNull()) companions.push_back(path + line.xName);
    if (!line.error.isNull()) companions.push_back(path + line.errorName);
  }
  std::erase_if(figures,
                [&](const Figure& figure) { return llvm::is_contained(companions, figure.name); });
}

struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;

  void add(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  bool empty() const { return low > high; }
  Scale scale(double from, double to, double padding) const {
    if (empty()) return {0, 1, from, to};
    const double room = low == high ? std::max(1.0, std::abs(low)) : padding * (high - low);
    return {low - room, high + room, from, to};
  }
};

/// One point, or many that fall together.
struct Point {
  double x;
  Extent value;
  Extent band;
};

std::vector<Point> pointsOf(const Figure& figure) {
  const Array& values = *figure.value.as<Array>();
  const auto* xs = figure.x.as<Array>();
  const auto* errors = figure.error.as<Array>();
  const int64_t together = (values.size() + kMostPoints - 1) / kMostPoints;
  std::vector<Point> points;
  for (int64_t i = 0; i < values.size(); ++i) {
    if (i % together == 0) points.push_back({xs ? xs->real(i) : static_cast<double>(i)});
    const double spread = errors ? 2 * errors->real(i) : 0;
    points.back().value.add(values.real(i));
    for (const double side : {0.0, -spread, spread}) points.back().band.add(values.real(i) + side);
  }
  return points;
}

std::string drawLine(const Figure& figure) {
  std::vector<Point> points = pointsOf(figure);
  std::erase_if(points, [](const Point& point) { return !std::isfinite(point.x); });
  Extent across;
  Extent up;
  for (const Point& point : points)
    across.add(point.x), up.add(point.band.low), up.add(point.band.high);
  const Scale x = across.scale(kLeft, kWidth - 20, 0);
  const Scale y = up.scale(kBottom, kTop, 0.04);
  Svg svg(kWidth, kHeight);
  svg.title(kLeft, figure.name);
  svg.leftAxis(y, kLeft, x.to, figure.value.as<Array>()->dtype != Dtype::Float);
  svg.bottomAxis(x, kBottom, figure.xName, figure.x.isNull());
  if (!figure.error.isNull()) svg.text(x.to, 20, "band: ± 2 standard errors", "end");

  // Null breaks the line.
  for (auto first = points.begin(); first != points.end();) {
    const auto end =
        std::find_if(first, points.end(), [](const Point& point) { return point.value.empty(); });
    std::string line;
    std::string upper;
    std::string lower;
    for (const Point& point : std::span(first, end)) {
      line += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.value.low));
      if (point.value.high > point.value.low || end - first == 1)
        line += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.value.high));
      upper += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.band.high));
      lower.insert(0, fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.band.low)));
    }
    if (!figure.error.isNull())
      svg.add("<polygon points=\"{}{}\" fill=\"{}\" opacity=\".22\"/>\n", upper, lower,
              kAccentColor);
    svg.add(
        "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\" "
        "stroke-linejoin=\"round\" stroke-linecap=\"round\"/>\n",
        line, kAccentColor, points.size() > 300 ? 0.8 : 1.8);
    first = end == points.end() ? end : end + 1;
  }
  return svg.finish();
}

/// The mean of each block of elements; NaN where all are null.
Ref<Array> shrunk(const Array& values) {
  const int64_t rows = std::min(values.shape[0], kMostCells);
  const int64_t columns = std::min(values.shape[1], kMostCells);
  std::vector<double> sums(rows * columns);
  std::vector<double> counts(rows * columns);
  for (int64_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values.real(i))) continue;
    const int64_t cell = i / values.shape[1] * rows / values.shape[0] * columns +
                         i % values.shape[1] * columns / values.shape[1];
    sums[cell] += values.real(i);
    ++counts[cell];
  }
  std::ranges::transform(sums, counts, sums.begin(), std::divides());
  return arrayOf(sums, {rows, columns});
}

std::string drawHeatMap(const Figure& figure) {
  const Shape& shape = figure.value.as<Array>()->shape;
  const Ref<Array> cells = shrunk(*figure.value.as<Array>());
  Extent range;
  for (int64_t i = 0; i < cells->size(); ++i) range.add(cells->real(i));
  const Scale shade = range.scale(0, 1, 0);
  const double width =
      std::clamp((kBottom - kTop) * shape[1] / shape[0], 120.0, kWidth - kLeft - 100);

  Svg svg(kWidth, kHeight);
  svg.title(kLeft, figure.name);
  svg.leftAxis({-0.5, shape[0] - 0.5, kTop, kBottom}, kLeft, kLeft, true);
  svg.bottomAxis({-0.5, shape[1] - 0.5, kLeft, kLeft + width}, kBottom, "", true);
  const int64_t columns = cells->shape[1];
  svg.add(
      "<g transform=\"translate({} {}) scale({:.4f} {:.4f})\" shape-rendering=\"crispEdges\">\n",
      kLeft, kTop, width / columns, (kBottom - kTop) / cells->shape[0]);
  for (int64_t i = 0; i < cells->size(); ++i) {
    svg.add("<path d=\"M{} {}h1v1h-1\" fill=\"{}\"/>", i % columns, i / columns,
            cells->isNull(i) ? "#d6d3d1" : heatColor(shade(cells->real(i))));
  }
  svg.add("</g>\n");

  constexpr int kShades = 64;
  const Scale legend = range.scale(kBottom, kTop, 0);
  const double thickness = (kBottom - kTop) / kShades;
  for (int i = 0; i < kShades; ++i) {
    svg.add("<rect x=\"{:.1f}\" y=\"{:.2f}\" width=\"12\" height=\"{:.2f}\" fill=\"{}\"/>",
            kLeft + width + 18, kBottom - (i + 1) * thickness, thickness + 0.5,
            heatColor((i + 0.5) / kShades));
  }
  for (const double tick : legend.ticks(5))
    svg.text(kLeft + width + 36, legend(tick) + 4, fmt::format("{:.6g}", tick), "start");
  return svg.finish();
}

}  // namespace

std::vector<Figure> figuresOf(const Value& outputs) {
  std::vector<Figure> figures;
  collect(*outputs.as<Record>(), "", figures);
  return figures;
}

std::string drawFigure(const Figure& figure) {
  return figure.kind == Figure::Kind::Line ? drawLine(figure) : drawHeatMap(figure);
}

}  // namespace spk
