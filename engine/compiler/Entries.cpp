#include "engine/compiler/Entries.h"

namespace ompjit::engine {

const CompilerEntries ompjitCompilerEntries{lowering::convertSource, lowering::lowerProgram,
                                            lowering::compileKernel, lowering::compileKernels,
                                            lowering::parseTarget};

} // namespace ompjit::engine
