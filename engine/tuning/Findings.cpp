#include "engine/tuning/Findings.h"

namespace ompjit::engine {

std::vector<Finding> Findings::read() const {
  auto all = cache ? cache->load<std::vector<Finding>>(key) : std::nullopt;
  return all.value_or(std::vector<Finding>());
}

void Findings::write(const Finding &finding) const {
  constexpr size_t mostKept = 32;
  if (!cache)
    return;
  std::vector<Finding> all = read();
  std::erase_if(all, [&](const Finding &old) {
    return old.constants == finding.constants && old.magnitude == finding.magnitude;
  });
  all.insert(all.begin(), finding);
  all.resize(std::min(all.size(), mostKept));
  cache->save(key, all);
}

} // namespace ompjit::engine
