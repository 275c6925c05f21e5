#include "tests/mock/ptx/Module.h"

#include "tests/mock/ptx/Block.h"

namespace ompjit::mock::ptx {
namespace {

// The limits of sm_90.
constexpr uint32_t maxTeamThreads = 1024, maxTeamShared = 48 << 10;
constexpr uint32_t unitTeams = 32, unitRegisters = 64 << 10, unitShared = 228 << 10;
/// What a kernel is taken to need, unless ptxas has run.
constexpr uint32_t usualRegisters = 32;

constexpr Word functionsStart = Memory::heapEnd, functionSpacing = 16;

/// No address is used twice.
std::vector<Function *> &allFunctions() {
  static auto *all = new std::vector<Function *>; // Exit handlers may still unload.
  return *all;
}

} // namespace

Function::Function(std::string_view name, Module &module, bool isKernel)
    : name(name), module(module), isKernel(isKernel),
      address(functionsStart + functionSpacing * allFunctions().size()) {
  allFunctions().push_back(this);
}

Function::~Function() { allFunctions()[(address - functionsStart) / functionSpacing] = nullptr; }

Function *Function::at(Word address) {
  Word index = (address - functionsStart) / functionSpacing;
  bool exists = address % functionSpacing == 0 && index < allFunctions().size();
  return exists ? allFunctions()[index] : nullptr;
}

Kernel::Kernel(Function &entry) : entry(entry), ownsShared(entry.module.sharedEnd) {
  name = entry.name;
  parameters = entry.parameters;
  parameterBytes = parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
  std::map<Function *, uint32_t> known;
  stackBytes = stackBelow(entry, known);
  sharedBytes = std::ranges::count(ownsShared, true);
  if (sharedBytes > maxTeamShared)
    fail(invalidPtx, name, " has ", sharedBytes,
         " bytes of static shared memory, and the limit is ", maxTeamShared);
  setRegisters(usualRegisters);
}

/// Walks the calls. An indirect one may reach any function whose address is taken.
uint32_t Kernel::stackBelow(Function &function, std::map<Function *, uint32_t> &known) {
  if (auto [found, isNew] = known.try_emplace(&function); !isNew)
    return found->second;
  if (!function.isDefined)
    fail(invalidPtx, "unresolved extern function '", function.name, "'");
  for (Slot variable : function.shared)
    std::fill_n(ownsShared.begin() + variable.offset, variable.bytes, true);
  uint32_t deepest = 0;
  for (Function *callee : function.callees)
    deepest = std::max(deepest, stackBelow(*callee, known));
  if (function.callsIndirectly)
    for (auto &[calleeName, callee] : function.module.functions)
      if (callee->isAddressTaken)
        deepest = std::max(deepest, stackBelow(*callee, known));
  return known[&function] = deepest + function.localBytes;
}

/// Each quarter of a multiprocessor gives its warps registers in blocks of 256.
unsigned Kernel::warpsThatRegistersHold() const {
  return unitRegisters / 4 / alignUp(registers * warpLanes, 256) * 4;
}

void Kernel::setRegisters(uint32_t count) {
  registers = count;
  maxThreads = std::min(maxTeamThreads, warpsThatRegistersHold() * warpLanes);
  for (Dim3 bound : {entry.maxThreads, entry.requiredThreads})
    if (bound.x)
      maxThreads = std::min<uint64_t>(maxThreads, bound.count());
}

void Kernel::check(const Launch &launch) const {
  if (entry.requiredThreads.x && launch.team != entry.requiredThreads)
    fail(invalidValue, name, " requires teams of ", entry.requiredThreads.str());
  if (launch.dynamicShared > maxTeamShared - sharedBytes)
    fail(invalidValue, name, " cannot have ", launch.dynamicShared, " more bytes of shared memory");
}

unsigned Kernel::teamsPerUnit(unsigned threads, uint64_t dynamicShared) const {
  if (threads > maxTeamThreads || dynamicShared > maxTeamShared - sharedBytes)
    return 0;
  unsigned warps = (threads + warpLanes - 1) / warpLanes;
  unsigned shared = alignUp(sharedStart + sharedBytes + dynamicShared, 128);
  return std::min({unitTeams, warpsThatRegistersHold() / warps, unitShared / shared});
}

std::unique_ptr<Team> Kernel::createTeam(Launch &launch) {
  return std::make_unique<Block>(launch, *this);
}

std::string Kernel::describe(uint32_t line) const { return entry.module.quote(line); }

Module::~Module() {
  for (Word address : allocations)
    memory().free(address);
}

Kernel *Module::findKernel(std::string_view name) {
  auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : &found->second;
}

std::optional<Module::Variable> Module::findVariable(std::string_view name) {
  auto found = variables.find(name);
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

std::string Module::quote(uint32_t line) const {
  constexpr size_t mostShown = 200;
  std::string_view rest = text;
  for (uint32_t passed = 1; passed < line; ++passed)
    rest.remove_prefix(rest.find('\n') + 1);
  rest = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  return concat("line ", line, ": ", rest.substr(0, mostShown));
}

} // namespace ompjit::mock::ptx
