// Puts a function's blocks in the order that makes divergent lanes rejoin.
#pragma once

#include "tests/mock/ptx/Instruction.h"

namespace ompjit::mock::ptx {

/// Orders the blocks so that each comes after all that lead to it, with every loop in one piece
/// that ends in its only backward jump. Lanes then rejoin if those furthest behind always run.
std::vector<Instruction> layOut(const std::vector<Instruction> &code);

} // namespace ompjit::mock::ptx
