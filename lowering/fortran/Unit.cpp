#include "lowering/fortran/Unit.h"

#include "lowering/fortran/Inputs.h"
#include "lowering/fortran/Quad.h"
#include "lowering/fortran/Rewrites.h"
#include "lowering/fortran/Warnings.h"
#include "lowering/fortran/rewrites/UnusedConstants.h"
#include "lowering/fortran/rewrites/concurrent/Concurrent.h"

#include "flang/Frontend/TargetOptions.h"
#include "flang/Support/Flags.h"
#include "flang/Support/OpenMP-features.h"
#include "flang/Support/Version.h"
#include "flang/Tools/TargetSetup.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace Fortran;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

std::unique_ptr<llvm::TargetMachine> createMachine() {
  llvm::InitializeNativeTarget();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  return std::unique_ptr<llvm::TargetMachine>(llvm::TargetRegistry::lookupTarget(triple, problem)
                                                  ->createTargetMachine(triple, "", "", {}, {}));
}

/// As with other compilers, a file has predefined macros only if it asks for the preprocessor.
bool wantsMacros(const Settings &settings) {
  StringRef extension = llvm::sys::path::extension(settings.path);
  return settings.hasMacros || !settings.definitions.empty() || extension.starts_with(".F") ||
         extension == ".fpp";
}

std::vector<parser::Options::Predefinition> macrosOf(const Settings &settings) {
  std::vector<parser::Options::Predefinition> macros{
      {"__flang__", "1"},
      {"__flang_major__", std::to_string(LLVM_VERSION_MAJOR)},
      {"__flang_minor__", std::to_string(LLVM_VERSION_MINOR)},
      {"__flang_patchlevel__", std::to_string(LLVM_VERSION_PATCH)},
      {"__linux__", "1"},
      {"__x86_64", "1"},
      {"__x86_64__", "1"}};
  common::setOpenMPMacro(settings.openmpVersion, macros);
  for (StringRef definition : settings.definitions) {
    auto [name, value] = definition.split('=');
    macros.emplace_back(name, definition.contains('=') ? value.split('\n').first.str() : "1");
  }
  return macros;
}

parser::Options optionsOf(const Settings &settings) {
  parser::Options options;
  options.isFixedForm = settings.isFixedForm;
  options.features.Enable(common::LanguageFeature::OpenMP);
  options.fixedFormColumns = settings.fixedFormColumns;
  options.features.Enable(common::LanguageFeature::ImplicitNoneTypeAlways, settings.isImplicitNone);
  options.features.Enable(common::LanguageFeature::BackslashEscapes, settings.hasBackslashEscapes);
  chooseWarnings(settings, options.features);
  options.searchDirectories = {"."};
  llvm::append_range(options.searchDirectories, settings.includeFolders);
  options.searchDirectories.push_back(settings.intrinsicFolder);
  options.intrinsicModuleDirectories = {settings.intrinsicFolder};
  if (wantsMacros(settings))
    options.predefinitions = macrosOf(settings);
  return options;
}

/// The prescanner takes these directives for comments.
void warnOfOpenacc(const Settings &settings) {
  auto file = llvm::MemoryBuffer::getFile(settings.path);
  if (!file)
    return;
  for (llvm::line_iterator line(**file); !line.is_at_end(); ++line) {
    StringRef text = line->ltrim();
    bool isComment =
        text.starts_with("!") || (settings.isFixedForm && StringRef("cC*").contains(line->front()));
    if (isComment && text.substr(1).starts_with_insensitive("$acc")) {
      llvm::errs() << settings.shownName() << ":" << line.line_number() << ":"
                   << line->size() - text.size() + 1
                   << ": warning: the OpenACC directives in this file are ignored\n";
      return;
    }
  }
}

} // namespace

Unit::Unit(const Settings &settings)
    : settings(settings), machine(createMachine()), options(optionsOf(settings)) {
  language.OpenMPVersion = settings.openmpVersion;
  kinds.set_defaultIntegerKind(settings.integerKind)
      .set_sizeIntegerKind(settings.integerKind)
      .set_defaultLogicalKind(settings.integerKind)
      .set_defaultRealKind(settings.realKind)
      .set_doublePrecisionKind(settings.doubleKind);
  enableDelayedPrivatizationStaging = true; // This allows `private` on `target`.
}

bool Unit::report(parser::Messages &messages) {
  messages.messages().remove_if(
      [&](const parser::Message &message) { return isNoise(message, settings, options.features); });
  messages.Emit(llvm::errs(), texts, /*echoSourceLines=*/true, &options.features);
  bool succeeded = !messages.AnyFatalError();
  messages.clear();
  return succeeded;
}

bool Unit::parse() {
  Edits spellings(parsing.cooked().AsCharBlock());
  respellDirectives(parsing.cooked().AsCharBlock(), spellings);
  if (!spellings.empty())
    replaceText(spellings);
  parsing.Parse(llvm::nulls());
  if (!report(parsing.messages()))
    return false;
  if (parsing.parseTree() && parsing.consumedWholeFile())
    return true;
  parsing.EmitMessage(llvm::errs(), parsing.finalRestingPlace(), "this cannot be parsed",
                      "error: ");
  return false;
}

void Unit::replaceText(Edits &edits) {
  // The parser reads only the text that its prescanner made, so the new one takes that one's place.
  auto &current = const_cast<parser::CookedSource &>(parsing.cooked());
  earlierTexts.push_back(std::move(current));
  std::destroy_at(&current);
  new (&current) parser::CookedSource(sources);
  edits.apply(earlierTexts.back(), current);
  current.Marshal(texts);
}

bool Unit::reparse(Edits &edits) {
  replaceText(edits);
  parsing.messages().clear();
  return parse();
}

/// A string that goes on in the next line of fixed form is padded to the last column. Where lines
/// have no limit it must not be, but Flang only knows of a very distant one.
bool Unit::dropEndlessPadding() {
  constexpr int endless = 100'000;
  if (!settings.isFixedForm || settings.fixedFormColumns < 2 * endless)
    return true;
  const parser::CookedSource &cooked = parsing.cooked();
  StringRef all(cooked.AsCharBlock().begin(), cooked.AsCharBlock().size());
  auto isWritten = [&](const char &blank) {
    auto origin = cooked.GetProvenanceRange(CharBlock(&blank));
    return origin && sources.GetSourceFile(origin->start());
  };
  Edits edits(cooked.AsCharBlock());
  const std::string padding(endless, ' ');
  for (size_t at = 0; (at = all.find(padding, at)) != StringRef::npos;) {
    const char *first = std::find_if_not(all.begin() + at, all.end(), isWritten);
    const char *last = std::find_if(first, all.end(), isWritten);
    edits.erase({first, last});
    at = last - all.begin();
  }
  return edits.empty() || reparse(edits);
}

bool Unit::rewriteSyntax() {
  Outline outline(tree());
  for (SyntaxRewrite rewrite : syntaxRewrites) {
    Edits edits(parsing.cooked().AsCharBlock());
    rewrite(outline, edits);
    if (!report(edits.refusals))
      return false;
    if (edits.empty())
      continue;
    if (!reparse(edits))
      return false;
    outline = Outline(tree());
  }
  return true;
}

void Unit::runSemantics() {
  semantics =
      std::make_unique<semantics::SemanticsContext>(kinds, options.features, language, texts);
  semantics->set_searchDirectories(options.searchDirectories)
      .set_intrinsicModuleDirectories(options.intrinsicModuleDirectories);
  tools::setUpTargetCharacteristics(semantics->targetCharacteristics(), *machine, {},
                                    common::getFlangFullVersion(), "");
  Outline outline(tree());
  hideDefaultmapNone(outline);
  resolveTaskOperators(outline, *semantics);
  enableQuadPrecision(*semantics);
  semantics::Semantics(*semantics, tree()).Perform();
}

bool Unit::rewriteWithTypes() {
  runSemantics();
  Outline outline(tree());
  for (const TypedRewrite *rewrite = typedRewrites; rewrite != std::end(typedRewrites);) {
    Edits edits(parsing.cooked().AsCharBlock());
    (*rewrite)(outline, *semantics, edits);
    if (!report(edits.refusals))
      return false;
    if (edits.empty() || !edits.needsAnotherRound)
      ++rewrite;
    if (edits.empty())
      continue;
    if (!reparse(edits))
      return false;
    runSemantics();
    outline = Outline(tree());
  }
  return true;
}

/// The OpenMP that this writes needs the typed rewrites too.
bool Unit::rewriteConcurrentLoops() {
  if (semantics->AnyFatalError())
    return true;
  Edits edits(parsing.cooked().AsCharBlock());
  spreadConcurrentLoops(Outline(tree()), *semantics, settings.parallelLoops, edits);
  return edits.empty() || (reparse(edits) && rewriteWithTypes());
}

bool Unit::read() {
  parsing.Prescan(settings.path, options);
  endPrescan();
  if (!report(parsing.messages()) || !parse())
    return false;
  reportModules(tree());
  return true;
}

bool Unit::analyse() {
  warnOfOpenacc(settings);
  onUnreadableModule([this] {
    if (semantics->AnyFatalError() && !report(semantics->messages()))
      std::_Exit(1);
  });
  if (!dropEndlessPadding() || !rewriteSyntax() || !rewriteWithTypes() ||
      !rewriteConcurrentLoops() || !report(semantics->messages()))
    return false;
  Outline outline(tree());
  for (SymbolRewrite rewrite : symbolRewrites)
    rewrite(outline, *semantics);
  typeTables = semantics::BuildRuntimeDerivedTypeTables(*semantics);
  forgetUnusedConstants(outline, *semantics);
  return report(semantics->messages());
}

} // namespace ompjit::fortran
