// What brings OpenMP down to the part of it that Flang lowers correctly. Each rewrite has a file in
// rewrites/, which says what it does and why the meaning stays.
#pragma once

#include "lowering/fortran/Edits.h"
#include "lowering/fortran/Outline.h"

#include "flang/Semantics/semantics.h"

namespace ompjit::fortran {

namespace semantics = Fortran::semantics;

/// Edits the text before each parse.
void respellDirectives(CharBlock text, Edits &);

/// Edits the text, which is parsed again for the next rewrite.
using SyntaxRewrite = void (*)(const Outline &, Edits &);
void expandMetadirectives(const Outline &, Edits &);
void reshapeCombinedConstructs(const Outline &, Edits &);
void expandScopes(const Outline &, Edits &);
void postponeAccess(const Outline &, Edits &);
void simplifyUnrolling(const Outline &, Edits &);
void simplifyDependences(const Outline &, Edits &);
void simplifyTaskReductions(const Outline &, Edits &);
void expandIterators(const Outline &, Edits &);
void dropHints(const Outline &, Edits &);
void dropRepeatedRequirements(const Outline &, Edits &);
void replaceMinusReductions(const Outline &, Edits &);
void guardForallInWorkshare(const Outline &, Edits &);
void separateMotionClauses(const Outline &, Edits &);
void nameUpdatedItems(const Outline &, Edits &);

inline constexpr SyntaxRewrite syntaxRewrites[] = {
    // The directives that a metadirective chooses may need any of the others.
    expandMetadirectives,
    reshapeCombinedConstructs,
    dropHints,
    simplifyUnrolling,
    simplifyDependences,
    simplifyTaskReductions,
    expandIterators,
    dropRepeatedRequirements,
    replaceMinusReductions,
    guardForallInWorkshare,
    separateMotionClauses,
    nameUpdatedItems,
    expandScopes,
    postponeAccess,
};

/// Changes the tree, but not the text, before each semantic analysis, which could crash on the
/// clause. `spellOutImplicitMaps` makes its check.
void hideDefaultmapNone(const Outline &);
/// Also before each analysis, which finds no symbol for the `max` of `task_reduction(max: x)`.
void resolveTaskOperators(const Outline &, semantics::SemanticsContext &);

/// The same, with names and types resolved. The file may still have semantic errors.
using TypedRewrite = void (*)(const Outline &, semantics::SemanticsContext &, Edits &);
void nameCycledLoops(const Outline &, semantics::SemanticsContext &, Edits &);
void writeOutTiles(const Outline &, semantics::SemanticsContext &, Edits &);
void collapseRectangles(const Outline &, semantics::SemanticsContext &, Edits &);
void passDeviceAddresses(const Outline &, semantics::SemanticsContext &, Edits &);
void pointToDummyProcedures(const Outline &, semantics::SemanticsContext &, Edits &);
void recordVariants(const Outline &, semantics::SemanticsContext &, Edits &);
void expandAtomicComparisons(const Outline &, semantics::SemanticsContext &, Edits &);
void nameReducedElements(const Outline &, semantics::SemanticsContext &, Edits &);
void copyUserReductions(const Outline &, semantics::SemanticsContext &, Edits &);
void dropSerialLocality(const Outline &, semantics::SemanticsContext &, Edits &);
void storeLastValues(const Outline &, semantics::SemanticsContext &, Edits &);
void privatiseIndices(const Outline &, semantics::SemanticsContext &, Edits &);
void spellOutImplicitMaps(const Outline &, semantics::SemanticsContext &, Edits &);
void forgetEarlierMaps(const Outline &, semantics::SemanticsContext &, Edits &);

inline constexpr TypedRewrite typedRewrites[] = {
    // Data sharing comes last, as it depends on which loops a directive has.
    nameCycledLoops,        writeOutTiles,      collapseRectangles,      passDeviceAddresses,
    pointToDummyProcedures, recordVariants,     expandAtomicComparisons, nameReducedElements,
    copyUserReductions,     dropSerialLocality, storeLastValues,         privatiseIndices,
    spellOutImplicitMaps,   forgetEarlierMaps,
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
