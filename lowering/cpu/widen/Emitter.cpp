#include "lowering/cpu/widen/Emitter.h"

#include "lowering/ir/LoopMarkers.h"

using namespace llvm;

namespace ompjit::lowering::cpu {

void Emitter::repeat(const Twine &name, function_ref<Value *()> body) {
  BasicBlock *header = newBlock(name);
  enter(header);
  Value *again = body();
  BasicBlock *after = newBlock();
  Instruction *closer = CreateCondBr(again, header, after);
  markers::setProperty(*closer, "llvm.loop.isvectorized", 1);
  markers::setProperty(*closer, "llvm.loop.unroll.disable");
  SetInsertPoint(after);
}

} // namespace ompjit::lowering::cpu
