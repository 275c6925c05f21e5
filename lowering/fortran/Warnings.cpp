#include "lowering/fortran/Warnings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

using namespace Fortran;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

bool asksFor(const Settings &settings, StringRef name) {
  return llvm::is_contained(settings.warnings, name);
}

/// What follows the `-W` that controls `message`, if one does.
StringRef nameOf(const parser::Message &message, const common::LanguageFeatureControl &features) {
  if (auto feature = message.languageFeature())
    return features.getDefaultCliSpelling(*feature);
  if (auto usage = message.usageWarning())
    return features.getDefaultCliSpelling(*usage);
  return {};
}

} // namespace

void chooseWarnings(const Settings &settings, common::LanguageFeatureControl &features) {
  // Most old programs have a default real such as 0.1 in double precision.
  features.EnableWarning(common::UsageWarning::RealConstantWidening, false);
  // What Flang cannot work out is left to the run, where it does no harm.
  features.EnableWarning(common::UsageWarning::FoldingFailure, false);
  features.EnableWarning(common::UsageWarning::FoldingLimit, false);
  // A flag that names one warning overrides the groups, in whichever order they come.
  if (asksFor(settings, "all"))
    features.WarnOnAllUsage();
  if (asksFor(settings, "pedantic"))
    features.WarnOnAllNonstandard();
  for (StringRef name : settings.warnings)
    if (name != "all" && name != "pedantic" && !features.EnableWarning(name) &&
        !name.starts_with("no-"))
      llvm::errs() << "warning: there is no warning '-W" << name << "'\n";
}

bool isNoise(const parser::Message &message, const Settings &settings,
             const common::LanguageFeatureControl &features) {
  if (message.IsFatal() || asksFor(settings, "pedantic") ||
      asksFor(settings, nameOf(message, features)))
    return false;
  std::string text = message.ToString();
  // MPI's routines take buffers of any type.
  if (StringRef(text).contains("procedure 'mpi_") && StringRef(text).contains("implicit interface"))
    return true;
  // Programs keep to no one version of OpenMP, and all of them are taken.
  return message.severity() != parser::Severity::Warning ||
         StringRef(text).contains("deprecated") || StringRef(text).contains("-fopenmp-version");
}

} // namespace ompjit::fortran
