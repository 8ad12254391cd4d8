#pragma once

#include <cstdint>
#include <numeric>
#include <span>

#include "runtime/support/buffer.h"

namespace spk::sim {

/// The numbers below `count`, in order of their group and otherwise ascending.
struct Grouping {
  Buffer<uint32_t> starts;
  Buffer<uint32_t> members;

  Grouping() = default;
  Grouping(size_t count, size_t groups, auto&& groupOf) { assign(count, groups, groupOf); }

  void assign(size_t count, size_t groups, auto&& groupOf) {
    starts.assign(groups + 2, 0);
    members.resize(count);
    for (uint32_t i = 0; i < count; ++i) ++starts[groupOf(i) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (uint32_t i = 0; i < count; ++i) members[starts[groupOf(i) + 1]++] = i;
    starts.pop_back();
  }

  std::span<uint32_t> operator[](size_t group) {
    return {members.data() + starts[group], members.data() + starts[group + 1]};
  }
};

}  // namespace spk::sim
