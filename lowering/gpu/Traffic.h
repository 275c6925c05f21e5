// What one iteration of a probed nest does to memory. These are estimates: they decide speed
// only.
#pragma once

#include "llvm/IR/Module.h"

#include <map>

namespace ompjit::lowering::gpu {

struct Access {
  const llvm::Value *array;
  double size;
  bool isStore;
  bool isLeading; ///< It comes before the iteration's first branch.
  double weight;  ///< 1, or more in an inner loop.
  /// For each loop of the nest, the bytes between one iteration's address and the next one's. It is
  /// large where it is not known.
  llvm::SmallVector<double, 4> strides;
};

struct Traffic {
  llvm::SmallVector<Access> accesses; ///< Apart from those of variables on the stack.
  unsigned instructions = 0;          ///< With a guess for each call of the math library.
  uint64_t iterations = 0;            ///< Of the nest, if that is a constant.
  bool isPlain = true;                ///< It has no inner loop and no other call.
};

/// By the id of each nest that has counter markers.
std::map<unsigned, Traffic> findTraffic(llvm::Module &module);

} // namespace ompjit::lowering::gpu
