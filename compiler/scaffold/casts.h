// The cheapest chain of `cast brick`s from one coding to another.
#pragma once

#include <array>
#include <map>

#include "compiler/scaffold/cost.h"
#include "compiler/scaffold/templates.h"

namespace spk {

struct Route {
  Cost cost = Cost::impossible();
  std::vector<Ref<Closure>> casts;
};

class Casts {
 public:
  explicit Casts(Linker& linker) : linker_(linker) {}

  void declare(Ref<Closure> cast);
  /// Valid until the next `declare`.
  const Route& route(const SignalType& from, Coding to);

 private:
  struct Edge {
    Ref<Closure> cast;
    Coding to;
    Cost cost;  ///< For one value.
  };
  using Routes = std::array<Route, kCodingCount>;

  Routes search(const SignalType& from, int64_t values);
  const std::vector<Edge>& edgesFrom(const SignalType& type);
  std::optional<Edge> measure(const Ref<Closure>& cast, const SignalType& type);

  Linker& linker_;
  std::vector<Ref<Closure>> declared_;
  bool stdlibLoaded_ = false;
  bool measuring_ = false;
  std::map<std::tuple<Coding, int64_t, bool>, std::vector<Edge>> edges_;
  std::map<std::tuple<Coding, int64_t, bool, int64_t>, Routes> routes_;
};

}  // namespace spk
