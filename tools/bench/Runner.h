#pragma once

#include "tools/bench/Results.h"
#include "tools/bench/Routes.h"

namespace ompjit::tools::bench {

/// An empty list stands for the usual choice.
struct Request {
  std::string device = "auto";
  Sources files; ///< A user's program; none for the suite.
  std::vector<std::string> groups, sizes, forms;
  std::vector<unsigned> threads;
  std::string kernel; ///< The only one to run; empty for all.
  unsigned rounds = 1;
  double seconds = 0.1; ///< For which each route that is compared launches a kernel of the suite.
  bool peers = true;
  Compilers compilers;
};

/// Runs each benchmark by every route. A route that fails on a kernel of the suite is noted, and
/// the run goes on.
Result<Results> runBenchmarks(const Request &request);

} // namespace ompjit::tools::bench
