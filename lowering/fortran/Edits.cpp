#include "lowering/fortran/Edits.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <cassert>

using namespace Fortran::parser;
using llvm::StringRef;

namespace ompjit::fortran {

void Edits::replace(CharBlock range, std::string replacement) {
  assert(text.begin() <= range.begin() && range.end() <= text.end() && "not in this file's text");
  replacements.emplace(std::pair(range.begin(), range.end()),
                       Replacement{std::move(replacement), CharBlock(range.begin())});
}

void Edits::eraseClauses(const std::list<OmpClause> &clauses,
                         llvm::function_ref<bool(const OmpClause &)> isUnwanted) {
  if (llvm::none_of(clauses, isUnwanted))
    return;
  // Commas between clauses are optional, but none may be left over.
  const char *previousEnd = clauses.front().source.begin();
  for (const OmpClause &clause : clauses) {
    replace({previousEnd, isUnwanted(clause) ? clause.source.end() : clause.source.begin()}, " ");
    previousEnd = clause.source.end();
  }
}

CharBlock Edits::lineOf(const char *place) const {
  StringRef all(text.begin(), text.size());
  size_t offset = place - text.begin();
  StringRef line = all.slice(all.rfind('\n', offset) + 1, all.find('\n', offset) + 1);
  return {line.data(), line.size()};
}

std::string Edits::freshName(const std::string &stem) {
  for (;;)
    if (std::string name = stem + "_" + std::to_string(++names);
        !StringRef(text.begin(), text.size()).contains(name))
      return name;
}

void Edits::apply(const CookedSource &from, CookedSource &to) {
  auto originOf = [&](const char *place) {
    return from.GetProvenanceRange(CharBlock(std::min(place, text.end() - 1))).value().start();
  };
  const char *next = text.begin();
  auto copyUpTo = [&](const char *end) {
    assert(next <= end && "two edits overlap");
    for (; next < end; ++next)
      to.Put(*next, originOf(next));
  };
  for (const auto &[range, replacement] : replacements) {
    copyUpTo(range.first);
    const auto &[letters, origin] = replacement;
    for (size_t index = 0; index < letters.size(); ++index)
      to.Put(letters[index],
             originOf(origin.begin() + (origin.size() == letters.size() ? index : 0)));
    next = range.second;
  }
  copyUpTo(text.end());
}

} // namespace ompjit::fortran
