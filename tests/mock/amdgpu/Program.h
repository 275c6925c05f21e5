// The instructions of a code object, decoded once.
#pragma once

#include "tests/mock/amdgpu/Instruction.h"

#include <map>
#include <span>

namespace ompjit::mock::amdgpu {

class Program {
public:
  /// `code` lies at `address` and must outlive the program. `functions` has their names, by offset.
  /// Throws at an instruction, operand or modifier that is unknown.
  Program(Processor processor, std::span<const uint8_t> code, uint64_t address,
          std::map<uint32_t, std::string> functions);

  /// Throws unless an instruction starts there.
  const Instruction *at(uint64_t offset) const {
    if (offset % 4 || offset >= code.size() || sites[offset / 4] == noSite)
      fail(invalidPc, "a jump to ", hex(address + offset), ", where no instruction starts");
    return &instructions[sites[offset / 4]];
  }

  /// "FUNCTION+0x1c: s_barrier"
  std::string describe(uint32_t site) const { return describeOffset(instructions[site].offset); }

  const Processor processor;
  const uint64_t address;

private:
  static constexpr uint32_t noSite = UINT32_MAX;

  std::string describeOffset(uint32_t offset) const;

  std::span<const uint8_t> code;
  std::map<uint32_t, std::string> functions;
  std::vector<Instruction> instructions; ///< By site.
  std::vector<uint32_t> sites;           ///< For each four bytes of code.
};

} // namespace ompjit::mock::amdgpu
