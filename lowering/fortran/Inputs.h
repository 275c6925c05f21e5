// What Flang seeks and reads for one source, and what its locations call those files.
#pragma once

#include "abi/FrontEndReport.h"
#include "lowering/fortran/Settings.h"

#include "llvm/ADT/StringRef.h"

#include <functional>

namespace Fortran::parser {
struct Program;
}

namespace ompjit::fortran {

/// Starts the report, before Flang reads anything. `settings` must last.
void watchInputs(const Settings &settings);
void reportFact(abi::Fact fact, llvm::StringRef text = "", uint64_t number = 0);

/// From now on Flang seeks only modules, and locations hold aliases if the settings have any.
void endPrescan();
void reportModules(const Fortran::parser::Program &program);

/// `handler` is called at once, as Flang would go on with the module's names unresolved.
void onUnreadableModule(std::function<void()> handler);

} // namespace ompjit::fortran
