// Times one kernel of the suite, or a user's program, by all routes, and checks their results.
#pragma once

#include "tools/bench/Runner.h"

namespace ompjit::tools::bench {

/// A benchmark as one route has prepared it.
struct Program {
  std::string route;
  Command command;
};

struct Programs {
  std::vector<Program> own, peers;
  Program reference; ///< Unoptimised code, for results that no other compiler confirms.
};

struct Measurement {
  const Request &request;
  const Benchmark &benchmark;
  const Programs &programs;
  const std::filesystem::path &scratch;
  std::string kernel, size;
  unsigned threads;
};

/// Adds a row to `results` for each kernel that ran, and a note for each route that failed.
Status measure(const Measurement &what, Results &results);

} // namespace ompjit::tools::bench
