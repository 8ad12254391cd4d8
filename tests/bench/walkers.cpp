// The walk of examples/torus.spk with no neurons: what an ordinary program takes for it.
// Usage: walkers SIZE WALKERS MOVES. Prints the seconds, and then the count on each point.
#include <omp.h>

#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

int wrapped(int position, int size) { return (position % size + size) % size; }

/// The point on which one walker ends.
int walk(std::mt19937_64& random, int size, int moves) {
  int row = 0;
  int column = 0;
  for (int move = 0; move < moves; ++move) {
    const uint64_t direction = random() % 4;
    row += static_cast<int>(direction == 0) - static_cast<int>(direction == 1);
    column += static_cast<int>(direction == 2) - static_cast<int>(direction == 3);
  }
  return wrapped(row, size) * size + wrapped(column, size);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: walkers SIZE WALKERS MOVES\n";
    return 2;
  }
  const int size = std::stoi(argv[1]);
  const int walkers = std::stoi(argv[2]);
  const int moves = std::stoi(argv[3]);
  std::vector<int> density(static_cast<size_t>(size) * size);

  const double start = omp_get_wtime();
#pragma omp parallel
  {
    std::mt19937_64 random(omp_get_thread_num());
#pragma omp for
    for (int walker = 0; walker < walkers; ++walker) {
      const int point = walk(random, size, moves);
#pragma omp atomic
      ++density[point];
    }
  }
  std::cout << omp_get_wtime() - start << '\n';
  for (const int count : density) std::cout << count << '\n';
}
