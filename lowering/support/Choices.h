#pragma once

#include "abi/Image.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

namespace ompjit::lowering {

/// Where a pass makes a choice that `Tuning` covers. The image learns what else could be tried.
class Choices {
public:
  Choices(const Tuning &asked, Image &image) : asked(asked), image(image) {}

  const Tuning::Value &operator[](Tuning::Field field) const { return asked.*field; }

  /// The value that the tuning asks for, or else the cost model's, which is `usual`. Each of
  /// `others` must give the same bits; the likeliest to be faster come first.
  uint32_t take(Tuning::Field field, uint32_t usual, llvm::ArrayRef<uint32_t> others) {
    image.tuning.*field = asked.*field;
    uint32_t taken = (asked.*field).value_or(usual);
    for (uint32_t other : others) {
      Tuning alternative = asked;
      alternative.*field = other;
      if (other != usual && other != taken && !llvm::is_contained(image.alternatives, alternative))
        image.alternatives.push_back(alternative);
    }
    return taken;
  }

private:
  const Tuning &asked;
  Image &image;
};

} // namespace ompjit::lowering
