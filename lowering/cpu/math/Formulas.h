// The math functions that programs spend their time in, for processors with fused instructions.
// Each is a short run of arithmetic without a branch, and is within 1 ulp: all that comes before
// the last rounding errs by less than half of that. A result that can be exact therefore is.
#pragma once

#include "lowering/cpu/math/Expr.h"

namespace ompjit::lowering::cpu {

struct Outcome {
  Expr value;
  Expr isUncovered; ///< The arguments for which the value is wrong. A literal if there are none.
};

struct MathFormula {
  llvm::StringLiteral name; ///< Of the function for doubles in C.
  Outcome (*write)(Expr x, Expr y);
  /// The function of libm for the arguments that the formula does not cover.
  llvm::StringLiteral otherwise = "";
};

/// Null if the function has no formula.
const MathFormula *findFormula(llvm::StringRef name);

/// x^(quarters / 4), by products, at most two roots, and a division if the exponent is negative.
Outcome raiseToQuarters(Expr x, int quarters);

} // namespace ompjit::lowering::cpu
