#include "engine/compiler/Entries.h"

namespace ompjit::engine {

const CompilerEntries ompjitCompilerEntries{lowering::lowerProgram, lowering::compileKernel,
                                            lowering::parseTarget};

} // namespace ompjit::engine
