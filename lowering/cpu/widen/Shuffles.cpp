#include "lowering/cpu/widen/Shuffles.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

unsigned lengthOf(Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

} // namespace

Value *pick(IRBuilderBase &builder, ArrayRef<Value *> sources, ArrayRef<int> positions) {
  if (sources.size() == 1)
    return builder.CreateShuffleVector(sources.front(), positions);
  auto length = int(positions.size());
  Value *picked = PoisonValue::get(sources.front()->getType());
  for (auto [number, source] : enumerate(sources)) {
    SmallVector<int> step;
    for (auto [lane, position] : enumerate(positions))
      step.push_back(size_t(position / length) == number  ? length + position % length
                     : size_t(position / length) < number ? int(lane)
                                                          : PoisonMaskElem);
    picked = builder.CreateShuffleVector(picked, source, step);
  }
  return picked;
}

SmallVector<Value *> unzip(IRBuilderBase &builder, SmallVector<Value *> vectors) {
  unsigned length = lengthOf(vectors.front());
  for (size_t rounds = vectors.size(); rounds > 1; rounds /= 2) {
    SmallVector<Value *> next;
    for (unsigned parity : {0, 1})
      for (size_t pair = 0; pair < vectors.size(); pair += 2)
        next.push_back(builder.CreateShuffleVector(vectors[pair], vectors[pair + 1],
                                                   createStrideMask(parity, 2, length)));
    vectors = std::move(next);
  }
  return vectors;
}

SmallVector<Value *> zipUp(IRBuilderBase &builder, SmallVector<Value *> vectors) {
  size_t length = lengthOf(vectors.front()), half = vectors.size() / 2;
  SmallVector<int, 16> order = createInterleaveMask(length, 2);
  for (size_t rounds = vectors.size(); rounds > 1; rounds /= 2) {
    SmallVector<Value *> next;
    for (size_t pair = 0; pair < half; ++pair)
      for (size_t part : {0, 1})
        next.push_back(builder.CreateShuffleVector(vectors[pair], vectors[pair + half],
                                                   ArrayRef(order).slice(part * length, length)));
    vectors = std::move(next);
  }
  return vectors;
}

} // namespace ompjit::lowering::cpu
