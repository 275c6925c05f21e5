#include "engine/Sources.h"

#include "engine/support/Files.h"
#include "support/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <unistd.h>

using llvm::StringRef;

namespace ompjit::engine {
namespace {

/// Whether the first line that is not blank can only start MLIR. Fortran starts with a keyword and
/// no dot, a comment, or a preprocessor directive.
bool looksLikeMlir(StringRef text) {
  text = withoutByteOrderMark(text).ltrim();
  if (text.empty() || text.starts_with("ML\xEFR") || text.starts_with("//") ||
      StringRef("\"%{").contains(text.front()))
    return true;
  bool isAlias = text.consume_front("#") || text.consume_front("!");
  StringRef word = text.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  StringRef rest = text.drop_front(word.size());
  if (isAlias)
    return !word.empty() && rest.ltrim(' ').starts_with("=");
  if (word == "module") {
    rest = rest.ltrim();
    return rest.starts_with("{") || rest.starts_with("@") ||
           (rest.consume_front("attributes") && rest.ltrim().starts_with("{"));
  }
  return word.size() > 1 && rest.starts_with(".");
}

} // namespace

Result<Source> readSource(const std::string &path) {
  if (path == "-") {
    OMPJIT_ASSIGN(bytes, readAll(STDIN_FILENO, "<stdin>"));
    return Source{"<stdin>", std::move(bytes)};
  }
  OMPJIT_ASSIGN(bytes, readFile(path));
  std::error_code ignored; // A pipe cannot be read a second time.
  return Source{path, std::move(bytes), Language::Automatic,
                std::filesystem::is_regular_file(path, ignored) && !path.starts_with("/dev/")};
}

StringRef withoutByteOrderMark(StringRef bytes) {
  bytes.consume_front("\xEF\xBB\xBF");
  return bytes;
}

Language detectLanguage(const Source &source) {
  if (source.language != Language::Automatic)
    return source.language;
  std::string extension = StringRef(source.name).rsplit('.').second.lower();
  auto isAmong = [&](std::initializer_list<StringRef> extensions) {
    return llvm::is_contained(extensions, extension);
  };
  if (isAmong({"f", "for", "ftn", "f77", "fpp"}))
    return Language::FixedFortran;
  if (isAmong({"f90", "f95", "f03", "f08", "f18", "f23"}))
    return Language::Fortran;
  if (isAmong({"mlir", "mlirbc", "fir", "hlfir"}) || looksLikeMlir(source.bytes))
    return Language::Mlir;
  return Language::Fortran;
}

} // namespace ompjit::engine
