// Adds a piece of code to the loop's body, in one of several disguises.
#pragma once

#include "tests/generator/Draft.h"

namespace ompjit::generator {

/// What may be done to a piece. Each allows what those before it do.
enum class Freedom {
  None,
  Call,   ///< It may move into a subroutine.
  Skip,   ///< Some iterations may skip it.
  Repeat, ///< An inner loop may run it several times.
};

void addPiece(Draft &draft, std::string_view text, Freedom freedom = Freedom::Repeat);

/// The statement that declares `variable`.
std::string declaration(const Draft &draft, const Variable &variable);

} // namespace ompjit::generator
