#include "engine/flang/Flags.h"

#include "support/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using llvm::StringRef;

namespace ompjit::engine {
namespace {

/// A flag that gives one option of the front end a fixed value.
struct Switch {
  StringRef flag, option, value;
};

constexpr Switch switches[] = {
    {"-fdefault-integer-8", "integer-kind", "8"},
    {"-i8", "integer-kind", "8"},
    {"-i4", "integer-kind", "4"},
    {"-fdefault-real-8", "real-kind", "8"},
    {"-r8", "real-kind", "8"},
    {"-r8", "double-kind", "8"},
    {"-r4", "real-kind", "4"},
    {"-fdefault-double-8", "double-kind", "8"},
    {"-cpp", "macros", "1"},
    {"-fimplicit-none", "implicit-none", "1"},
    {"-fno-implicit-none", "implicit-none", "0"},
    {"-fbackslash", "backslash", "1"},
    {"-fno-backslash", "backslash", "0"},
    {"-fcheck=bounds", "check-bounds", "strict"},
    {"-fbounds-check", "check-bounds", "strict"},
    {"-fcheck=no-bounds", "check-bounds", "none"},
    {"-fno-bounds-check", "check-bounds", "none"},
    {"-ffast-math", "fast-math", "1"},
    {"-fno-fast-math", "fast-math", "0"},
    {"-ffp-contract=fast", "contract", "1"},
    {"-ffp-contract=off", "contract", "0"},
    {"-fconvert=native", "byte-order", "NATIVE"},
    {"-fconvert=swap", "byte-order", "SWAP"},
    {"-fconvert=big-endian", "byte-order", "BIG_ENDIAN"},
    {"-fconvert=little-endian", "byte-order", "LITTLE_ENDIAN"},
};

/// These ask for what is always so.
constexpr StringRef alwaysOn[] = {"-fopenmp", "-fPIC", "-fpic"};

/// Fixed form starts its statements in this column.
constexpr int firstColumn = 7;
constexpr int anyColumns = 1'000'000;

class Parser {
public:
  explicit Parser(bool checksBounds) {
    if (checksBounds)
      values["check-bounds"] = "lenient";
  }

  Status read(StringRef flag) {
    bool isKnown = llvm::is_contained(alwaysOn, flag);
    for (const Switch &each : switches)
      if (each.flag == flag) {
        values[each.option] = each.value;
        isKnown = true;
      }
    if (isKnown)
      return {};
    if (flag == "-ffree-form" || flag == "-ffixed-form") {
      result.form = flag == "-ffree-form" ? Language::Fortran : Language::FixedFortran;
      return {};
    }
    if (flag == "-w" || flag == "-pedantic" ||
        (flag.starts_with("-W") && flag.find_first_of(",=") == StringRef::npos)) {
      readWarning(flag);
      return {};
    }
    if (flag.starts_with("-ffixed-line-length") || flag.starts_with("-ffree-line-length"))
      return readLineLength(flag);
    if (flag.starts_with("-fconvert"))
      return makeError(ErrorKind::Input, "'", flag.str(),
                       "' must name native, swap, big-endian or little-endian");
    return makeError(ErrorKind::Input, "ompjit has no flag '", flag.str(), "'");
  }

  FortranFlags finish() {
    for (const auto &[option, value] : values)
      result.arguments.push_back(concat("--", option.str(), "=", value));
    return std::move(result);
  }

private:
  void readWarning(StringRef flag) {
    if (flag == "-w")
      result.hidesWarnings = true;
    else if (flag == "-Werror" || flag == "-Wno-error")
      result.failsOnWarnings = flag == "-Werror";
    else if (flag == "-W" || flag == "-Wextra")
      result.arguments.emplace_back("-Wall");
    else
      result.arguments.push_back(flag == "-pedantic" ? "-Wpedantic" : flag.str());
  }

  Status readLineLength(StringRef flag) {
    StringRef length = flag.split("length").second;
    int columns = 0;
    bool isValid = (length.consume_front("-") || length.consume_front("=")) &&
                   (length == "none" || llvm::to_integer(length, columns, 10));
    if (!isValid || (columns != 0 && columns < firstColumn))
      return makeError(ErrorKind::Input, "'", flag.str(),
                       "' must end in 'none' or a number of columns, at least ", firstColumn);
    // A line of free form may always be of any length.
    if (flag.starts_with("-ffixed"))
      values["columns"] = std::to_string(columns == 0 ? anyColumns : std::min(columns, anyColumns));
    return {};
  }

  FortranFlags result;
  std::map<StringRef, std::string> values;
};

} // namespace

Result<FortranFlags> parseFortranFlags(std::span<const std::string> flags, bool checksBounds) {
  Parser parser(checksBounds);
  for (const std::string &flag : flags)
    OMPJIT_TRY(parser.read(flag));
  return parser.finish();
}

} // namespace ompjit::engine
