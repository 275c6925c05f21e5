// What brings OpenMP down to the part of it that Flang lowers correctly. Each rewrite has a file in
// rewrites/, which says what it does and why the meaning stays.
#pragma once

#include "lowering/fortran/Edits.h"
#include "lowering/fortran/Outline.h"

#include "flang/Semantics/semantics.h"

namespace ompjit::fortran {

namespace semantics = Fortran::semantics;

/// Edits the text, which is parsed again for the next rewrite.
using SyntaxRewrite = void (*)(const Outline &, Edits &);
void dropHints(const Outline &, Edits &);
void dropRepeatedRequirements(const Outline &, Edits &);
void replaceMinusReductions(const Outline &, Edits &);
void nameCycledLoops(const Outline &, Edits &);
void guardForallInWorkshare(const Outline &, Edits &);
void separateMotionClauses(const Outline &, Edits &);
void nameUpdatedItems(const Outline &, Edits &);

inline constexpr SyntaxRewrite syntaxRewrites[] = {
    dropHints,        dropRepeatedRequirements, replaceMinusReductions,
    nameCycledLoops,  guardForallInWorkshare,   separateMotionClauses,
    nameUpdatedItems,
};

/// Changes the tree, but not the text, before each semantic analysis, which could crash on the
/// clause. `spellOutImplicitMaps` makes its check.
void hideDefaultmapNone(const Outline &);

/// The same, with names and types resolved. The file may still have semantic errors.
using TypedRewrite = void (*)(const Outline &, semantics::SemanticsContext &, Edits &);
void nameReducedElements(const Outline &, semantics::SemanticsContext &, Edits &);
void copyUserReductions(const Outline &, semantics::SemanticsContext &, Edits &);
void dropLocalityInKernels(const Outline &, semantics::SemanticsContext &, Edits &);
void storeLastValues(const Outline &, semantics::SemanticsContext &, Edits &);
void spellOutImplicitMaps(const Outline &, semantics::SemanticsContext &, Edits &);
void forgetEarlierMaps(const Outline &, semantics::SemanticsContext &, Edits &);

inline constexpr TypedRewrite typedRewrites[] = {
    nameReducedElements, copyUserReductions,   dropLocalityInKernels,
    storeLastValues,     spellOutImplicitMaps,
    forgetEarlierMaps,
};

/// Corrects what semantic analysis has recorded of symbols.
using SymbolRewrite = void (*)(const Outline &, semantics::SemanticsContext &);
void mendImplicitSharing(const Outline &, semantics::SemanticsContext &);
void dropCopiedReductions(const Outline &, semantics::SemanticsContext &);

inline constexpr SymbolRewrite symbolRewrites[] = {
    mendImplicitSharing,
    dropCopiedReductions,
};

} // namespace ompjit::fortran
