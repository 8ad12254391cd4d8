// The neuron model, written to be obviously right. Every engine and emulator is held to it.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "runtime/engine/draw.h"
#include "runtime/network/network.h"

namespace spk::testing {

struct ReferenceSimulator {
  Network network;  ///< Its numbers may be changed between ticks.
  std::vector<Spike> inputs;
  RunKey key;
  Tick now = 0;
  std::vector<Spike> spikes;  ///< Sorted; inputs included.
  std::vector<double> v, c;
  std::map<Tick, std::map<NeuronId, double>> arriving;
  std::vector<std::vector<size_t>> synapsesFrom;

  explicit ReferenceSimulator(Network net, std::vector<Spike> given = {}, RunKey run = {})
      : network(std::move(net)), inputs(std::move(given)), key(run), c(network.neurons.size()) {
    std::sort(inputs.begin(), inputs.end());
    for (const Neuron& neuron : network.neurons) v.push_back(neuron.initial);
    const auto& [varied, initials] = network.runInitials;
    for (size_t i = 0; i < varied.size(); ++i)
      v[varied[i]] = initials[key.index * varied.size() + i];
    synapsesFrom.resize(v.size());
    for (size_t s = 0; s < network.synapses.size(); ++s) {
      synapsesFrom[network.synapses[s].pre].push_back(s);
    }
  }

  bool fires(NeuronId id, double arrivals) {
    const Neuron& n = network.neurons[id];
    if (n.isInput) return std::binary_search(inputs.begin(), inputs.end(), Spike{now, id});
    c[id] = (1 - n.currentDecay) * c[id] + arrivals;
    const double u = (v[id] + c[id]) + n.bias;
    const bool fired = u > n.threshold && draw(drawKeyOf(key), n.identity, now) < n.p;
    v[id] = !fired ? (1 - n.decay) * u : n.subtracts ? (1 - n.decay) * (u - n.reset) : n.reset;
    return fired;
  }

  void send(NeuronId id) {
    for (const size_t s : synapsesFrom[id]) {
      const Synapse& synapse = network.synapses[s];
      arriving[now + synapse.delay][synapse.post] += synapse.weight;
    }
  }

  /// Runs the ticks before `until`, and returns all spikes so far.
  const std::vector<Spike>& runUntil(Tick until) {
    for (; now < until; arriving.erase(now++)) {
      std::vector<double> sums(v.size());
      for (const auto& [id, sum] : arriving[now]) sums[id] = sum;
      for (uint32_t id = 0; id < v.size(); ++id) {
        if (!fires(NeuronId{id}, sums[id])) continue;
        spikes.push_back({now, NeuronId{id}});
        send(NeuronId{id});
      }
    }
    return spikes;
  }
};

}  // namespace spk::testing
