// Reading the text of directives.
#pragma once

#include "lowering/fortran/rewrites/Text.h"

namespace ompjit::fortran {

using llvm::StringRef;

/// Its first clause of this kind, or null.
const parser::OmpClause *findClause(const Construct &construct, llvm::omp::Clause kind);

/// How many loops the directive shares out. This needs the values of constants.
size_t collapseDepth(const Construct &construct);

/// Whether a clause of one of these kinds lists the variable `name`, or a part of it.
bool lists(const Construct &construct, llvm::ArrayRef<llvm::omp::Clause> kinds, StringRef name);

/// The clauses that pass the test, each after a blank.
std::string clausesWhere(const Construct &construct,
                         llvm::function_ref<bool(llvm::omp::Clause)> isWanted);

/// The line of a directive, without its newline.
CharBlock lineOf(const parser::OmpDirectiveSpecification &directive, const Edits &edits);

/// The code between the directives of a loop, block or atomic construct, or null.
const parser::Block *blockOf(const Construct &construct);

/// Whether a labelled DO loop around the construct ends at its last statement.
bool sharesLastStatement(const Construct &construct);

/// Puts `construct` in a region of `name`. The directive's line is replaced by `directive`, and
/// the END directive goes if the construct is a loop. A construct that cannot be set apart is
/// refused.
void enclose(const Construct &construct, const std::string &name, const std::string &clauses,
             const std::string &directive, Edits &edits);

/// The index of a counted loop, or nothing.
StringRef indexOf(const parser::DoConstruct &loop);

/// Whether `construct` is a `target` region or lies in one.
bool isInTarget(const Construct &construct);

/// Whether `construct` is a `target` that makes a copy of this scalar, which never comes back.
bool copiesScalar(const Construct &construct, const parser::Name &scalar);

} // namespace ompjit::fortran
