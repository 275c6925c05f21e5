// One source file on its way through Flang's parser and semantic analysis.
#pragma once

#include "lowering/fortran/Edits.h"
#include "lowering/fortran/Settings.h"

#include "flang/Parser/parsing.h"
#include "flang/Semantics/runtime-type-info.h"
#include "flang/Semantics/semantics.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::fortran {

class Unit {
public:
  explicit Unit(const Settings &settings);

  /// Parses the file, and reports its modules. If that fails, the errors have been printed.
  bool read();
  /// Then rewrites and analyses it, and fails in the same way.
  bool analyse();

  /// As it is after the rewrites.
  std::string text() const { return parsing.cooked().AsCharBlock().ToString(); }
  Fortran::parser::Program &tree() { return parsing.parseTree().value(); }

  const Settings &settings;
  const std::unique_ptr<llvm::TargetMachine> machine;
  Fortran::parser::Options options;
  Fortran::parser::AllSources sources;
  Fortran::parser::AllCookedSources texts{sources};
  Fortran::common::IntrinsicTypeDefaultKinds kinds;
  Fortran::common::LangOptions language;
  std::unique_ptr<Fortran::semantics::SemanticsContext> semantics;

private:
  bool parse();
  void replaceText(Edits &edits);
  bool reparse(Edits &edits);
  bool dropEndlessPadding();
  bool rewriteSyntax();
  bool rewriteWithTypes();
  bool rewriteConcurrentLoops();
  void runSemantics();
  /// Prints the messages and forgets them. Gives false if one was an error.
  bool report(Fortran::parser::Messages &messages);

  Fortran::parser::Parsing parsing{texts};
  Fortran::semantics::RuntimeDerivedTypeTables typeTables; ///< Owns the names of their symbols.
  /// `texts` knows each version of the text by its address, which must not be used again.
  std::list<Fortran::parser::CookedSource> earlierTexts;
};

} // namespace ompjit::fortran
