#include "lowering/cpu/Explain.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ompjit::lowering::cpu {

unsigned explainLlvmLanes(Module &module) {
  using namespace PatternMatch;
  unsigned most = 0;
  for (Function &function : module)
    for (BasicBlock &header : function) {
      if (!header.getName().starts_with("vector.body"))
        continue;
      // The vectoriser's own counter comes first, and steps by the number of lanes.
      uint64_t lanes = 0;
      for (User *next : header.front().users())
        if (next->getName().starts_with("index.next") &&
            match(next, m_Add(m_Value(), m_ConstantInt(lanes))))
          most = std::max<unsigned>(most, lanes);
    }
  return most;
}

} // namespace ompjit::lowering::cpu
