// The small tables of the math formulas. They stay in registers where one instruction can pick from
// them for every lane, and are loaded lane by lane elsewhere, since a gather is no faster.
#pragma once

#include "lowering/cpu/math/Expr.h"

namespace ompjit::lowering::cpu {

/// With AVX-512, one instruction picks from this many doubles.
constexpr unsigned tableColumns = 16;

/// The entry of each row of `table` in the column that the low bits of `index` give.
llvm::SmallVector<Expr> lookUp(const Constants &table, Expr index);

} // namespace ompjit::lowering::cpu
