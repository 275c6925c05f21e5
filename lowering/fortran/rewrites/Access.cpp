// Moves the name of a declared reduction from a PUBLIC or PRIVATE statement to one that follows
// the declaration. Flang would take the earlier mention for a first definition.
//
//   public :: t, best                          public :: t
//   !$omp declare reduction(best: ...)    =>   !$omp declare reduction(best: ...)
//                                              public :: best

#include "lowering/fortran/rewrites/Directives.h"

#include "llvm/ADT/StringExtras.h"

namespace ompjit::fortran {

void postponeAccess(const Outline &outline, Edits &edits) {
  std::vector<const Construct *> reductions;
  for (const Construct &construct : outline.constructs)
    if (construct.id() == llvm::omp::OMPD_declare_reduction)
      reductions.push_back(&construct);
  if (reductions.empty())
    return;

  for (const Line &line : outline.lines) {
    StringRef text = textOf(line.source), keyword = text.take_while(llvm::isAlpha);
    if (line.action || (keyword != "public" && keyword != "private"))
      continue;
    // The first declaration of `name` that follows in this module.
    auto declarationOf = [&](StringRef name) {
      return llvm::find_if(reductions, [&](const Construct *reduction) {
        CharBlock source = reduction->begin->source;
        return text.end() <= source.begin() &&
               takeOutsideBrackets(argumentsOf(textOf(source)), ":").trim() == name &&
               !StringRef(withoutBlanks({text.end(), source.begin()})).contains("\nendmodule");
      });
    };
    auto names = splitOutsideBrackets(text.drop_front(keyword.size()).ltrim(" :"), ",");
    llvm::SmallVector<StringRef> kept;
    for (StringRef name : names)
      if (auto found = declarationOf(name); found == reductions.end())
        kept.push_back(name);
      else
        edits.insert(lineOf(*(*found)->begin, edits).end(), ("\n" + keyword + "::" + name).str());
    if (kept.size() != names.size())
      edits.replace(line.source, kept.empty() ? "" : keyword.str() + "::" + llvm::join(kept, ","));
  }
}

} // namespace ompjit::fortran
