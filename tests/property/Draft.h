// What the parts of the generator share. It tracks what the code at hand may do to each variable.
// Results go to "records": cells of a mapped array, one for each iteration of the enclosing loops.
#pragma once

#include "tests/property/Writer.h"

#include <random>

namespace ompjit::nests {

enum class Role {
  Own,      ///< Free to read and write. In a parallel region's own code: by the team as a whole.
  Read,     ///< Only read.
  Reduce,   ///< A thread's own partial result, only combined by its operation.
  Pending,  ///< Shared, until the loop of a composite construct reduces it.
  Atomic,   ///< Only combined, atomically.
  Critical, ///< Only combined, in a critical section.
  Scratch,  ///< A thread's own, with a value only once the next iteration has set it.
  Ordered,  ///< Updated once an iteration, in an ordered region.
  Spread,   ///< An array of which each iteration owns one element.
};

struct Variable {
  Value address;
  int64_t count = 1;
  Role role = Role::Own;
  Operation operation = Operation::Add;
};

struct Scope {
  Value cells;
  Value id; ///< Tells the iterations of the enclosing loops apart; less than `ids`.
  int64_t ids = 1;
  std::vector<Value> values;
  std::vector<Variable> variables;
  std::vector<Value> relay; ///< Empty, or the array to read and the one to write. See Relay.h.
  bool inSimd = false, inParallel = false;
};

enum class Construct { Teams, Distribute, Parallel, Loop, Simd };

struct Nest {
  struct Shape {
    int64_t lower, step, trips; ///< It may make fewer trips.
  };
  std::vector<Range> ranges;
  std::vector<Shape> shapes;
  bool inclusive = false;
  int64_t total = 1;
};

constexpr int64_t maxIds = 1200, largeArray = 150;
/// Code that runs no more often than this can afford to go through large arrays.
constexpr int64_t fewIds = 50;
/// The first cells hold their own index, for values that the compiler cannot know.
constexpr int64_t inputCells = 8;

/// The program so far.
struct Draft {
  int64_t below(int64_t bound) { return int64_t(random() % bound); }
  bool oneIn(int64_t odds) { return below(odds) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(int64_t(choices.size()))];
  }

  std::mt19937_64 random;
  int budget; ///< Of statements that may nest others.
  Writer out;
  std::vector<int64_t> records{inputCells}; ///< Where each one's cells end.
};

/// Writes some code of a scope.
using Code = void (*)(Draft &, Scope);

inline std::string reductionName(Operation operation) { return concat("@reduce", int(operation)); }

} // namespace ompjit::nests
