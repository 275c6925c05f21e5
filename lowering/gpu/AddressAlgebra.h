// Addresses as polynomials, in which two that differ by a constant or a stride are seen to.
#pragma once

#include "llvm/IR/IRBuilder.h"

#include <map>

namespace ompjit::lowering::gpu {

/// Multiplies out the integer arithmetic of one function's addresses, modulo 2^64.
///
///   gep double, %a, zext(or disjoint %i, 256)    =>    %a + 8 %i + 2048
///
/// It looks through an extension only where the flags of the narrow operation rule out wrapping. So
/// the result holds wherever the address is not poison, as at any access through it.
class AddressAlgebra {
public:
  /// A value that is not taken apart, and how it becomes 64 bits wide.
  struct Factor {
    llvm::Value *value;
    bool isSigned;
  };
  using Product = llvm::SmallVector<unsigned, 2>; ///< The sorted numbers of its factors.
  using Sum = std::map<Product, uint64_t>;        ///< With coefficients that are not 0.
  struct Address {
    llvm::Value *base;
    Sum terms;
    int64_t constant;
  };

  explicit AddressAlgebra(const llvm::DataLayout &layout) : layout(layout) {}

  /// A pointer that does not have 64 bits is its own base.
  Address of(llvm::Value *pointer);
  Factor factor(unsigned number) const { return factors[number]; }

  /// Another value, extended as `model` is.
  Sum expandLike(Factor model, llvm::Value *value) {
    return expand(value, model.isSigned ? Extension::Signed : Extension::Unsigned);
  }

  /// Nothing if the product would be too long.
  static std::optional<Sum> multiply(const Sum &left, const Sum &right);
  /// `sum += scale * other`
  static void add(Sum &sum, const Sum &other, uint64_t scale = 1);

  /// Computes `sum` as an i64. Where `substitutes` has a factor's value, it uses that instead.
  llvm::Value *emit(llvm::IRBuilder<> &builder, const Sum &sum,
                    const std::map<llvm::Value *, llvm::Value *> &substitutes = {}) const;

private:
  enum class Extension { Signed, Unsigned, OfNonNegative };

  Sum expand(llvm::Value *value, Extension extension);
  std::optional<Sum> takeApart(llvm::Value *value, Extension extension);
  std::optional<Sum> takeApart(llvm::BinaryOperator &operation, Extension extension);

  const llvm::DataLayout &layout;
  std::vector<Factor> factors; ///< Numbered as they are met, so that the code is always the same.
  std::map<std::pair<llvm::Value *, bool>, unsigned> numbers;
  std::map<std::pair<llvm::Value *, Extension>, Sum> known;
  unsigned depth = 0;
};

} // namespace ompjit::lowering::gpu
