#pragma once

#include "tools/bench/Results.h"
#include "tools/bench/Routes.h"

namespace ompjit::tools::bench {

struct Request {
  std::string device = "auto";
  std::vector<std::string> files; ///< A user's program; none for the suite.
  std::vector<std::string> groups, sizes{"tiny", "cache", "odd", "memory"};
  std::string kernel; ///< The only one to run; empty for all.
  unsigned rounds = 1;
  bool peers = true;
};

/// Runs each benchmark by every route. A peer that cannot run is noted; ompjit's failure is an
/// error.
Result<Results> runBenchmarks(const Request &request);

} // namespace ompjit::tools::bench
