// Reads a module's functions.
#include "tests/mock/ptx/Layout.h"
#include "tests/mock/ptx/Parser.h"

#include <utility>

namespace ompjit::mock::ptx {

void Parser::parseFunction(bool isKernel) {
  std::vector<Declaration> results = parseParameters();
  std::string_view name = lexer.next();
  std::vector<Declaration> parameters = parseParameters();
  std::unique_ptr<Function> &known = module.functions[std::string(name)];
  if (!known) {
    known = std::make_unique<Function>(name, module, isKernel);
    scopes[0].values[name] = {.kind = Argument::Callee, .function = known.get()};
  }
  function = known.get();
  parseTuning();
  if (lexer.accept(";"))
    return;
  if (std::exchange(function->isDefined, true))
    fail(invalidPtx, "'", name, "' is defined twice");

  openScope();
  for (const Declaration &result : results)
    function->results.push_back(placeInFrame(result));
  for (const Declaration &parameter : parameters)
    function->parameters.push_back(isKernel ? placeInParameters(parameter)
                                            : placeInFrame(parameter));
  parseBody();
}

std::vector<Parser::Declaration> Parser::parseParameters() {
  std::vector<Declaration> list;
  if (lexer.accept("("))
    for (; !lexer.accept(")"); lexer.accept(",")) {
      lexer.expect(".param");
      list.push_back(parseDeclaration());
    }
  return list;
}

/// The directives between a function's parameters and its body.
void Parser::parseTuning() {
  auto parseSizes = [&] {
    Dim3 size{uint32_t(parseLiteral().value)};
    for (uint32_t *next : {&size.y, &size.z})
      if (lexer.accept(","))
        *next = parseLiteral().value;
    return size;
  };
  while (lexer.peek().starts_with('.')) {
    std::string_view word = lexer.next();
    if (word == ".maxntid")
      function->maxThreads = parseSizes();
    else if (word == ".reqntid")
      function->requiredThreads = parseSizes();
    else if (word == ".minnctapersm" || word == ".maxnreg" || word == ".maxclusterrank")
      parseLiteral();
    else if (word != ".noreturn")
      parseDirective(word);
  }
}

void Parser::parseBody() {
  lexer.expect("{");
  while (scope)
    parseBodyItem();
  Statement last("ret", lexer.line(), *function, constants);
  function->code.push_back(last.decode());
  for (const Jump &jump : std::exchange(jumps, {}))
    addTargets(function->code[jump.index], jump.scope, jump.label);
  function->code = layOut(function->code);
  scopes.resize(1);
  constants.clear();
}

void Parser::parseBodyItem() {
  std::string_view word = lexer.next();
  if (word == "{") {
    openScope();
  } else if (word == "}") {
    scope = scopes[scope].parent;
  } else if (word.starts_with(".reg")) {
    parseRegisters(word.size() > 4 ? word.substr(4) : lexer.next());
  } else if (word == ".local" || word == ".param") {
    Slot slot = placeInFrame(parseDeclaration());
    function->localBytes += word == ".local" ? slot.bytes : 0;
    lexer.expect(";");
  } else if (word == ".shared" || word == ".global" || word == ".const") {
    parseVariable(word, false);
  } else if (word.empty() || word[0] == '.') {
    parseDirective(word);
  } else if (!lexer.accept(":")) {
    parseInstruction(word);
  } else if (lexer.accept(".callprototype") || lexer.accept(".calltargets")) {
    lexer.skipPast(";");
  } else if (lexer.accept(".branchtargets")) {
    for (; !lexer.atEnd() && !lexer.accept(";"); lexer.accept(","))
      scopes[scope].labelLists[word].push_back(lexer.next());
  } else {
    scopes[scope].labels[word] = function->code.size();
  }
}

void Parser::parseRegisters(std::string_view typeName) {
  std::optional<Type> type = typeNamed(typeName.substr(!typeName.empty()));
  if (!type)
    failUnknown(typeName);
  do {
    std::string_view name = lexer.next();
    if (lexer.accept("<")) {
      scopes[scope].registerRanges[name] = {*type, parseLiteral().value};
      lexer.expect(">");
    } else {
      scopes[scope].values[name] = newRegister(*type);
    }
  } while (lexer.accept(","));
  lexer.expect(";");
}

void Parser::parseInstruction(std::string_view word) {
  std::optional<Argument> guard;
  if (word == "@") {
    guard = parseArgument();
    word = lexer.next();
  }
  Statement statement(word, lexer.line(), *function, constants);
  if (guard) {
    statement.out.guarded = true;
    statement.out.guard = statement.operand(*guard, predicateType);
  }
  for (; !lexer.atEnd() && !lexer.accept(";"); lexer.accept(","))
    statement.arguments.push_back(parseArgument());
  function->code.push_back(statement.decode());
  if (!statement.label.empty())
    jumps.push_back({function->code.size() - 1, scope, statement.label});
}

Argument Parser::parseArgument() {
  if (lexer.atNumber() || lexer.peek() == "-")
    return parseLiteral();
  std::string_view word = lexer.next();
  if (word == "_")
    return {Argument::Register, sink};
  if (word == "WARP_SZ")
    return {.kind = Argument::Integer, .value = warpLanes};
  if (word == "!") {
    Argument predicate = parseArgument();
    predicate.operand.negated = true;
    return predicate;
  }
  if (word == "[") {
    Argument address{.kind = Argument::Address, .parts = {parseArgument()}};
    address.value = parseDisplacement();
    lexer.expect("]");
    return address;
  }
  if (word == "{" || word == "(") {
    Argument list{word == "{" ? Argument::Vector : Argument::List};
    for (; !lexer.atEnd() && !lexer.accept(word == "{" ? "}" : ")"); lexer.accept(","))
      list.parts.push_back(parseArgument());
    return list;
  }
  Argument named = lookUp(word);
  if (named.space == Space::Shared && named.value != dynamicSharedStart)
    function->shared.insert({uint32_t(named.value), named.bytes});
  if (named.kind == Argument::Variable)
    named.value += parseDisplacement();
  if (lexer.accept("|"))
    return {.kind = Argument::Vector, .parts = {named, parseArgument()}};
  return named;
}

void Parser::openScope() {
  scopes.push_back({scope, scopes[scope].frameTop});
  scope = scopes.size() - 1;
}

Slot Parser::placeInFrame(const Declaration &variable) {
  Slot slot{uint32_t(alignUp(scopes[scope].frameTop, variable.align)), uint32_t(variable.bytes())};
  scopes[scope].frameTop = slot.offset + slot.bytes;
  function->frameBytes = std::max(function->frameBytes, scopes[scope].frameTop);
  function->frameAlign = std::max<uint32_t>(function->frameAlign, variable.align);
  declare(variable, Space::Local, slot.offset);
  return slot;
}

Slot Parser::placeInParameters(const Declaration &variable) {
  Slot last = function->parameters.empty() ? Slot() : function->parameters.back();
  Slot slot{uint32_t(alignUp(last.offset + last.bytes, variable.align)),
            uint32_t(variable.bytes())};
  declare(variable, Space::Param, paramStart + slot.offset);
  return slot;
}

Argument Parser::newRegister(Type type) {
  Operand operand{.row = function->rows, .bits = uint8_t(type.bits << type.paired)};
  function->rows += type.bits == 128 ? 2 : 1;
  return {Argument::Register, operand};
}

/// A register of a range gets its row when it is first named.
Argument Parser::lookUp(std::string_view name) {
  std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (size_t at = scope;; at = scopes[at].parent) {
    Names &here = scopes[at];
    if (auto found = here.values.find(name); found != here.values.end())
      return found->second;
    if (auto range = here.registerRanges.find(stem);
        range != here.registerRanges.end() && stem != name &&
        std::strtoull(stem.end(), nullptr, 10) < range->second.second)
      return here.values[name] = newRegister(range->second.first);
    if (at == 0)
      return {.name = name};
  }
}

void Parser::addTargets(Instruction &jump, size_t from, std::string_view label) {
  for (size_t at = from; at; at = scopes[at].parent) {
    if (auto found = scopes[at].labels.find(label); found != scopes[at].labels.end())
      return jump.targets.push_back(found->second);
    if (auto list = scopes[at].labelLists.find(label); list != scopes[at].labelLists.end()) {
      for (std::string_view each : list->second)
        addTargets(jump, from, each);
      return;
    }
  }
  fail(invalidPtx, "'", label, "' is not a label of ", function->name);
}

} // namespace ompjit::mock::ptx
