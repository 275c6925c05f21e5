// What launches have found out about one class of a kernel's arguments, kept for later runs.
#pragma once

#include "engine/offload/Watch.h"
#include "engine/tuning/KernelCompiler.h"

namespace ompjit::engine {

/// That a variant with these constants is worth having, and how far its tuning has come.
struct Finding {
  std::vector<Constant> constants;
  uint32_t magnitude = 0; ///< The class of sizes that it was tuned for.
  Tuning best;
  std::vector<Tuning> tried;
};

/// An entry of the cache, which each call reads afresh. Processes that share it may now and then
/// lose one another's findings, which costs only another trial.
class Findings {
public:
  /// `request` is for the class's own variant, and `device` tells devices of one target apart.
  Findings(const KernelCompiler &compiler, const KernelCompiler::Request &request,
           std::string_view device)
      : cache(compiler.cache()), key(cache ? compiler.findingsKey(request, device) : "") {}

  std::vector<Finding> read() const;
  /// Replaces the finding with the same constants and magnitude, if there is one.
  void write(const Finding &finding) const;

private:
  const std::optional<DiskCache> &cache;
  std::string key;
};

} // namespace ompjit::engine
