// Prints where its parent has crashed, if compiled code is on the stack: see crash/Record.h.

#include "devices/support/Aliases.h"
#include "engine/backtrace/Process.h"
#include "engine/cache/Serial.h"
#include "engine/crash/Record.h"
#include "ompjit/Error.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugFrame.h"
#include "llvm/DebugInfo/DWARF/LowLevel/DWARFUnwindTable.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using ompjit::SourceLocation;
using ompjit::engine::CrashRecord;

namespace ompjit::backtrace {
namespace {

constexpr size_t mostFrames = 1 << 20, innermostShown = 24, outermostShown = 8;
/// A fault this near to the stack pointer is an overflow.
constexpr int64_t stackReach = 1 << 16;

constexpr const char *kernelName = "a kernel";

/// The machine's registers, in the order of DWARF's numbers.
constexpr int registerOrder[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
enum Register : uint32_t { FramePointer = 6, StackPointer = 7, ProgramCounter = 16 };

struct Frame {
  std::string procedure, library;
  SourceLocation location;
};

/// What is known of one address in the code.
struct Code {
  std::vector<Frame> frames; ///< Inlined calls come first.
  std::optional<dwarf::UnwindRow> caller;
};

std::optional<dwarf::UnwindRow> findRow(Place place) {
  DWARFContext &dwarf = *place.binary->dwarf;
  uint64_t address = place.address.Address;
  auto table = expectedToOptional(place.binary->library.empty() ? dwarf.getDebugFrame()
                                                                : dwarf.getEHFrame());
  std::optional<dwarf::UnwindRow> found;
  if (!table)
    return found;
  for (const dwarf::FrameEntry &entry : (*table)->entries())
    if (const auto *function = dyn_cast<dwarf::FDE>(&entry);
        function && address - function->getInitialLocation() < function->getAddressRange())
      if (auto rows = expectedToOptional(dwarf::createUnwindTable(function)))
        for (const dwarf::UnwindRow &row : *rows)
          if (row.getAddress() <= address)
            found = row;
  return found;
}

std::string findSymbol(Place place) {
  const auto &object = cast<object::ELFObjectFileBase>(*place.binary->object.getBinary());
  for (auto symbols : {object.symbols(), object.getDynamicSymbolIterators()})
    for (object::ELFSymbolRef symbol : symbols)
      if (auto start = expectedToOptional(symbol.getAddress());
          start && symbol.getELFType() == ELF::STT_FUNC &&
          place.address.Address - *start < symbol.getSize())
        return expectedToOptional(symbol.getName()).value_or("").str();
  return "";
}

/// What the source calls a symbol of compiled code.
std::string procedureOf(StringRef symbol) {
  if (symbol.starts_with("__ompjit") || symbol.starts_with("ompjit."))
    return kernelName;
  // Flang's names are in lower case, and capitals introduce their scopes.
  auto [name, suffix] = symbol.split('.');
  if (name.starts_with("_Q"))
    name = name.substr(name.find_last_of("QP") + 1);
  return (suffix.contains("omp_par") ? "a region of " : "") + name.str();
}

std::vector<Frame> framesAt(Place place) {
  const std::string &library = place.binary->library;
  if (!library.empty()) {
    bool isPlumbing =
        StringRef(library).starts_with("libomp.") || StringRef(library).starts_with("libompjit.");
    return isPlumbing ? std::vector<Frame>() : std::vector<Frame>{{findSymbol(place), library}};
  }
  std::vector<Frame> frames;
  DIInliningInfo calls = place.binary->dwarf->getInliningInfoForAddress(
      place.address, {DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
                      DINameKind::ShortName, /*ApproximateLine=*/true});
  for (unsigned index = 0; index < calls.getNumberOfFrames(); ++index)
    if (const DILineInfo &line = calls.getFrame(index); line.Line) {
      // Line tables name a function only where it takes part in inlining.
      bool isNamed = line.FunctionName != DILineInfo::BadString;
      frames.push_back({procedureOf(isNamed ? line.FunctionName : findSymbol(place)),
                        "",
                        {line.FileName, line.Line, line.Column}});
      // The rest is the code that starts it.
      if (frames.back().procedure == kernelName)
        break;
    }
  return frames;
}

/// The frames from the crash to the outermost one of compiled code.
std::vector<const Frame *> unwind(Process &process, const mcontext_t &context,
                                  std::map<uint64_t, Code> &known) {
  auto registers =
      map_to_vector(registerOrder, [&](int at) { return uint64_t(context.gregs[at]); });
  // A call through a null pointer has done no more than to push its return address.
  uint64_t address = registers[ProgramCounter];
  if (!process.find(address).binary) {
    address = process.read<uint64_t>(registers[StackPointer]) - 1;
    registers[StackPointer] += sizeof(uint64_t);
  }
  std::vector<const Frame *> frames;
  for (size_t depth = 0; depth < mostFrames; ++depth) {
    auto [entry, isNew] = known.try_emplace(address);
    if (Place place = isNew ? process.find(address) : Place(); place.binary)
      entry->second = {framesAt(place), findRow(place)};
    const auto &[here, caller] = entry->second;
    append_range(frames, make_pointer_range(here));
    if (!caller || caller->getCFAValue().getLocation() != dwarf::UnwindLocation::RegPlusOffset)
      break;
    const dwarf::UnwindLocation &base = caller->getCFAValue();
    registers[StackPointer] = registers[base.getRegister()] + base.getOffset();
    registers[ProgramCounter] = 0;
    for (uint32_t number : {FramePointer, ProgramCounter})
      if (auto saved = caller->getRegisterLocations().getRegisterLocation(number);
          saved && saved->getLocation() == dwarf::UnwindLocation::CFAPlusOffset)
        registers[number] = process.read<uint64_t>(registers[StackPointer] + saved->getOffset());
    address = registers[ProgramCounter] - 1; // Within the call.
  }
  while (!frames.empty() && !frames.back()->library.empty())
    frames.pop_back();
  // Flang puts a `main` of its own around the main program.
  if (frames.size() > 1 && frames.end()[-2]->procedure == "main")
    frames.pop_back();
  return frames;
}

bool isOverflow(const CrashRecord &crash) {
  return crash.signal.si_signo == SIGSEGV && crash.signal.si_code > 0 &&
         std::abs(int64_t(crash.signal.si_addr) - crash.context.gregs[REG_RSP]) < stackReach;
}

std::string causeOf(const CrashRecord &crash) {
  const siginfo_t &signal = crash.signal;
  if (isOverflow(crash))
    return "stack overflow";
  if (signal.si_signo == SIGABRT)
    return "the program aborted";
  if (signal.si_signo == SIGFPE && signal.si_code == FPE_INTDIV)
    return "integer division by zero, or overflow in a division";
  std::string cause = StringRef(strsignal(signal.si_signo)).lower();
  if (signal.si_signo == SIGSEGV && is_contained({SEGV_MAPERR, SEGV_ACCERR}, signal.si_code))
    cause += " at address 0x" + utohexstr(uint64_t(signal.si_addr), /*LowerCase=*/true);
  return cause;
}

/// A line for each frame, or for each run of equal ones.
std::vector<std::string> describe(ArrayRef<const Frame *> frames) {
  std::vector<std::string> lines;
  for (size_t next = 0; next < frames.size();) {
    const Frame &frame = *frames[next];
    size_t count =
        frames.drop_front(next).take_while([&](auto *other) { return other == &frame; }).size();
    std::string place =
        frame.library.empty() ? "at " + frame.location.str() : "in " + frame.library;
    lines.push_back("  #" + utostr(next) + " " + frame.procedure +
                    (frame.procedure.empty() ? "" : " ") + place +
                    (count > 1 ? ", " + utostr(count) + " times" : ""));
    next += count;
  }
  if (lines.size() > innermostShown + outermostShown)
    *lines.erase(lines.begin() + innermostShown, lines.end() - outermostShown - 1) = "  ...";
  return lines;
}

void resolveAliases(const Process &process, uint64_t first, std::map<uint64_t, Code> &known) {
  for (uint64_t address = first; address;) {
    auto record = process.read<engine::AliasRecord>(address);
    std::string bytes(record.bytes, '\0');
    process.readInto(bytes.data(), bytes.size(), address + sizeof record);
    if (auto tables = engine::Decoder::decode<std::vector<devices::AliasTable>>(bytes))
      for (const devices::AliasTable &table : *tables)
        for (Code &code : make_second_range(known))
          for (Frame &frame : code.frames)
            table.resolve(frame.location);
    address = reinterpret_cast<uintptr_t>(record.next);
  }
}

void report(Process &process, const CrashRecord &crash) {
  process.addCompiledObjects(crash.firstObject);
  std::map<uint64_t, Code> known;
  std::vector<const Frame *> frames = unwind(process, crash.context, known);
  if (frames.empty())
    return;
  resolveAliases(process, crash.firstAliases, known);
  std::string place =
      (*find_if(frames, [](auto *frame) { return frame->library.empty(); }))->location.str();
  std::string text = place + ": error: " + causeOf(crash) + "\n";
  if (isOverflow(crash))
    text += place + ": note: " + (crash.isMainThread ? "'ulimit -s'" : "OMP_STACKSIZE") +
            " sets the size of this thread's stack\n";
  else if (crash.signal.si_signo == SIGSEGV)
    text += place + ": note: -fcheck=bounds finds subscripts that are out of range\n";
  // In one piece, as other ranks may be writing too.
  errs() << text + "Backtrace:\n" + join(describe(frames), "\n") + "\n";
}

} // namespace
} // namespace ompjit::backtrace

int main(int count, char **words) {
  int memory = 0;
  uint64_t record = 0;
  if (count != 3 || !to_integer(words[1], memory) || !to_integer(words[2], record)) {
    errs() << "error: ompjit runs this program by itself, after a crash\n";
    return 2;
  }
  ompjit::backtrace::Process process(memory);
  ompjit::backtrace::report(process, process.read<CrashRecord>(record));
}
