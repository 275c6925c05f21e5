#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::test {

/// The elements of each array that a random loop may read anywhere.
constexpr int tableSize = 8192;

/// A marked nest over `rows` x `columns` iterations, each with its own cell number.
using RandomKernel = void(const double *reals, const int32_t *integers,
                          const int32_t *permutation, // Of the cells.
                          const float *triples,       // Exactly three for each cell.
                          double *outputs,            // Six for each cell.
                          int64_t *integerSum, double *realSum, int64_t rows, int64_t columns);

struct Extents {
  int64_t rows, columns;
};

/// Builds `kernel`, a `RandomKernel` with no undefined behaviour, the same for the same seed. With
/// `exact` it ignores its last two arguments, as a specialised variant does.
std::unique_ptr<llvm::Module> makeRandomLoop(llvm::LLVMContext &context, unsigned seed,
                                             std::optional<Extents> exact);

} // namespace ompjit::test
