// Arithmetic that writes itself as IR, so that one formula serves floats and doubles, as scalars
// and as vectors of any length:
//
//   fma(x, x, 1) / 2    =>    fdiv (llvm.fma %x, %x, splat 1.0), splat 2.0
//
// Every operation is exact or correctly rounded, and carries no fast-math flag. So a formula gives
// the same bits at every width, whatever LLVM then does with it.
#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

struct Constants {
  std::initializer_list<double> forFloats, forDoubles;
};

/// Where a formula is written, and for which type of real.
struct Formula {
  Formula(llvm::Instruction &before, llvm::Type *type, const Processor &processor)
      : builder(&before), type(type), processor(processor) {}

  llvm::IRBuilder<> builder;
  llvm::Type *type;
  const Processor &processor;
};

/// A real, an integer of the same size, or a truth value. A number converts to a literal, which
/// takes the type of the other operands.
class Expr {
public:
  Expr(double literal = 0) : literal(literal) {}
  Expr(Formula &formula, llvm::Value *value) : formula(&formula), value(value) {}

  /// The numbers for this expression's precision.
  llvm::ArrayRef<double> operator[](const Constants &constants) const;
  /// Of the reals in this expression's formula.
  int width() const { return int(formula->type->getScalarSizeInBits()); }
  int fractionBits() const { return formula->type->getFPMantissaWidth() - 1; }
  int maxExponent() const { return (1 << (width() - fractionBits() - 2)) - 1; }

  bool isLiteralZero() const { return !value && literal == 0; }

  Formula *formula = nullptr;
  llvm::Value *value = nullptr;
  double literal = 0;
};

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
Expr operator-(Expr a);
Expr fma(Expr a, Expr b, Expr c);
Expr sqrt(Expr a);
Expr abs(Expr a);

/// False for a NaN. Integers count as unsigned.
Expr operator<(Expr a, Expr b);
inline Expr operator>(Expr a, Expr b) { return b < a; }
Expr equal(Expr a, Expr b);
Expr select(Expr condition, Expr chosen, Expr other);
/// These keep a NaN.
inline Expr atMost(Expr a, double limit) { return select(a > limit, limit, a); }
inline Expr atLeast(Expr a, double limit) { return select(a < limit, limit, a); }

Expr operator&(Expr a, Expr b);
Expr operator|(Expr a, Expr b);
Expr operator^(Expr a, Expr b);
Expr operator~(Expr a);
Expr operator<<(Expr a, int count);
/// Keeps the sign.
Expr operator>>(Expr a, int count);
Expr bitsOf(Expr real);
Expr fromBits(Expr integer);
Expr toReal(Expr integer);
/// Negates `real` if the highest bit of `integer` is set.
Expr flipSign(Expr real, Expr integer);

/// real * 2^floor(exponent), rounded once, for a real that is far from the ends of the range.
Expr scale(Expr real, Expr exponent);

/// A product, rounded to a multiple of 2^-fractionBits.
struct Rounded {
  Rounded(Expr x, Expr factor, int fractionBits = 0);

  Expr real;
  Expr count; ///< Its low bits are those of the number of multiples.
};

/// The coefficients start with the lowest power.
Expr polynomial(Expr x, llvm::ArrayRef<Expr> coefficients);
Expr polynomial(Expr x, const Constants &coefficients);

/// A real of more than the type's precision, as a sum that is not carried out.
struct Pair {
  Expr rounded() const { return low.isLiteralZero() ? high : high + low; }

  Expr high, low;
};

/// Exact, if `large` is a multiple of the last bit of `small`: if it is the larger, for one.
Pair exactSum(Expr large, Expr small);
Pair anyExactSum(Expr a, Expr b);
/// a * b + large, all but exact if the result is near `large`, or that is zero.
Pair exactFma(Expr a, Expr b, Expr large);
/// The same value, with a low part that is under an ulp of the high one.
inline Pair normalised(Pair a) { return exactSum(a.high, a.low); }
inline Pair addLow(Pair a, Expr low) { return {a.high, a.low + low}; }
/// These take the low parts to be small.
Pair operator*(Pair a, Pair b);
Pair operator/(Pair a, Pair b);
/// Of zero or a normal number. The low part has only four good bits.
Pair root(Pair square);
Pair select(Expr condition, Pair chosen, Pair other);

/// Applies `operation` to vectors of `lanes` at a time, repeating lanes to fill the last of them.
llvm::Value *inParts(llvm::Instruction &at, llvm::ArrayRef<llvm::Value *> operands, unsigned lanes,
                     llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)> operation);

/// The same in whole registers, for the reals of the formula that `like` is in.
llvm::Value *
inRegisters(const Expr &like, llvm::ArrayRef<llvm::Value *> operands,
            llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)> operation);

/// 1 for a scalar.
unsigned lanesOf(llvm::Type *type);

constexpr unsigned narrowestBytes = 16;
/// The lanes of the narrowest register that holds a vector, or else of the widest.
unsigned lanesInPart(llvm::Type *vector, unsigned widestBytes);

} // namespace ompjit::lowering::cpu
