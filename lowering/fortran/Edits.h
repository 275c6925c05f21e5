// Changes to a file's text, as Flang's prescanner leaves it: in lower case, with includes and
// macros expanded, no comments, and each statement or directive on one line.
#pragma once

#include "flang/Parser/message.h"
#include "flang/Parser/parse-tree.h"
#include "flang/Parser/provenance.h"

#include <map>

namespace ompjit::fortran {

using Fortran::parser::CharBlock;

/// New text takes the source location of the place where it goes, and old text keeps its own.
class Edits {
public:
  explicit Edits(CharBlock text) : text(text) {}

  /// No two ranges that are replaced may overlap. Insertions at one place keep their order.
  void replace(CharBlock range, std::string replacement);
  void erase(CharBlock range) { replace(range, ""); }
  void insert(const char *place, std::string addition) {
    replace(CharBlock(place, place), std::move(addition));
  }
  /// Inserts text that has the source location of `origin`: letter for letter, if it is as long.
  void insertFrom(const char *place, std::string addition, CharBlock origin) {
    replacements.emplace(std::pair(place, place), Replacement{std::move(addition), origin});
  }
  /// Erases some of a directive's clauses.
  void eraseClauses(const std::list<Fortran::parser::OmpClause> &clauses,
                    llvm::function_ref<bool(const Fortran::parser::OmpClause &)> isUnwanted);

  /// The whole line that holds `place`, with its newline.
  CharBlock lineOf(const char *place) const;

  /// A name that starts with `stem`, and that neither the file nor an earlier call has.
  std::string freshName(const std::string &stem);

  /// Stops the translation with an error at `place`.
  void refuse(CharBlock place, const std::string &reason) {
    refusals.Say(place,
                 Fortran::parser::MessageFixedText("%s", 2, Fortran::parser::Severity::Error),
                 reason);
  }
  Fortran::parser::Messages refusals;

  /// Set by a typed rewrite that has left work for when these edits are made.
  bool needsAnotherRound = false;

  bool empty() const { return replacements.empty(); }

  /// Fills `to` with the edited text of `from`.
  void apply(const Fortran::parser::CookedSource &from, Fortran::parser::CookedSource &to);

private:
  struct Replacement {
    std::string text;
    CharBlock origin;
  };

  CharBlock text;
  std::multimap<std::pair<const char *, const char *>, Replacement> replacements;
  unsigned names = 0;
};

} // namespace ompjit::fortran
