#include "engine/flang/TypeTables.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using llvm::StringRef;

namespace ompjit::engine {
namespace {

/// A type's scope and name. Only Flang's marks are in upper case: the type "_QMaFbTgridK8" has the
/// table "_QMaFbE.dt.grid.8".
using TypeName = std::pair<StringRef, StringRef>;

std::set<TypeName> symbolsOf(StringRef mlir, StringRef op, StringRef separator) {
  std::set<TypeName> names;
  while (!(mlir = mlir.split(op).second).empty())
    if (TypeName name = mlir.split("sym_name = \"").second.split('"').first.rsplit(separator);
        !name.second.empty())
      names.insert(name);
  return names;
}

} // namespace

bool areTypeTablesAmong(StringRef mlir, llvm::function_ref<bool(const std::string &)> isOurs) {
  std::set<TypeName> tables = symbolsOf(mlir, "\"fir.global\"", "E.dt.");
  auto isProvided = [&](const TypeName &type) {
    auto [module, name] = type;
    if (name.contains('K') || name.contains('.'))
      return false;
    if (!module.consume_front("_QM") || llvm::any_of(module, llvm::isUpper))
      return tables.contains(type);
    return module == "__fortran_builtins" || module == "__fortran_type_info" ||
           isOurs(module.str() + ".mod");
  };
  return llvm::all_of(tables, isProvided) &&
         llvm::all_of(symbolsOf(mlir, "\"fir.type_info\"", "T"), isProvided);
}

} // namespace ompjit::engine
