#include "tools/report/svg.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/support/text.h"

namespace spk {

std::string markupText(std::string_view text) {
  std::string plain = validUtf8(text);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(plain, out);
  return escaped;
}

std::vector<double> Scale::ticks(int count, bool whole) const {
  const double rough = (high - low) / count;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double round = decade * (rough > 7 * decade     ? 10
                                 : rough > 3 * decade   ? 5
                                 : rough > 1.4 * decade ? 2
                                                        : 1);
  const double step = whole ? std::max(round, 1.0) : round;
  std::vector<double> values;
  for (int i = 0; i < 3 * count; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (value <= high) values.push_back(value + 0.0);
  }
  return values;
}

Svg::Svg(double width, double height) {
  add(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#475569">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
      "\n",
      width, height);
}

void Svg::text(double x, double y, std::string_view text, std::string_view anchor,
               std::string_view style) {
  add("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\" {}>{}</text>\n", x, y, anchor, style,
      markupText(text));
}

void Svg::title(double x, std::string_view title) {
  text(x, 20, title, "start", R"(font-size="14" font-weight="bold" fill="#0f172a")");
}

void Svg::bottomAxis(const Scale& x, double y, std::string_view label, bool whole) {
  add("<path d=\"M{:.1f} {:.1f}H{:.1f}\" stroke=\"#94a3b8\"/>\n", x.from, y, x.to);
  for (const double tick : x.ticks(7, whole)) {
    add("<path d=\"M{:.1f} {:.1f}v4\" stroke=\"#94a3b8\"/>", x(tick), y);
    text(x(tick), y + 17, fmt::format("{:.7g}", tick), "middle");
  }
  text((x.from + x.to) / 2, y + 34, label, "middle");
}

void Svg::leftAxis(const Scale& y, double x, double right, bool whole) {
  for (const double tick : y.ticks(5, whole)) {
    add("<path d=\"M{:.1f} {:.1f}H{:.1f}\" stroke=\"#e2e8f0\"/>", x, y(tick), right);
    text(x - 7, y(tick) + 4, fmt::format("{:.7g}", tick), "end");
  }
}

std::string heatColor(double share) {
  constexpr std::array<std::array<double, 3>, 5> kStops = {
      {{248, 250, 240}, {175, 222, 190}, {62, 172, 196}, {37, 94, 180}, {14, 26, 92}}};
  const double place = std::clamp(share, 0.0, 1.0) * (kStops.size() - 1);
  const size_t stop = std::min<size_t>(place, kStops.size() - 2);
  const auto channel = [&](int i) {
    return std::lround(std::lerp(kStops[stop][i], kStops[stop + 1][i], place - stop));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

}  // namespace spk
