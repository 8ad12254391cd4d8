#include "compiler/nir/drive.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace spk::nir {
namespace {

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

/// The filters of `all` that `own` lacks.
Keeps without(Keeps all, Keeps own) {
  for (const double keep : own) {
    if (auto* same = std::ranges::find(all, keep); same != all.end()) *same = 0;
  }
  return {std::max(all[0], all[1]), std::min(all[0], all[1])};
}

void push(Keeps& keeps, double keep) {
  if (keep == 0) return;
  if (keeps[1] != 0) throw tooManyFilters();
  keeps[keeps[0] == 0 ? 0 : 1] = keep;
}

/// The weights, at an echo of 0, 1 and 2 steps, that these filters turn into a single 1.
std::array<double, 3> inverseOf(Keeps keeps) {
  return {1, -(keeps[0] + keeps[1]), keeps[0] * keeps[1]};
}

}  // namespace

Error tooManyFilters() {
  return {Fault::Data,
          "needs more than two time constants for one value; only spikes can pass between neurons"};
}

Drive Drive::ofSenders(uint32_t first, uint32_t count) {
  Drive drive{.keeps = std::vector<Keeps>(count)};
  for (uint32_t i = 0; i < count; ++i) {
    drive.terms.push_back({first + i, 0, 0, 1});
    drive.starts.push_back(i + 1);
  }
  return drive;
}

bool Drive::holdsSpikes() const {
  for (size_t i = 0; i < size(); ++i) {
    const std::span<const Term> own = (*this)[i];
    if (own.size() != 1 || own[0].weight != 1 || own[0].sender < kFirstSender || keeps[i][0] != 0)
      return false;
  }
  return true;
}

void Drive::addFilter(size_t element, double keep) { push(keeps[element], keep); }

void Mixer::append(Drive& into, std::span<const Part> parts, double constant, double pulse) {
  Keeps keeps{};
  for (const Part& part : parts) {
    const Keeps& own = part.drive->keeps[part.element];
    if (own == keeps || part.weight == 0) continue;
    for (const double keep : without(own, keeps)) push(keeps, keep);
  }

  row_.clear();
  earlier_.clear();
  for (const Part& part : parts) {
    if (part.weight == 0) continue;
    // The whole sum passes every filter, so a part first undoes those that are not its own.
    const Keeps& own = part.drive->keeps[part.element];
    const auto inverse = inverseOf(own == keeps ? Keeps{} : without(keeps, own));
    for (const Term& term : (*part.drive)[part.element]) {
      const uint32_t delay = term.delay + part.delay;
      if (delay > kMaxDelay) throw Error(Fault::Limit, "delays by over {} steps", kMaxDelay);
      for (uint32_t echo = 0; echo < inverse.size() && inverse[echo] != 0; ++echo)
        add({term.sender, delay, term.echo + echo, term.weight * part.weight * inverse[echo]});
    }
  }
  addConstant(constant, pulse, keeps);

  for (const Term& term : row_) {
    if (!std::isfinite(term.weight)) throw Error(Fault::Data, "makes a weight overflow");
    if (term.weight != 0) into.terms.push_back(term);
  }
  into.starts.push_back(into.terms.size());
  into.keeps.push_back(keeps);
  expect(0);
}

void Mixer::expect(double products) const {
  if (static_cast<double>(work_) + products <= kMaxProducts) return;
  throw Error(Fault::Limit, "takes the graph past the limit of {} products of weights",
              kMaxProducts);
}

void Mixer::addConstant(double constant, double pulse, Keeps keeps) {
  if (constant == 0 && pulse == 0) return;
  const auto [now, next, last] = inverseOf(keeps);
  const uint32_t settling = last != 0 ? 1 : 0;
  add({kBegin, 0, 0, constant + pulse});
  add({kBegin, 0, 1, constant * settling * (now + next) + pulse * next});
  add({kBegin, 0, 2, pulse * last});
  add({kClock, 0, settling, constant * (now + next + last)});
}

void Mixer::add(Term term) {
  ++work_;
  uint32_t& latest = latest_[term.sender];
  if (latest >= row_.size() || row_[latest].sender != term.sender) latest = kNone;
  for (uint32_t place = latest; place != kNone; place = earlier_[place], ++work_) {
    if (row_[place].delay != term.delay || row_[place].echo != term.echo) continue;
    row_[place].weight += term.weight;
    return;
  }
  earlier_.push_back(std::exchange(latest, row_.size()));
  row_.push_back(term);
}

}  // namespace spk::nir
