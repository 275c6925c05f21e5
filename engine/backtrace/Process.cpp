#include "engine/backtrace/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

#include <set>
#include <unistd.h>

using namespace llvm;

namespace ompjit::backtrace {

void Process::readInto(void *buffer, size_t bytes, uint64_t address) const {
  if (pread(memory, buffer, bytes, off_t(address)) != ssize_t(bytes))
    std::memset(buffer, 0, bytes);
}

void Process::add(std::unique_ptr<MemoryBuffer> bytes, StringRef library, uint64_t start) {
  auto object = expectedToOptional(object::ObjectFile::createELFObjectFile(*bytes));
  if (!object)
    return;
  bool isMoved = cast<object::ELFObjectFileBase>(**object).getEType() == ELF::ET_DYN;
  auto dwarf = DWARFContext::create(**object, DWARFContext::ProcessDebugRelocations::Process,
                                    nullptr, "", consumeError, consumeError);
  binaries.push_back({{std::move(*object), std::move(bytes)},
                      std::move(dwarf),
                      library.str(),
                      isMoved ? start : 0});
}

void Process::addCompiledObjects(uint64_t firstEntry) {
  // The crash may have overwritten an entry.
  constexpr uint64_t largestObject = 1U << 31;
  std::set<uint64_t> seen;
  for (uint64_t next = firstEntry; next && seen.insert(next).second;) {
    auto entry = read<jit_code_entry>(next);
    if (entry.symfile_size > largestObject)
      return;
    auto bytes = WritableMemoryBuffer::getNewMemBuffer(entry.symfile_size);
    readInto(bytes->getBufferStart(), entry.symfile_size, uint64_t(entry.symfile_addr));
    add(std::move(bytes), "", 0);
    next = uint64_t(entry.next_entry);
  }
}

void Process::addLibraryAt(uint64_t address) {
  auto maps = MemoryBuffer::getFileAsStream("/proc/" + Twine(getppid()) + "/maps");
  if (!maps)
    return;
  // Each line is "BEGIN-END PERMISSIONS OFFSET DEVICE INODE PATH", in the order of the addresses.
  StringMap<uint64_t> starts;
  for (StringRef line : split((*maps)->getBuffer(), '\n')) {
    auto [first, last] = line.split(' ').first.split('-');
    StringRef path = line.substr(line.find('/'));
    uint64_t begin = 0, end = 0;
    if (path.empty() || !to_integer(first, begin, 16) || !to_integer(last, end, 16))
      continue;
    uint64_t start = starts.try_emplace(path, begin).first->second;
    if (begin <= address && address < end)
      if (auto bytes = MemoryBuffer::getFile(path))
        add(std::move(*bytes), sys::path::filename(path), start);
  }
}

Place Process::findAmongKnown(uint64_t address) const {
  for (const Binary &binary : binaries)
    for (object::SectionRef section : binary.object.getBinary()->sections())
      if (section.isText() && section.getAddress() &&
          address - binary.bias - section.getAddress() < section.getSize())
        return {&binary, {address - binary.bias, section.getIndex()}};
  return {};
}

Place Process::find(uint64_t address) {
  if (!findAmongKnown(address).binary)
    addLibraryAt(address);
  return findAmongKnown(address);
}

} // namespace ompjit::backtrace
