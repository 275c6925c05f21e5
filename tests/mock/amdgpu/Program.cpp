#include "tests/mock/amdgpu/Program.h"

#include "tests/mock/amdgpu/Statement.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"

namespace ompjit::mock::amdgpu {
namespace {

LLVMDisasmContextRef createDisassembler(const char *processor) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  return LLVMCreateDisasmCPU("amdgcn-amd-amdhsa", processor, nullptr, 0, nullptr, nullptr);
}

/// The first instruction of some code.
struct Disassembly {
  Disassembly(Processor processor, std::span<const uint8_t> code) {
    // The driver's lock guards these.
    static LLVMDisasmContextRef disassemblers[2];
    LLVMDisasmContextRef &disassembler = disassemblers[int(processor)];
    if (!disassembler)
      disassembler = createDisassembler(processor == Processor::Gfx90a ? "gfx90a" : "gfx942");
    buffer[0] = 0;
    bytes = LLVMDisasmInstruction(disassembler, const_cast<uint8_t *>(code.data()), code.size(), 0,
                                  buffer, sizeof buffer);
    text = buffer;
    removePrefix(text, "\t");
  }

  char buffer[256];
  std::string_view text;
  size_t bytes; ///< 0 if it is none.
};

void decode(std::string_view text, Processor processor, Instruction &instruction) {
  Statement statement(text, processor);
  std::string_view name = statement.name;
  for (auto decoder :
       {decodeVector, decodeScalar, decodeControl, decodeAccess, decodeAtomic, decodeCrossLane}) {
    statement.name = name;
    if (!decoder(statement, instruction))
      continue;
    if (!statement.isDone())
      refuse("unknown modifier '", statement.takeText(), "'");
    instruction.vectors = statement.vectors;
    instruction.accumulators = statement.accumulators;
    return;
  }
  refuse("unknown instruction");
}

void runPastEnd(Wave &, const Instruction &) {
  fail(invalidPc, "a wave ran past the end of the code");
}

} // namespace

Program::Program(Processor processor, std::span<const uint8_t> code, uint64_t address,
                 std::map<uint32_t, std::string> functions)
    : processor(processor), address(address), code(code), functions(std::move(functions)),
      sites(code.size() / 4, noSite) {
  instructions.reserve(sites.size() + 1);
  for (uint32_t offset = 0; offset <= code.size();) {
    Instruction &instruction = instructions.emplace_back();
    instruction.offset = offset;
    instruction.access.site = instructions.size() - 1;
    if (offset == code.size()) {
      instruction.run = runPastEnd;
      break;
    }
    try {
      Disassembly disassembly(processor, code.subspan(offset));
      if (!disassembly.bytes)
        refuse("bytes that are no instruction");
      sites[offset / 4] = instruction.access.site;
      instruction.nextOffset = offset + disassembly.bytes;
      decode(disassembly.text, processor, instruction);
    } catch (Error &error) {
      error.text += concat("\n  at ", describeOffset(offset));
      throw;
    }
    offset = instruction.nextOffset;
  }
}

std::string Program::describeOffset(uint32_t offset) const {
  auto after = functions.upper_bound(offset);
  std::string place = hex(offset);
  if (after != functions.begin())
    place = concat(std::prev(after)->second, '+', hex(offset - std::prev(after)->first));
  return concat(place, ": ", Disassembly(processor, code.subspan(offset)).text);
}

} // namespace ompjit::mock::amdgpu
