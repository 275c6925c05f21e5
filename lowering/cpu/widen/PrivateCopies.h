#pragma once

#include "lowering/cpu/analysis/CountedLoop.h"
#include "lowering/cpu/analysis/Privates.h"

namespace ompjit::lowering::cpu {

/// Loads and stores whose address is valid for every lane, active or not, and the lane's own.
using OwnRows = llvm::SmallPtrSet<llvm::Instruction *, 32>;

/// Gives each of `lanes` lanes its own copy of each array, in the scalar loop.
///
///   t[k]    =>    copies[k * lanes + lane]
///
/// Where the lanes disagree on a subscript with few values, each value gets an access of its own.
///
///   x = t[k]    =>    x = k == 0 ? t[0] : k == 1 ? t[1] : t[2]
///
/// The control flow stays as it is.
OwnRows makePrivateCopies(llvm::ArrayRef<PrivateArray> arrays, const CountedLoop &counted,
                          unsigned lanes, Analyses &analyses);

} // namespace ompjit::lowering::cpu
