#include "targets/truenorth/lowering/palette.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <optional>

namespace spk::truenorth {
namespace {

using Recipe = std::array<int, kAxonTypes>;

/// The fewest summands for any weight, found as change is made: by breadth-first search.
class ChangeMaker {
 public:
  explicit ChangeMaker(const Palette& palette) : palette_(palette) {
    for (const int entry : palette) reach_ = std::max(reach_, 2 * std::abs(entry));
    lastSlot_.assign(2 * reach_ + 1, kUnreached);
    std::vector<int> queue = {0};
    for (size_t head = 0; head < queue.size(); ++head) {
      for (size_t slot = 0; slot < palette.size(); ++slot) {
        const int sum = queue[head] + palette[slot];
        if (sum == 0 || std::abs(sum) > reach_ || lastSlot_[sum + reach_] != kUnreached) continue;
        lastSlot_[sum + reach_] = slot;
        queue.push_back(sum);
      }
    }
  }

  std::optional<Decomposition> decompose(const WeightCounts& weights) const {
    Decomposition result{palette_};
    for (const auto& [weight, count] : weights) {
      const std::optional<Recipe> recipe = recipeFor(weight);
      if (!recipe) return std::nullopt;
      result.recipes.push_back(*recipe);
      for (const int times : *recipe) result.axons += int64_t{times} * count;
    }
    return result;
  }

 private:
  static constexpr int8_t kUnreached = -1;

  std::optional<Recipe> recipeFor(int64_t weight) const {
    Recipe recipe{};
    if (std::abs(weight) > reach_) {
      const auto* largest =
          weight > 0 ? std::ranges::max_element(palette_) : std::ranges::min_element(palette_);
      if (*largest * weight < 0) return std::nullopt;
      const int64_t times = (std::abs(weight) - reach_ - 1) / std::abs(*largest) + 1;
      recipe[largest - palette_.begin()] = times;
      weight -= times * *largest;
    }
    while (weight != 0) {
      const int8_t slot = lastSlot_[weight + reach_];
      if (slot == kUnreached) return std::nullopt;
      ++recipe[slot];
      weight -= palette_[slot];
    }
    return recipe;
  }

  Palette palette_;
  int reach_ = 0;
  std::vector<int8_t> lastSlot_;
};

struct Stock {
  int64_t low;
  int64_t high;
  std::array<int, kAxonTypes> palette;
};

/// Binary digits for narrow ranges. The others came from a search for the fewest axons on evenly
/// spread weights: 3.4, 5.7 and 10.8 on average, up to ±32, ±128 and ±1,000.
constexpr std::array<Stock, 8> kStock = {{
    {0, 15, {1, 2, 4, 8}},
    {-8, 7, {1, 2, 4, -8}},
    {0, 64, {1, 3, 11, 26}},
    {-32, 32, {1, 6, 8, -19}},
    {0, 255, {12, 29, 71, -31}},
    {-128, 128, {59, -3, -7, -27}},
    {0, 1000, {22, 26, 190, -25}},
    {-1000, 1000, {13, 18, 157, -158}},
}};

Palette stockPaletteFor(int64_t low, int64_t high) {
  for (const Stock& stock : kStock) {
    Palette palette(stock.palette.begin(), stock.palette.end());
    if (low >= stock.low && high <= stock.high) return palette;
    for (int& entry : palette) entry = -entry;
    if (-high >= stock.low && -low <= stock.high) return palette;
  }
  return {1, 16, kMaxWeight, -kMaxWeight};
}

/// The entry that serves a weight best: a large divisor if there is one.
int pieceOf(int64_t weight) {
  if (std::abs(weight) <= kMaxWeight) return weight;
  const int sign = weight < 0 ? -1 : 1;
  for (int piece = kMaxWeight; 2 * piece > kMaxWeight; --piece) {
    if (weight % piece == 0) return sign * piece;
  }
  return sign * kMaxWeight;
}

/// The pieces that would take the most axons, completed in several ways.
std::vector<Palette> ownPalettes(WeightCounts weights) {
  std::ranges::stable_sort(weights, std::greater(), [](const auto& entry) {
    return entry.second * (1 + (std::abs(entry.first) - 1) / kMaxWeight);
  });
  std::vector<Palette> palettes = {{}, {1}, {-1}, {1, -16}, {-1, 16}};
  for (Palette& palette : palettes) {
    for (const auto& [weight, count] : weights) {
      if (palette.size() == kAxonTypes) break;
      if (!llvm::is_contained(palette, pieceOf(weight))) palette.push_back(pieceOf(weight));
    }
  }
  return palettes;
}

std::optional<Decomposition> asTheyStand(const WeightCounts& weights) {
  Decomposition result;
  for (const auto& [weight, count] : weights) {
    if (std::abs(weight) > kMaxWeight || result.palette.size() == kAxonTypes) return std::nullopt;
    result.recipes.emplace_back()[result.palette.size()] = 1;
    result.palette.push_back(weight);
    result.axons += count;
  }
  return result;
}

}  // namespace

Decomposition decompose(const WeightCounts& weights, const Palette& hint) {
  if (auto direct = asTheyStand(weights)) return *direct;
  const auto [low, high] = std::ranges::minmax(weights);
  Decomposition best = *ChangeMaker(stockPaletteFor(low.first, high.first)).decompose(weights);
  // A palette of its own shares fewer axons with other neurons, so it must save a good deal.
  const int64_t worthwhile = best.axons > kCoreSize ? best.axons : best.axons * 3 / 5;
  for (const Palette& palette : ownPalettes(weights)) {
    const auto own = ChangeMaker(palette).decompose(weights);
    if (own && own->axons <= worthwhile && own->axons < best.axons) best = *own;
  }
  if (hint.empty()) return best;
  const auto hinted = ChangeMaker(hint).decompose(weights);
  return hinted && hinted->axons <= best.axons ? *hinted : best;
}

}  // namespace spk::truenorth
