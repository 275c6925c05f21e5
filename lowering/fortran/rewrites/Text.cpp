#include "lowering/fortran/rewrites/Text.h"

#include "flang/Parser/openmp-utils.h"
#include "flang/Semantics/tools.h"
#include "llvm/ADT/StringExtras.h"

using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {

std::string withoutBlanks(CharBlock range) {
  std::string text = range.ToString();
  llvm::erase(text, ' ');
  return text;
}

StringRef takeOutsideBrackets(StringRef text, StringRef marks) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    if (depth == 0 && marks.contains(letter))
      return text.take_front(at);
    if (letter == '"' || letter == '\'')
      at = std::min(text.find(letter, at + 1), text.size());
    depth += StringRef("([{").contains(letter) - StringRef(")]}").contains(letter);
  }
  return text;
}

llvm::SmallVector<StringRef> splitOutsideBrackets(StringRef text, StringRef marks) {
  llvm::SmallVector<StringRef> parts;
  for (;;) {
    StringRef part = takeOutsideBrackets(text, marks);
    parts.push_back(part.trim());
    if (part.size() == text.size())
      return parts;
    text = text.drop_front(part.size() + 1);
  }
}

StringRef argumentsOf(StringRef text) {
  return text.contains('(') ? text.slice(text.find('(') + 1, text.rfind(')')).trim() : "";
}

std::vector<CharBlock> identifiersIn(CharBlock range) {
  auto isInWord = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  std::vector<CharBlock> words;
  for (StringRef rest = textOf(range); !(rest = rest.drop_until(isInWord)).empty();) {
    StringRef word = rest.take_while(isInWord);
    StringRef before = StringRef(range.begin(), word.begin() - range.begin()).rtrim();
    rest = rest.drop_front(word.size());
    bool isKeyword = (before.ends_with("(") || before.ends_with(",")) &&
                     rest.ltrim().starts_with("=") && !rest.ltrim().starts_with("==");
    if (llvm::isAlpha(word.front()) && !before.ends_with("%") && !isKeyword)
      words.push_back(rangeOf(word));
  }
  return words;
}

CharBlock extentOf(const Construct &construct, const Edits &edits) {
  CharBlock source = construct.begin->source;
  if (construct.end)
    source = construct.end->source;
  else if (const auto *loop = std::get_if<parser::OpenMPLoopConstruct>(&construct.node->u))
    source = loop->source;
  else if (const auto *block = std::get_if<parser::OmpBlockConstruct>(&construct.node->u))
    source = block->source;
  return {edits.lineOf(construct.begin->source.begin()).begin(), textOf(source).rtrim().end()};
}

CharBlock bodyOf(const Construct &construct, const Edits &edits) {
  const char *end = extentOf(construct, edits).end();
  return {std::min(edits.lineOf(construct.begin->source.begin()).end(), end), end};
}

std::optional<CharBlock> bodyOf(const parser::DoConstruct &loop) {
  const auto &start = std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.t);
  const auto &end = std::get<parser::Statement<parser::EndDoStmt>>(loop.t);
  if (end.label || !textOf(end.source).ltrim().starts_with("end"))
    return std::nullopt;
  return CharBlock(start.source.end(), end.source.begin());
}

std::vector<CharBlock> usesOf(const Symbol &variable, CharBlock range, const Outline &outline) {
  std::vector<CharBlock> uses;
  for (const parser::Name *name : outline.names)
    if (name->symbol && range.Contains(name->source) &&
        &name->symbol->GetUltimate() == &variable.GetUltimate())
      uses.push_back(name->source);
  return uses;
}

void renameVariable(const parser::Name &variable, const std::string &name, CharBlock range,
                    const Outline &outline, Edits &edits) {
  for (CharBlock use : usesOf(*variable.symbol, range, outline))
    edits.replace(use, name);
  for (const Construct &construct : outline.constructs)
    if (range.Contains(construct.begin->source))
      for (const parser::OmpClause &clause : construct.clauses())
        for (CharBlock word : identifiersIn(rangeOf(textOf(clause.source).split('(').second)))
          if (word == variable.source)
            edits.replace(word, name);
}

std::optional<std::string> declareLike(const parser::Name &model, const std::string &name) {
  const Symbol *variable = model.symbol ? &model.symbol->GetUltimate() : nullptr;
  if (!variable || !variable->GetType() || variable->GetType()->IsPolymorphic() ||
      semantics::IsAllocatableOrPointer(*variable))
    return std::nullopt;
  std::string original = model.ToString(), line = variable->GetType()->AsFortran();
  if (const semantics::DerivedTypeSpec *record = variable->GetType()->AsDerived())
    line = "type(" + record->name().ToString() + ")";
  else if (variable->GetType()->category() == semantics::DeclTypeSpec::Character)
    line = "character(" + original + "%len," + original + "%kind)";
  line += variable->attrs().test(semantics::Attr::TARGET) ? ",target::" : "::";
  line += name;
  for (int dimension = 1; dimension <= variable->Rank(); ++dimension) {
    std::string arguments = "(" + original + "," + std::to_string(dimension) + ")";
    line += (dimension == 1 ? "(lbound" : ",lbound") + arguments + ":ubound" + arguments;
  }
  return StringRef(line).lower() + (variable->Rank() ? ")\n" : "\n");
}

void declareAround(const Construct &construct, const std::string &lines, Edits &edits) {
  if (construct.parent)
    return declareAround(*construct.parent, lines, edits);
  CharBlock extent = extentOf(construct, edits);
  edits.insert(extent.begin(), "block\n" + lines);
  edits.insert(extent.end(), "\nend block");
}

std::vector<const parser::Designator *> itemsOf(const parser::OmpClause &clause) {
  std::vector<const parser::Designator *> items;
  if (const parser::OmpObjectList *objects = parser::omp::GetOmpObjectList(clause))
    for (const parser::OmpObject &object : objects->v)
      if (const auto *item = std::get_if<parser::Designator>(&object.u))
        items.push_back(item);
  return items;
}

bool listsCommonBlockOf(const parser::OmpClause &clause, const Symbol &variable) {
  const Symbol *common = semantics::FindCommonBlockContaining(variable);
  return common &&
         StringRef(withoutBlanks(clause.source)).contains("/" + common->name().ToString() + "/");
}

StringRef modifiersOf(const parser::OmpClause &clause) {
  auto parts = splitOutsideBrackets(argumentsOf(textOf(clause.source)), ":");
  return parts.size() > 1 ? parts.front() : "";
}

StringRef afterModifiers(const parser::OmpClause &clause) {
  return splitOutsideBrackets(argumentsOf(textOf(clause.source)), ":").back();
}

} // namespace ompjit::fortran
