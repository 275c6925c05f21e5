// Reads a module's directives and variables.
#include "tests/mock/ptx/Parser.h"

#include <charconv>
#include <cmath>
#include <cstring>

namespace ompjit::mock::ptx {

void Parser::parseModule() try {
  if (lexer.peek() != ".version")
    fail(invalidPtx, "a module must start with '.version'");
  for (bool isExtern = false; !lexer.atEnd();) {
    std::string_view word = lexer.next();
    if (word == ".visible" || word == ".weak" || word == ".common" || word == ".extern") {
      isExtern = word == ".extern";
      continue;
    }
    if (word == ".entry" || word == ".func")
      parseFunction(word == ".entry");
    else if (word == ".global" || word == ".const" || word == ".shared")
      parseVariable(word, isExtern);
    else
      parseDirective(word);
    isExtern = false;
  }
} catch (Error &error) {
  error.text += concat(", at ", module.quote(lexer.line()));
  throw;
}

void Parser::parseDirective(std::string_view word) {
  if (word == ".version") {
    if (std::lround(10 * std::bit_cast<double>(parseLiteral().value)) > newest.isa)
      fail(unsupportedPtxVersion, "the driver reads PTX up to ", newest.isa / 10, '.',
           newest.isa % 10);
  } else if (word == ".target") {
    std::string_view target = lexer.next();
    if (!target.starts_with("sm_") || std::strtol(&target[3], nullptr, 10) > newest.capability)
      fail(invalidPtx, "the GPU is sm_", newest.capability);
    lexer.skipLine();
  } else if (word == ".address_size") {
    lexer.expect("64");
  } else if (word == ".file" || word == ".loc") {
    lexer.skipLine();
  } else if (word == ".pragma") {
    lexer.skipPast(";");
  } else if (word == ".section") {
    lexer.skipPast("}");
  } else {
    failUnknown(word);
  }
}

Argument Parser::parseLiteral() {
  bool negative = lexer.accept("-");
  std::string_view word = lexer.next();
  int form = word.size() > 2 && word[0] == '0' ? std::tolower(word[1]) : 0;
  Argument literal{form == 'f'   ? Argument::Single
                   : form == 'd' ? Argument::Double
                                 : Argument::Integer};
  if (word.find('.') != std::string_view::npos) {
    literal = {.kind = Argument::Double,
               .value = std::bit_cast<Word>(std::strtod(word.begin(), nullptr))};
  } else {
    bool isHex = form == 'x' || form == 'f' || form == 'd';
    int base = isHex ? 16 : form == 'b' ? 2 : word.starts_with('0') ? 8 : 10;
    const char *start = word.begin() + (base == 16 || base == 2 ? 2 : 0);
    const char *end = word.end() - word.ends_with('U');
    if (word.empty() || std::from_chars(start, end, literal.value, base).ptr != end)
      fail(invalidPtx, "'", word, "' is not a number");
  }
  if (negative && literal.kind == Argument::Integer)
    literal.value = -literal.value;
  else if (negative)
    literal.value ^= Word(1) << (literal.kind == Argument::Single ? 31 : 63);
  return literal;
}

Word Parser::parseDisplacement() {
  return lexer.accept("+") || lexer.peek() == "-" ? parseLiteral().value : 0;
}

Parser::Declaration Parser::parseDeclaration() {
  Declaration result;
  while (lexer.peek().starts_with('.')) {
    std::string_view word = lexer.next();
    if (word.ends_with(".align")) { // After the type, it is a pointee's alignment.
      Word align = parseLiteral().value;
      result.align = result.type.bits ? result.align : align;
    } else if (std::optional<Type> type = typeNamed(word.substr(1))) {
      result.type = *type;
    } else if (word == ".v2" || word == ".v4") {
      result.elements = word[2] - '0';
    } else if (!word.starts_with(".ptr") && word != ".global" && word != ".shared" &&
               word != ".const" && word != ".local") {
      failUnknown(word);
    }
  }
  result.align = std::max<Word>({result.align, result.bytes(), 1});
  result.name = lexer.next();
  for (; lexer.accept("["); lexer.expect("]"))
    result.elements *= lexer.atNumber() ? parseLiteral().value : 0;
  return result;
}

/// A number, an address, or bytes of one as in `0xFF00(generic(x)+4)`.
Word Parser::parseInitialValue(Type type) {
  if (lexer.atNumber() || lexer.peek() == "-") {
    Word value = literalAs(parseLiteral(), type);
    if (!lexer.accept("("))
      return value;
    Word whole = parseInitialValue(addressType);
    lexer.expect(")");
    return (whole & value) >> std::countr_zero(value);
  }
  bool generic = lexer.accept("generic") && lexer.accept("(");
  Argument symbol = lookUp(lexer.next());
  if (generic)
    lexer.expect(")");
  if (symbol.kind == Argument::Callee) {
    symbol.function->isAddressTaken = true;
    return symbol.function->address;
  }
  if (symbol.space != Space::Global && symbol.space != Space::Const)
    fail(invalidPtx, "an initialiser can name only global and constant variables");
  return symbol.value + parseDisplacement() +
         (generic && symbol.space == Space::Const ? module.constBank : 0);
}

void Parser::parseInitialiser(Type type, std::string &bytes) {
  if (!lexer.accept("{")) {
    Word value = parseInitialValue(type);
    bytes.append(reinterpret_cast<char *>(&value), std::min<size_t>(type.bytes(), sizeof value));
    return;
  }
  do
    parseInitialiser(type, bytes);
  while (lexer.accept(","));
  lexer.expect("}");
}

void Parser::declare(const Declaration &variable, Space space, Word address) {
  scopes[scope].values[variable.name] = {.kind = Argument::Variable,
                                         .value = address,
                                         .bytes = uint32_t(variable.bytes()),
                                         .space = space};
}

/// Returns its generic address.
Word Parser::placeConstant(const Declaration &variable) {
  if (!module.constBank)
    module.constBank = module.allocate(constBankBytes);
  Word at = alignUp(module.constBytes, variable.align);
  if (at + variable.bytes() > constBankBytes)
    fail(invalidPtx, "more than 64 KB of constant data");
  module.constBytes = at + variable.bytes();
  declare(variable, Space::Const, at);
  return module.constBank + at;
}

void Parser::parseVariable(std::string_view space, bool isExtern) {
  Declaration variable = parseDeclaration();
  if (space == ".shared") {
    constexpr uint32_t gap = 64; // It catches overruns.
    Word at = isExtern ? dynamicSharedStart : alignUp(module.sharedEnd, variable.align);
    module.sharedEnd = isExtern ? module.sharedEnd : at + variable.bytes() + gap;
    declare(variable, Space::Shared, at);
    return lexer.expect(";");
  }
  if (isExtern)
    fail(invalidPtx, "unresolved extern variable '", variable.name, "'");
  if (!variable.elements)
    fail(invalidPtx, "'", variable.name, "' has no size");
  Word address = space == ".const" ? placeConstant(variable) : module.allocate(variable.bytes());
  if (space == ".global")
    declare(variable, Space::Global, address);
  module.variables[std::string(variable.name)] = {address, variable.bytes()};
  std::string bytes;
  if (lexer.accept("="))
    parseInitialiser(variable.type, bytes);
  bytes.resize(variable.bytes());
  std::ranges::copy(bytes, memory().bytesAt(address, bytes.size()));
  lexer.expect(";");
}

} // namespace ompjit::mock::ptx
