#include "lowering/fortran/TypeTables.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <set>

using llvm::StringRef;

namespace ompjit::fortran {
namespace {

/// A type's scope and name. Only Flang's marks are in upper case: the type "_QMaFbTgridK8" has the
/// table "_QMaFbE.dt.grid.8".
using TypeName = std::pair<StringRef, StringRef>;

std::set<TypeName> symbolsOf(mlir::ModuleOp module, StringRef kind, StringRef separator) {
  std::set<TypeName> names;
  for (mlir::Operation &op : module.getOps())
    if (op.getName().getStringRef() == kind)
      if (TypeName name = mlir::SymbolTable::getSymbolName(&op).getValue().rsplit(separator);
          !name.second.empty())
        names.insert(name);
  return names;
}

} // namespace

bool hasAllTypeTables(mlir::ModuleOp module) {
  std::set<TypeName> tables = symbolsOf(module, "fir.global", "E.dt.");
  auto isProvided = [&](const TypeName &type) {
    auto [scope, name] = type;
    if (name.contains('K') || name.contains('.'))
      return false;
    if (!scope.consume_front("_QM") || llvm::any_of(scope, llvm::isUpper))
      return tables.count(type) != 0;
    return scope == "__fortran_builtins" || scope == "__fortran_type_info" ||
           llvm::sys::fs::exists(scope + ".mod");
  };
  return llvm::all_of(tables, isProvided) &&
         llvm::all_of(symbolsOf(module, "fir.type_info", "T"), isProvided);
}

} // namespace ompjit::fortran
