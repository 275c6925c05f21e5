// Respells the directives that Flang cannot parse, before it tries.
//
//   parallel loop          =>  parallel do bind(parallel)    Combined.cpp splits that.
//   begin metadirective    =>  assume                        Metadirectives.cpp knows its clauses.
//   uses_allocators(omp_*) =>  nothing                       A kernel has one kind of memory.
//   nowait(x) on target    =>  nothing                       A task may always run at once.
//   weak on atomic         =>  nothing                       It only permits a false failure.

#include "lowering/fortran/rewrites/Directives.h"

#include "llvm/ADT/StringExtras.h"

namespace ompjit::fortran {
namespace {

/// Takes `words` from the front of `text` and gives their range, which is empty if they are not
/// there. Blanks between the words of a directive are optional.
CharBlock consume(StringRef &text, llvm::ArrayRef<StringRef> words) {
  StringRef rest = text.ltrim();
  const char *start = rest.begin();
  for (StringRef word : words) {
    rest = rest.ltrim();
    if (!rest.consume_front(word))
      return {};
  }
  text = rest;
  return {start, rest.begin()};
}

/// Each clause with its arguments. The words of a combined directive count as clauses.
llvm::SmallVector<StringRef> splitClauses(StringRef text) {
  llvm::SmallVector<StringRef> clauses;
  while (!(text = text.ltrim(" ,")).empty()) {
    size_t end = std::min(text.find_first_of(" ,("), text.size());
    if (StringRef rest = text.substr(end).ltrim(); rest.consume_front("("))
      end = takeOutsideBrackets(rest, ")").end() - text.begin() + 1;
    clauses.push_back(text.take_front(end));
    text = text.substr(end);
  }
  return clauses;
}

bool isNeedlessOnTarget(StringRef clause) {
  StringRef name = clause.split('(').first.trim(), arguments = argumentsOf(clause);
  if (name == "nowait")
    return !arguments.empty();
  return name == "uses_allocators" &&
         llvm::all_of(splitOutsideBrackets(arguments, ","), [](StringRef allocator) {
           return allocator.starts_with("omp_") && allocator.ends_with("_alloc");
         });
}

void dropClauses(StringRef text, llvm::function_ref<bool(StringRef)> isNeedless, Edits &edits) {
  llvm::SmallVector<StringRef> clauses = splitClauses(text);
  if (llvm::none_of(clauses, isNeedless))
    return;
  std::string kept;
  for (StringRef clause : clauses)
    if (!isNeedless(clause))
      kept += " " + clause.str();
  edits.replace(rangeOf(text), kept);
}

void respell(StringRef line, Edits &edits) {
  bool isEnd = !consume(line, {"end"}).empty();
  if (CharBlock name = consume(line, {"parallel", "loop"}); !name.empty()) {
    bool isBound = llvm::any_of(splitClauses(line),
                                [](StringRef clause) { return clause.starts_with("bind"); });
    return edits.replace(name, isEnd || isBound ? "parallel do" : "parallel do bind(parallel) ");
  }
  if (CharBlock name = consume(line, {isEnd ? "" : "begin", "metadirective"}); !name.empty()) {
    // The statement keeps a BLOCK that follows from being taken for the whole region.
    if (!isEnd)
      edits.insert(line.end(), "\ncontinue");
    return edits.replace(name, "assume");
  }
  if (!consume(line, {"target"}).empty())
    dropClauses(line, isNeedlessOnTarget, edits);
  else if (!consume(line, {"atomic"}).empty())
    dropClauses(line, [](StringRef clause) { return clause == "weak"; }, edits);
}

} // namespace

void respellDirectives(CharBlock text, Edits &edits) {
  for (StringRef line : llvm::split(textOf(text), '\n'))
    if (!consume(line, {"!$omp"}).empty())
      respell(line, edits);
}

} // namespace ompjit::fortran
