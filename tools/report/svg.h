// Just enough SVG for a chart with two axes.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace spk {

/// Safe in XML and HTML, as content or as an attribute.
std::string markupText(std::string_view text);

/// Maps a range of numbers to one of pixels.
struct Scale {
  double low;
  double high;
  double from;
  double to;

  double operator()(double value) const {
    return from + (value - low) / (high - low) * (to - from);
  }
  /// Round numbers in the range, about `count` of them; whole ones only, if asked.
  std::vector<double> ticks(int count, bool whole = false) const;
};

class Svg {
 public:
  Svg(double width, double height);

  template <typename... Args>
  void add(fmt::format_string<Args...> element, Args&&... args) {
    body_ += fmt::vformat(element, fmt::make_format_args(args...));
  }
  void text(double x, double y, std::string_view text, std::string_view anchor,
            std::string_view style = "");
  void title(double x, std::string_view text);
  void bottomAxis(const Scale& x, double y, std::string_view label, bool whole);
  /// With grid lines as far as `right`.
  void leftAxis(const Scale& y, double x, double right, bool whole);

  std::string finish() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

constexpr std::string_view kAccentColor = "#2563eb";
/// From pale at 0 to dark at 1.
std::string heatColor(double share);

}  // namespace spk
