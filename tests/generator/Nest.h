// Chooses the constructs and the loops that they apply to.
#pragma once

#include "tests/generator/Draft.h"

namespace ompjit::generator {

struct NestNeeds {
  bool (*accepts)(const Form &) = [](const Form &) { return true; };
  bool scheduleCoversNest = false; ///< No loop of the nest is left out of `collapse`.
  bool countsNearHuge = false;
  bool hasSecondLoop = false;
};

/// Sets the draft's form, nest and loops, and binds the placeholders for them.
void chooseNest(Draft &draft, NestNeeds needs = {});

} // namespace ompjit::generator
