// The forms of `target update` that Flang refuses, or lowers to invalid maps.

#include "lowering/fortran/rewrites/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm::omp;
using Fortran::common::Indirection;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

bool isMotion(const parser::OmpClause &clause) {
  return clause.Id() == OMPC_to || clause.Id() == OMPC_from;
}

/// What a designator is made of, from right to left.
struct Parts {
  explicit Parts(const parser::Designator &item) {
    for (const auto *part = std::get_if<parser::DataRef>(&item.u); part;) {
      if (const auto *member = std::get_if<Indirection<parser::StructureComponent>>(&part->u)) {
        components.push_back(member->value().component.source);
        part = &member->value().base;
      } else if (const auto *element = std::get_if<Indirection<parser::ArrayElement>>(&part->u)) {
        for (const parser::SectionSubscript &subscript : element->value().subscripts)
          if (const auto *triplet = std::get_if<parser::SubscriptTriplet>(&subscript.u))
            if (const auto &stride = std::get<2>(triplet->t))
              strides.push_back(stride->thing.thing.value().source);
        part = &element->value().base;
      } else {
        part = nullptr;
      }
    }
  }
  std::vector<CharBlock> components, strides;
};

/// Lines that go before and after a directive.
struct Loops {
  std::string start, end;
};

void addLoop(const parser::OmpIteratorSpecifier &iterator, Loops &loops) {
  auto [declaration, range] = textOf(iterator.source).split('=');
  // The type may hold an `=` of its own.
  if (size_t colons = textOf(iterator.source).find("::"); colons != StringRef::npos) {
    range = textOf(iterator.source).drop_front(colons).split('=').second;
    declaration = textOf(iterator.source).drop_back(range.size() + 1);
  }
  std::vector<std::string> bounds;
  const auto &[first, last, step] = std::get<parser::SubscriptTriplet>(iterator.t).t;
  for (const auto *bound : {&first, &last, &step})
    if (*bound)
      bounds.push_back((*bound)->thing.thing.value().source.ToString());
  bool hasType = declaration.contains("::");
  // A BLOCK straight after a directive would end that directive's region.
  loops.start += "continue\nblock\n" + std::string(hasType ? "" : "integer::") + declaration.str() +
                 "\ndo " + (hasType ? declaration.split("::").second : declaration).str() + "=" +
                 llvm::join(bounds, ",") + "\n";
  loops.end += "end do\nend block\n";
}

/// The lines that do what the clause does, or none if Flang can take the clause as it is.
template <typename Motion>
std::string separate(const Motion &motion, const parser::OmpClause &clause,
                     const std::string &otherClauses) {
  Loops loops;
  std::string modifiers;
  bool hasMapper = false;
  if (const auto &list = std::get<0>(motion.t))
    for (const auto &modifier : *list) {
      hasMapper |= std::holds_alternative<parser::OmpMapper>(modifier.u);
      if (const auto *iterators = std::get_if<parser::OmpIterator>(&modifier.u))
        for (const parser::OmpIteratorSpecifier &iterator : iterators->v)
          addLoop(iterator, loops);
      else
        modifiers += modifier.source.ToString() + ",";
    }
  if (!hasMapper && loops.start.empty())
    return "";
  bool isTo = clause.Id() == OMPC_to;
  std::string directive = isTo ? "update to(" : "update from(";
  if (hasMapper)
    directive = isTo ? "enter data map(close,ompx_hold," + modifiers + "to:"
                     : "exit data map(close,ompx_hold," + modifiers + "from:";
  else if (!modifiers.empty())
    directive += StringRef(modifiers).drop_back().str() + ":";
  StringRef items = textOf({modifiersOf(clause).end(), clause.source.end()}).split(':').second;
  return loops.start + "!$omp target " + directive + items.str() + otherClauses + "\n" + loops.end;
}

} // namespace

//   update to(iterator(k = 1:n): a(k)%v)    =>    do k = 1, n; update to(a(k)%v)
//   update from(mapper(m): x)               =>    exit data map(close, ompx_hold, mapper(m), from:
//   x)
//
// Flang finds a mapper only for a `map` clause. `restoreUpdates` knows the second form by its
// modifiers, which have no meaning on such a directive, and makes an update of it again.
void separateMotionClauses(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (construct.id() != OMPD_target_update)
      continue;
    std::string otherClauses, plainClauses, lines;
    for (const parser::OmpClause &clause : construct.clauses())
      if (!isMotion(clause))
        otherClauses += " " + clause.source.ToString();
    for (const parser::OmpClause &clause : construct.clauses()) {
      std::string own;
      if (const auto *to = std::get_if<parser::OmpClause::To>(&clause.u))
        own = separate(to->v, clause, otherClauses);
      else if (const auto *from = std::get_if<parser::OmpClause::From>(&clause.u))
        own = separate(from->v, clause, otherClauses);
      lines += own;
      if (own.empty() && isMotion(clause))
        plainClauses += " " + clause.source.ToString();
    }
    if (lines.empty())
      continue;
    if (!plainClauses.empty())
      lines += "!$omp target update" + plainClauses + otherClauses + "\n";
    edits.replace(edits.lineOf(construct.begin->source.begin()), lines);
  }
}

//   update to(v(1:n:2))       =>    associate(item_1 => v(1:n:2)); update to(item_1)
//   update to(q%c(2)%f)       =>    associate(item_1 => q%c(2));   update to(item_1%f)
//   map(v(1:n:1))             =>    map(v(1:n))
//
// An update goes by address, and the new name has the same storage, with its strides.
void nameUpdatedItems(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    std::vector<std::string> associations;
    for (const parser::OmpClause &clause : construct.clauses()) {
      bool isUpdate = construct.id() == OMPD_target_update && isMotion(clause);
      if (!isUpdate && clause.Id() != OMPC_map)
        continue;
      for (const parser::Designator *item : itemsOf(clause)) {
        Parts parts(*item);
        auto before = [&](CharBlock part) {
          return textOf({item->source.begin(), part.begin()}).rtrim().drop_back();
        };
        if (!isUpdate) {
          for (CharBlock stride : parts.strides)
            if (withoutBlanks(stride) == "1")
              edits.erase({before(stride).end(), stride.end()});
        } else if (!parts.strides.empty() || parts.components.size() > 1) {
          StringRef part =
              parts.strides.empty() ? before(parts.components.front()) : textOf(item->source);
          std::string name = edits.freshName("item");
          associations.push_back(name + "=>" + part.str());
          edits.replace(rangeOf(part), name);
        }
      }
    }
    if (associations.empty())
      continue;
    CharBlock line = edits.lineOf(construct.begin->source.begin());
    edits.insert(line.begin(), "associate(" + llvm::join(associations, ",") + ")\n");
    edits.insert(line.end(), "end associate\n");
  }
}

} // namespace ompjit::fortran
