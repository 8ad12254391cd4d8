// A classical simulated annealer, with no neurons, for the problems of optimize.py.
// Usage: annealer colour|sat|cut|tour SWEEPS SEED < NUMBERS. Prints the best state that it saw.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

using State = std::vector<int>;

int next() {
  int number = 0;
  std::cin >> number;
  return number;
}

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}
  int below(size_t end) { return static_cast<int>((random_() >> 32) * end >> 32); }
  /// Metropolis' rule.
  bool accept(int rise, double temperature) {
    if (rise <= 0) return true;
    if (rise > 20 * temperature) return false;
    return std::uniform_real_distribution()(random_) < std::exp(-rise / temperature);
  }

 private:
  std::mt19937_64 random_;
};

/// A sweep tries about one move for each entry of `state`, and keeps `cost` up to date.
struct Problem {
  State state;
  int cost = 0;
  double hot = 0;
  double cold = 0;
  bool endsAtZero = false;
};

/// Reads the numbers of vertices, colours and edges, each vertex's clue or -1, and the edges.
class Colouring : public Problem {
 public:
  explicit Colouring(Dice& dice) : neighbours_(next()), colours_(next()) {
    const int edges = next();
    hot = 0.4 * edges / static_cast<double>(neighbours_.size() * colours_);
    cold = 0.1, endsAtZero = true;
    for (int vertex = 0; vertex < std::ssize(neighbours_); ++vertex) {
      const int clue = next();
      if (clue < 0) free_.push_back(vertex);
      state.push_back(clue < 0 ? dice.below(colours_) : clue);
    }
    clashes_.assign(state.size(), State(colours_));
    for (int edge = 0; edge < edges; ++edge) {
      const int a = next();
      const int b = next();
      neighbours_[a].push_back(b);
      neighbours_[b].push_back(a);
      ++clashes_[a][state[b]];
      ++clashes_[b][state[a]];
      cost += static_cast<int>(state[a] == state[b]);
    }
  }

  void sweep(Dice& dice, double temperature) {
    for (const int vertex : free_) {
      const int from = state[vertex];
      const int to = (from + 1 + dice.below(colours_ - 1)) % colours_;
      const int rise = clashes_[vertex][to] - clashes_[vertex][from];
      if (!dice.accept(rise, temperature)) continue;
      for (const int other : neighbours_[vertex]) --clashes_[other][from], ++clashes_[other][to];
      state[vertex] = to;
      cost += rise;
    }
  }

 private:
  std::vector<State> neighbours_;
  int colours_;
  State free_;
  std::vector<State> clashes_;  ///< By vertex and colour, the neighbours that have that colour.
};

/// Reads the numbers of variables and clauses, and three literals for each clause.
class Formula : public Problem {
 public:
  Formula() : clausesWith_(2 * static_cast<size_t>(next())), trueIn_(next()) {
    hot = 0.4, cold = 0.15, endsAtZero = true;
    state.resize(clausesWith_.size() / 2);
    for (int clause = 0; clause < std::ssize(trueIn_); ++clause) {
      for (const int literal : {next(), next(), next()}) {
        clausesWith_[2 * (std::abs(literal) - 1) + static_cast<int>(literal > 0)].push_back(clause);
        trueIn_[clause] += static_cast<int>(literal < 0);
      }
      cost += static_cast<int>(trueIn_[clause] == 0);
    }
  }

  void sweep(Dice& dice, double temperature) {
    for (size_t variable = 0; variable < state.size(); ++variable) {
      const State& losing = clausesWith_[2 * variable + state[variable]];
      const State& gaining = clausesWith_[2 * variable + 1 - state[variable]];
      int rise = 0;
      for (const int clause : losing) rise += static_cast<int>(trueIn_[clause] == 1);
      for (const int clause : gaining) rise -= static_cast<int>(trueIn_[clause] == 0);
      if (!dice.accept(rise, temperature)) continue;
      for (const int clause : losing) --trueIn_[clause];
      for (const int clause : gaining) ++trueIn_[clause];
      state[variable] ^= 1;
      cost += rise;
    }
  }

 private:
  std::vector<State> clausesWith_;
  State trueIn_;
};

/// Reads the numbers of vertices and edges, and each edge's ends and weight.
class Cut : public Problem {
 public:
  Cut() : arcs_(next()), rise_(arcs_.size()) {
    state.resize(arcs_.size());
    double squares = 0;
    for (int edges = next(); edges > 0; --edges) {
      const int a = next();
      const int b = next();
      const int weight = next();
      arcs_[a].emplace_back(b, weight);
      arcs_[b].emplace_back(a, weight);
      rise_[a] -= weight;
      rise_[b] -= weight;
      squares += 2 * weight * weight;
    }
    hot = 0.45 * std::sqrt(squares / static_cast<double>(state.size()));
    cold = hot / 8;
  }

  void sweep(Dice& dice, double temperature) {
    for (size_t vertex = 0; vertex < state.size(); ++vertex) {
      if (!dice.accept(rise_[vertex], temperature)) continue;
      cost += rise_[vertex];
      rise_[vertex] = -rise_[vertex];
      state[vertex] ^= 1;
      for (const auto& [other, weight] : arcs_[vertex])
        rise_[other] += state[other] == state[vertex] ? -2 * weight : 2 * weight;
    }
  }

 private:
  std::vector<std::vector<std::pair<int, int>>> arcs_;
  State rise_;  ///< What moving each vertex would take from the cut.
};

/// Reads the number of cities, and the matrix of distances. A move is 2-opt.
class Tour : public Problem {
 public:
  Tour() : distance_(next()) {
    state.resize(distance_.size());
    std::iota(state.begin(), state.end(), 0);
    for (State& row : distance_) {
      row.resize(state.size());
      std::ranges::generate(row, next);
      State nearest = row;
      std::ranges::sort(nearest);
      hot += 0.45 * nearest[2] / static_cast<double>(state.size());
    }
    cold = hot / 8;
  }

  void sweep(Dice& dice, double temperature) {
    const size_t n = state.size();
    for (size_t i = 0; i < n; ++i) {
      const size_t j = (i + 1 + dice.below(n - 1)) % n;
      const auto [first, last] = std::minmax(i, j);
      const int a = state[first];
      const int b = state[first + 1];
      const int c = state[last];
      const int d = state[(last + 1) % n];
      const int rise = distance_[a][c] + distance_[b][d] - distance_[a][b] - distance_[c][d];
      if (!dice.accept(rise, temperature)) continue;
      std::reverse(&state[first + 1], &state[last] + 1);
      cost += rise;
    }
  }

 private:
  std::vector<State> distance_;
};

template <typename Kind>
State anneal(Kind problem, Dice& dice, int sweeps) {
  State best = problem.state;
  int least = problem.cost;
  const double cooling = std::pow(problem.cold / problem.hot, 1.0 / sweeps);
  double temperature = problem.hot;
  for (int sweep = 0; sweep < sweeps && !(problem.endsAtZero && least == 0); ++sweep) {
    problem.sweep(dice, temperature *= cooling);
    if (problem.cost >= least) continue;
    best = problem.state;
    least = problem.cost;
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: annealer colour|sat|cut|tour SWEEPS SEED < NUMBERS\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  const std::string kind = argv[1];
  const int sweeps = std::stoi(argv[2]);
  Dice dice(std::stoi(argv[3]));
  const State best = kind == "colour" ? anneal(Colouring(dice), dice, sweeps)
                     : kind == "sat"  ? anneal(Formula(), dice, sweeps)
                     : kind == "cut"  ? anneal(Cut(), dice, sweeps)
                                      : anneal(Tour(), dice, sweeps);
  for (const int entry : best) std::cout << entry << '\n';
}
