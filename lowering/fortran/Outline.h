// The nodes of a parse tree that rewrites look for. A walk of Flang's tree is slow to compile, so
// there is only this one.
#pragma once

#include "flang/Parser/parse-tree.h"

#include <deque>

namespace ompjit::fortran {

namespace parser = Fortran::parser;

/// A directive, with the code that belongs to it.
struct Construct {
  const parser::OmpDirectiveSpecification *begin = nullptr;
  const parser::OmpDirectiveSpecification *end = nullptr; ///< If the source has one.
  const parser::OpenMPConstruct *node = nullptr;          ///< Null for a declarative directive.
  const Construct *parent = nullptr;                      ///< The construct around it.

  llvm::omp::Directive id() const { return begin->DirId(); }
  const std::list<parser::OmpClause> &clauses() const { return begin->Clauses().v; }
};

struct Loop {
  const parser::DoConstruct *node = nullptr;
  const Construct *construct = nullptr; ///< The innermost one around it.
  const Loop *parent = nullptr;         ///< The loop around it within that construct.
  /// The CYCLE statements without a name that it holds, outside any other DO construct.
  std::vector<parser::CharBlock> cycles;
};

/// A statement of any kind. An IF statement is followed by the one that it holds.
struct Line {
  parser::CharBlock source;
  bool hasLabel = false;
  bool isConditional = false; ///< An IF or FORALL statement holds it.
  bool associates = false;    ///< It gives variables other names, as ASSOCIATE does.
  const parser::ActionStmt *action = nullptr;
  const parser::AssignmentStmt *assignment = nullptr;
  const char *blockEnd = nullptr; ///< Of the innermost block, if it is an executable statement.
};

/// Each list is in the order of the source.
struct Outline {
  explicit Outline(const parser::Program &program);

  const parser::Program *program;
  std::deque<Construct> constructs;
  std::deque<Loop> loops;
  std::deque<Line> lines;
  /// Every name and designator, apart from those in directives.
  std::vector<const parser::Name *> names;
  std::vector<const parser::Designator *> designators;
  std::vector<const parser::UseStmt *> uses;
};

} // namespace ompjit::fortran
