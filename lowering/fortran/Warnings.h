// Which of Flang's warnings the user hears of.
#pragma once

#include "lowering/fortran/Settings.h"

#include "flang/Parser/message.h"

namespace ompjit::fortran {

/// Applies the `-W` flags to Flang's own defaults. It warns of any that it does not know.
void chooseWarnings(const Settings &settings, Fortran::common::LanguageFeatureControl &features);

/// Whether `message` is only about style or portability, and no flag asks for it.
bool isNoise(const Fortran::parser::Message &message, const Settings &settings,
             const Fortran::common::LanguageFeatureControl &features);

} // namespace ompjit::fortran
