// Reads PTX into a module: Declarations.cpp its directives and variables, Bodies.cpp its functions.
#pragma once

#include "tests/mock/ptx/Lexer.h"
#include "tests/mock/ptx/Load.h"
#include "tests/mock/ptx/Statement.h"

namespace ompjit::mock::ptx {

class Parser {
public:
  Parser(Module &module, Versions newest) : module(module), newest(newest), lexer(module.text) {}

  void parseModule();

private:
  template <typename Value>
  using ByName = std::unordered_map<std::string_view, Value>;

  struct Declaration {
    std::string_view name;
    Type type;
    Word align = 0, elements = 1;
    Word bytes() const { return elements * type.bytes(); }
  };
  /// The module, a function, or a pair of braces in one.
  struct Names {
    size_t parent = 0;
    uint32_t frameTop = 0;
    ByName<Argument> values;
    ByName<std::pair<Type, Word>> registerRanges;
    ByName<uint32_t> labels;
    ByName<std::vector<std::string_view>> labelLists;
  };
  /// An instruction whose label may be yet to come.
  struct Jump {
    size_t index, scope;
    std::string_view label;
  };

  void parseDirective(std::string_view word);
  Argument parseLiteral();
  Word parseDisplacement();
  Declaration parseDeclaration();
  Word parseInitialValue(Type type);
  void parseInitialiser(Type type, std::string &bytes);
  void parseVariable(std::string_view space, bool isExtern);
  Word placeConstant(const Declaration &variable);
  void declare(const Declaration &variable, Space space, Word address);

  void parseFunction(bool isKernel);
  std::vector<Declaration> parseParameters();
  void parseTuning();
  void parseBody();
  void parseBodyItem();
  void parseRegisters(std::string_view typeName);
  void parseInstruction(std::string_view word);
  Argument parseArgument();
  void openScope();
  Slot placeInFrame(const Declaration &variable);
  Slot placeInParameters(const Declaration &variable);
  Argument newRegister(Type type);
  Argument lookUp(std::string_view name);
  void addTargets(Instruction &jump, size_t from, std::string_view label);

  Module &module;
  const Versions newest;
  Lexer lexer;
  std::vector<Names> scopes{1}; ///< The module's, then all of the present function's.
  size_t scope = 0;
  Function *function = nullptr;
  Statement::Constants constants;
  std::vector<Jump> jumps;
};

} // namespace ompjit::mock::ptx
