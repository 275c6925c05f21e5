// Reading and writing pieces of the prescanned text.
#pragma once

#include "lowering/fortran/Rewrites.h"

namespace ompjit::fortran {

inline llvm::StringRef textOf(CharBlock range) { return {range.begin(), range.size()}; }
inline CharBlock rangeOf(llvm::StringRef text) { return {text.data(), text.size()}; }
std::string withoutBlanks(CharBlock range);

/// The start of `text`, up to the first of these characters that no bracket or quote encloses.
llvm::StringRef takeOutsideBrackets(llvm::StringRef text, llvm::StringRef marks);
/// The trimmed parts of `text` between all such characters.
llvm::SmallVector<llvm::StringRef> splitOutsideBrackets(llvm::StringRef text,
                                                        llvm::StringRef marks);
/// What lies between the first opening and the last closing parenthesis, if there are any.
llvm::StringRef argumentsOf(llvm::StringRef text);

/// The words of `range` that may be variables, procedures or types: no components or keywords.
std::vector<CharBlock> identifiersIn(CharBlock range);

/// From the start of a construct's first line to the end of its last statement or directive.
CharBlock extentOf(const Construct &construct, const Edits &edits);
/// The same without the first line.
CharBlock bodyOf(const Construct &construct, const Edits &edits);
/// From the end of a loop's DO statement to its END DO, or nothing if a label ends the loop.
std::optional<CharBlock> bodyOf(const parser::DoConstruct &loop);

/// The names in `range`, outside directives, that stand for `variable` or for a copy of it.
std::vector<CharBlock> usesOf(const semantics::Symbol &variable, CharBlock range,
                              const Outline &outline);
/// Gives those a new name, and also the names in the clauses of the directives in `range`.
void renameVariable(const parser::Name &variable, const std::string &name, CharBlock range,
                    const Outline &outline, Edits &edits);

/// A line that declares `name` with the type and bounds of `model`. There is none for an
/// allocatable or a pointer, whose status would have to follow too.
std::optional<std::string> declareLike(const parser::Name &model, const std::string &name);

/// Puts a BLOCK with these lines of declarations around the outermost construct around this one.
/// OpenMP forbids statements between some of the others.
void declareAround(const Construct &construct, const std::string &lines, Edits &edits);

/// The list items of a clause that are no common blocks.
std::vector<const parser::Designator *> itemsOf(const parser::OmpClause &clause);
bool listsCommonBlockOf(const parser::OmpClause &clause, const semantics::Symbol &variable);
/// What a clause has before the colon that ends its modifiers, such as the `+` of a reduction.
llvm::StringRef modifiersOf(const parser::OmpClause &clause);
/// What it has after them.
llvm::StringRef afterModifiers(const parser::OmpClause &clause);

} // namespace ompjit::fortran
