// A PTX module in its decoded form, and where its things lie in the generic address space.
#pragma once

#include "tests/mock/core/Memory.h"
#include "tests/mock/ptx/Instruction.h"

namespace ompjit::mock::ptx {

class Module;

/// Where each space starts, so that a null pointer is in none.
constexpr Word sharedStart = 1024, dynamicSharedStart = 1 << 22, localStart = 1 << 23,
               paramStart = 0x210;
constexpr Word constBankBytes = 64 << 10, windowBytes = Word(1) << 32;

/// Where the generic addresses of `Shared`, `Local` or `Param` start.
constexpr Word windowOf(Space space) { return Memory::heapEnd + Word(space) * windowBytes; }
constexpr Space spaceOf(Word address) {
  Word index = (address - Memory::heapEnd) / windowBytes;
  return index >= Word(Space::Shared) && index <= Word(Space::Param) ? Space(index) : Space::Global;
}

struct Function {
  Function(std::string_view name, Module &module, bool isKernel);
  ~Function();
  /// The live function of any module that has this address, or null.
  static Function *at(Word address);

  const std::string name;
  Module &module;
  const bool isKernel;
  const Word address;
  bool isDefined = false, isAddressTaken = false, callsIndirectly = false;
  std::vector<Slot> parameters, results;
  std::vector<Instruction> code;
  std::vector<Row> constants;
  uint32_t rows = firstFreeRow;
  uint32_t frameBytes = 0, frameAlign = 16;
  uint32_t localBytes = 0; ///< The part of the frame that is `.local` and not parameters.
  std::set<Function *> callees;
  std::set<Slot> shared; ///< The static variables that it names.
  std::vector<std::unique_ptr<Row[]>> spareRegisters;
  Dim3 maxThreads{0}, requiredThreads{0};
};

class Kernel final : public mock::Kernel {
public:
  /// Works out what the kernel needs with its callees, and throws if one is undefined.
  explicit Kernel(Function &entry);

  void check(const Launch &launch) const override;
  unsigned teamsPerUnit(unsigned threads, uint64_t dynamicShared) const override;
  std::unique_ptr<Team> createTeam(Launch &launch) override;
  std::string describe(uint32_t line) const override;
  void setRegisters(uint32_t count);

  Function &entry;
  std::vector<uint8_t> ownsShared; ///< For each byte of the module's static team memory.

private:
  uint32_t stackBelow(Function &function, std::map<Function *, uint32_t> &known);
  unsigned warpsThatRegistersHold() const;
};

class Module final : public mock::Module {
public:
  explicit Module(std::string text) : text(std::move(text)) {}
  ~Module() override;

  Kernel *findKernel(std::string_view name) override;
  std::optional<Variable> findVariable(std::string_view name) override;
  /// Device memory that lasts as long as the module.
  Word allocate(Word bytes) { return allocations.emplace_back(memory().allocate(bytes)); }
  /// "line 12: TEXT"
  std::string quote(uint32_t line) const;

  const std::string text;
  std::map<std::string, std::unique_ptr<Function>, std::less<>> functions;
  std::map<std::string, Kernel, std::less<>> kernels;
  std::map<std::string, Variable, std::less<>> variables;
  Word constBank = 0;
  uint32_t constBytes = 0, sharedEnd = sharedStart;

private:
  std::vector<Word> allocations;
};

} // namespace ompjit::mock::ptx
